package evaluate

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"image/color"
	"os"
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

// plotPoints bounds those of a clip's plot. Each stands for the highest of its frames.
const plotPoints = 2000

// WriteReport writes the result as one self-contained HTML page. If it has no ROC
// curve, noCurve says why.
func (r *Result) WriteReport(path string, noCurve error) error {
	report, err := template.New("report").Funcs(template.FuncMap{
		"roc": r.plotROC, "scores": plotScores,
		"events": func(c ClipResult) []event { return c.events },
		"jpeg":   func(data []byte) template.URL { return dataURL("image/jpeg", data) },
	}).Parse(reportSource)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := report.Execute(&page, struct {
		Name     string
		Labelled bool
		NoCurve  error
		*Result
	}{r.name, r.labelled, noCurve, r}); err != nil {
		return err
	}
	return os.WriteFile(path, page.Bytes(), 0o666)
}

func dataURL(mediaType string, data []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data))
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

	var points plotter.XYs
	step := len(c.scores)/plotPoints + 1
	for scores := range slices.Chunk(c.scores, step) {
		points = append(points, plotter.XY{X: float64(len(points)*step + 1), Y: float64(slices.Max(scores))})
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
	return dataURL("image/svg+xml", svg.Bytes()), err
}
