package scan

import (
	"html/template"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/report"
)

// columns is the number of steps in a day's timeline. Each shows the highest of its scores.
const columns = 720

// A day is the timeline of one date that has footage.
type day struct {
	Date    string
	Picture template.URL
}

// drawDays draws each date, from its first footage to its last.
func (c *camera) drawDays(moments []*Moment) (days []day, _ error) {
	for rest := c.looks; len(rest) > 0; {
		first := rest[0].at
		count := slices.IndexFunc(rest, func(l look) bool {
			return l.at.YearDay() != first.YearDay() || l.at.Year() != first.Year()
		})
		if count < 0 {
			count = len(rest)
		}
		picture, err := c.draw(rest[:count], moments, first, rest[count-1].at.Add(c.step()))
		if err != nil {
			return nil, err
		}
		days = append(days, day{first.Format("Monday 2006-01-02"), picture})
		rest = rest[count:]
	}
	return days, nil
}

func (c *camera) draw(looks []look, moments []*Moment, from, to time.Time) (template.URL, error) {
	step := max(to.Sub(from)/columns, samplePeriod)
	if c.step() > samplePeriod {
		step = 2 * c.step() // stills come unevenly, and a column without one would be drawn as a gap
	}
	points := make(plotter.XYs, max(to.Sub(from)/step, 0)+1)
	filmed, judged := make([]bool, len(points)), make([]bool, len(points))
	top := 1.5
	raise := func(at time.Time, score float32) (column int) {
		column = min(max(int(at.Sub(from)/step), 0), len(points)-1)
		points[column].Y = max(points[column].Y, float64(score))
		top = max(top, float64(score))
		return column
	}
	isShown := func(t time.Time) bool { return !t.Before(from) && t.Before(to) }
	for i := range points {
		points[i].X = float64(from.Add(time.Duration(i) * step).Unix())
	}
	for _, l := range looks {
		column := raise(l.at, l.Strength)
		filmed[column] = true
		judged[column] = judged[column] || l.judged
	}
	var marks []report.Mark
	unranked := slices.DeleteFunc(slices.Clone(c.events), func(m *Moment) bool { return m.Rank > 0 })
	for _, m := range slices.Concat(unranked, moments) {
		if m.Source == c.index && isShown(m.Peak) {
			marks = append(marks, report.Mark{XY: points[raise(m.Peak, m.Score)], Rank: m.Rank})
		}
	}

	p := plot.New()
	top *= 1.2 // for the ranks
	for first, end := 0, 1; end < len(points); end++ {
		if end < len(points)-1 && filmed[end] == filmed[first] && judged[end] == judged[first] {
			continue
		}
		if !filmed[first] {
			report.Shade(p, points[first].X, points[end].X, top, report.Grey)
		} else if !judged[first] {
			report.Shade(p, points[first].X, points[end].X, top, report.Pink)
		}
		first = end
	}
	p.X.Tick.Marker = clockTicks(from, to)
	p.Y.Label.Text = "score"
	p.Y.Min, p.Y.Max = 0, top
	return report.Chart(p, points, 600, 130, slices.DeleteFunc(marks, func(m report.Mark) bool { return m.Rank == 0 })...)
}

// clockTicks marks round times of day.
func clockTicks(from, to time.Time) (ticks plot.ConstantTicks) {
	const most = 8
	step, layout := 3*time.Hour, "15:04"
	for _, finer := range []time.Duration{
		time.Hour, 30 * time.Minute, 10 * time.Minute, 2 * time.Minute, 30 * time.Second, 10 * time.Second,
	} {
		if to.Sub(from) <= most*finer {
			step = finer
		}
	}
	if step < time.Minute {
		layout = time.TimeOnly
	}
	midnight := time.Date(from.Year(), from.Month(), from.Day(), 0, 0, 0, 0, from.Location())
	for t := midnight; t.Before(to.Add(-step / 3)); t = t.Add(step) {
		if !t.Before(from) {
			ticks = append(ticks, plot.Tick{Value: float64(t.Unix()), Label: t.Format(layout)})
		}
	}
	return ticks
}
