package scan

import (
	_ "embed"
	"html/template"
	"path/filepath"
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
		"clock":    func(t time.Time) string { return t.Format(time.DateTime) },
		"seconds":  func(d time.Duration) time.Duration { return d.Truncate(time.Second) },
	}
	return report.Write(filepath.Join(s.Out, ReportName), reportSource, functions, struct {
		Moments []*Moment
		Cameras []cameraView
		Damage  []string
		Zone    string
	}{moments, views, s.damage, s.cameras[0].files[0].start.Format("MST")})
}
