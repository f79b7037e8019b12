package scan

import (
	_ "embed"
	"html/template"
	"path/filepath"
	"regexp"
	"slices"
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
	Changed: {"When the region changed", "A score of 1 is the least that counts as a lasting change."},
	Moved:   {"What came through the region", "Each passage has a clip."},
}

var plainWord = regexp.MustCompile(`^[\w./:=+-]+$`)

// commandFor returns a line for a shell, in which every name stays one word.
func (s *scanner) commandFor(c *camera) string {
	words := slices.Clone(s.Command)
	if len(s.cameras) > 1 || s.Camera != "" {
		words = append(words, "--camera", c.name)
	}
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
		view := cameraView{Name: c.name, Files: len(c.files), Length: c.length().Round(time.Second), Days: days}
		if c.picture != nil {
			view.Picture, view.Command = report.JPEG(c.picture), s.commandFor(c)
		}
		for i, f := range c.files {
			view.TimesAreGuess = view.TimesAreGuess || (!f.dated && s.Start.IsZero())
			if i > 0 && f.start.Sub(c.files[i-1].end()) > longestJoin {
				view.Gaps = append(view.Gaps, gap{c.files[i-1].end(), f.start})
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
		"clock":   func(t time.Time) string { return t.Format(time.DateTime) },
		"seconds": func(d time.Duration) time.Duration { return d.Truncate(time.Second) },
	}
	return report.Write(filepath.Join(s.Out, ReportName), reportSource, functions, struct {
		Moments  []*Moment
		Cameras  []cameraView
		Damage   []string
		Zone     string
		IsRanked bool
		Lesser   int
		heading
	}{
		moments, views, s.damage, s.cameras[0].files[0].start.Format("MST"), s.Question == Unusual, s.lesser,
		headings[s.Question],
	})
}
