package evaluate

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"image/color"
	"io"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

//go:embed report.html
var reportSource string

var (
	ink      = color.RGBA{0x1f, 0x5f, 0xa8, 0xff}
	labelled = color.RGBA{0xfb, 0xdd, 0xd5, 0xff}
)

// WriteReport writes the result as one self-contained HTML page.
func (r *Result) WriteReport(w io.Writer) error {
	page, err := template.New("report").Funcs(template.FuncMap{"roc": r.plotROC, "scores": plotScores}).Parse(reportSource)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Name string
		*Result
	}{r.name, r})
}

func (r *Result) plotROC() (template.URL, error) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "false positive rate", "true positive rate"
	p.Add(plotter.NewGrid())
	points := make(plotter.XYs, len(r.roc.FPR))
	for i := range points {
		points[i] = plotter.XY{X: r.roc.FPR[i], Y: r.roc.TPR[i]}
	}
	return render(p, points, 300, 300)
}

func plotScores(c ClipResult) (template.URL, error) {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = "frame", "score"
	frames, top := float64(len(c.scores)), float64(max(slices.Max(c.scores), 1.5))
	for _, span := range c.labelled {
		first, last := min(float64(span.First), frames), min(float64(span.Last), frames)
		p.Add(&plotter.Line{XYs: plotter.XYs{{X: first, Y: top}, {X: last, Y: top}}, FillColor: labelled})
	}
	threshold := plotter.NewFunction(func(float64) float64 { return 1 })
	threshold.Dashes = []vg.Length{3, 3}
	p.Add(threshold)
	p.Y.Min, p.Y.Max = 0, top

	points := make(plotter.XYs, len(c.scores))
	for i, score := range c.scores {
		points[i] = plotter.XY{X: float64(i + 1), Y: float64(score)}
	}
	return render(p, points, 600, 130)
}

// render draws a line over a plot, and returns it as an SVG in a data URL.
func render(p *plot.Plot, points plotter.XYs, width, height vg.Length) (template.URL, error) {
	line, err := plotter.NewLine(points)
	if err != nil {
		return "", err
	}
	line.Color = ink
	p.Add(line)
	canvas, err := p.WriterTo(width, height, "svg")
	if err != nil {
		return "", err
	}
	var svg bytes.Buffer
	_, err = canvas.WriteTo(&svg)
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes())), err
}
