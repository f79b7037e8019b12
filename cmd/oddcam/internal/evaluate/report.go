package evaluate

import (
	_ "embed"
	"html/template"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/oddcam/oddcam/cmd/internal/eval"
	"github.com/oddcam/oddcam/cmd/oddcam/internal/report"
)

//go:embed report.html
var reportSource string

// plotPoints bounds those of a clip's plot. Each stands for the highest of its frames.
const plotPoints = 2000

// listedSpans bounds those of a clip that are named as not judged. All are drawn.
const listedSpans = 10

// WriteReport writes the result as one self-contained HTML page. If it has no ROC
// curve, noCurve says why.
func (r *Result) WriteReport(path string, noCurve error) error {
	functions := template.FuncMap{
		"roc": r.plotROC, "scores": plotScores,
		"events":   func(c ClipResult) []event { return c.events },
		"unjudged": func(c ClipResult) []unjudged { return c.unjudged[:min(len(c.unjudged), listedSpans)] },
		"dated":    func(c ClipResult) bool { return r.dated || c.stills },
		"jpeg":     report.JPEG,
	}
	return report.Write(path, reportSource, functions, struct {
		Name            string
		Labelled        bool
		NoCurve, Damage error
		*Result
	}{r.name, r.labelled, noCurve, r.damage, r})
}

func (r *Result) plotROC() (template.URL, error) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "false positive rate", "true positive rate"
	p.Add(plotter.NewGrid())
	points := make(plotter.XYs, len(r.roc.FPR))
	for i := range points {
		points[i] = plotter.XY{X: r.roc.FPR[i], Y: r.roc.TPR[i]}
	}
	return report.Chart(p, points, 300, 300)
}

func plotScores(c ClipResult) (template.URL, error) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "frame", "score"
	frames, top := float64(len(c.scores)), float64(max(slices.Max(c.scores), 1.5))
	shade := func(span eval.Span, height float64, fill color.Color) {
		report.Shade(p, min(float64(span.First), frames), min(float64(span.Last), frames), height, fill)
	}
	for _, span := range c.labelled {
		shade(span, top, report.Pink)
	}
	for _, u := range c.unjudged {
		shade(u.Span, 0.9*top, report.Grey) // a label shows above it
	}
	threshold := plotter.NewFunction(func(float64) float64 { return 1 })
	threshold.Dashes = []vg.Length{3, 3}
	p.Add(threshold)
	p.Y.Min, p.Y.Max = 0, top

	var points plotter.XYs
	step := len(c.scores)/plotPoints + 1
	for scores := range slices.Chunk(c.scores, step) {
		points = append(points, plotter.XY{X: float64(len(points)*step + 1), Y: float64(slices.Max(scores))})
	}
	return report.Chart(p, points, 600, 130)
}
