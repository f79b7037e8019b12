package scan

import (
	_ "embed"
	"html/template"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/report"
)

//go:embed report.html
var reportSource string

// listedGaps bounds those of a camera that are named. All are drawn.
const listedGaps = 20

// A cameraView is what the report says of a camera.
type cameraView struct {
	Name          string
	Files         int
	Length        time.Duration
	Days          []day
	Gaps          []gap
	MoreGaps      int
	TimesAreGuess bool
	// Picture is of its view, and Command scans its footage.
	Picture template.URL
	Command string
}

type heading struct{ Title, About string }

var headings = map[Question]heading{
	Unusual: {"The most unusual moments", "A score of 1 is that of the camera's ordinary peaks."},
	Changed: {"When the region changed", "From a score of 1, a change is seldom of the light."},
	Moved:   {"What came through the region", "Each passage has a clip."},
}

var plainWord = regexp.MustCompile(`^[\w./:=+,-]+$`)

// shellLine returns one in which every name stays one word.
func shellLine(parts ...[]string) string {
	words := slices.Concat(parts...)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// A gap is a time with no footage.
type gap struct{ From, To time.Time }

func (s *scanner) writeReport(moments []*Moment) error {
	var views []cameraView
	for _, c := range s.cameras {
		days, err := c.drawDays(moments)
		if err != nil {
			return err
		}
		view := cameraView{Name: c.name, Files: len(c.files), Length: c.footage().Round(time.Second), Days: days}
		if c.picture != nil {
			view.Picture, view.Command = report.JPEG(c.picture), shellLine(s.Command)
		}
		if len(s.cameras) > 1 || s.Camera != "" {
			view.Command = shellLine(s.Command, []string{"--camera", c.name})
		}
		for i, f := range c.files {
			view.TimesAreGuess = view.TimesAreGuess || f.isGuessed
			if i > 0 && f.Start.Sub(c.files[i-1].end()) > longestJoin {
				view.Gaps = append(view.Gaps, gap{c.files[i-1].end(), f.Start})
			}
		}
		view.MoreGaps = max(0, len(view.Gaps)-listedGaps)
		view.Gaps = view.Gaps[:len(view.Gaps)-view.MoreGaps]
		views = append(views, view)
	}
	functions := template.FuncMap{
		"snapshot": func(m *Moment) template.URL { return report.JPEG(m.snapshot) },
		"before": func(m *Moment) (picture template.URL) {
			if m.before != nil {
				picture = report.JPEG(m.before)
			}
			return picture
		},
		"export": func(m *Moment) string {
			return shellLine(s.Command, s.Asked, []string{"--export", strconv.Itoa(m.Rank)})
		},
		"clock":   func(t time.Time) string { return t.Format(time.DateTime) },
		"seconds": func(d time.Duration) time.Duration { return d.Truncate(time.Second) },
	}
	return report.Write(filepath.Join(s.Out, ReportName), reportSource, functions, struct {
		Moments  []*Moment
		Cameras  []cameraView
		Damage   []string
		Zone     string
		IsRanked bool
		heading
	}{
		moments, views, s.damage, s.cameras[0].files[0].Start.Format("MST"), s.Question == Unusual, headings[s.Question],
	})
}
