// Package report has what the commands' result files share: self-contained pages, their charts,
// and cells that are safe in a spreadsheet.
package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"html/template"
	"image/color"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

//go:embed head.html
var head string

// Grey and Pink are for shading.
var (
	Grey = color.RGBA{0xd0, 0xd0, 0xd0, 0xff}
	Pink = color.RGBA{0xfb, 0xdd, 0xd5, 0xff}
	ink  = color.RGBA{0x1f, 0x5f, 0xa8, 0xff}
)

// Write writes a page from a template, which may start with {{template "head" TITLE}}.
func Write(path, source string, functions template.FuncMap, data any) error {
	parsed, err := template.New("report").Funcs(functions).Parse(head + source)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := parsed.Execute(&page, data); err != nil {
		return err
	}
	return os.WriteFile(path, bytes.TrimSpace(page.Bytes()), 0o666)
}

// JPEG returns a picture as a data URL.
func JPEG(data []byte) template.URL { return dataURL("image/jpeg", data) }

func dataURL(mediaType string, data []byte) template.URL {
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data))
}

// Shade fills a plot between two values of x, up to a height.
func Shade(p *plot.Plot, from, to, height float64, fill color.Color) {
	p.Add(&plotter.Line{XYs: plotter.XYs{{X: from, Y: height}, {X: to, Y: height}}, FillColor: fill})
}

// A Mark is the rank of a point in a chart.
type Mark struct {
	plotter.XY
	Rank int
}

// Chart draws a line over a plot, and returns it as an SVG in a data URL.
func Chart(p *plot.Plot, points plotter.XYs, width, height vg.Length, marks ...Mark) (template.URL, error) {
	line, err := plotter.NewLine(points)
	if err != nil {
		return "", err
	}
	line.Color = ink
	p.Add(line)
	labels, err := plotter.NewLabels(labelsOf(marks, (p.X.Max-p.X.Min)/float64(width)))
	if err != nil {
		return "", err
	}
	for i := range labels.TextStyle {
		labels.TextStyle[i].XAlign = draw.XCenter
	}
	p.Add(labels)
	p.X.Tick.Marker, p.Y.Tick.Marker = plainTicks{p.X.Tick.Marker}, plainTicks{p.Y.Tick.Marker}
	const margin = 12 // a browser's font may be wider than the one that was measured
	canvas := vgsvg.New(width, height)
	p.Draw(draw.Crop(draw.New(canvas), margin/2, -margin, margin/4, -margin/2))
	var svg bytes.Buffer
	_, err = canvas.WriteTo(&svg)
	return dataURL("image/svg+xml", svg.Bytes()), err
}

// labelsOf gives marks that would run into each other one label, at the highest. A point is so much of the x axis.
func labelsOf(marks []Mark, point float64) (l plotter.XYLabels) {
	const letter = 7 // points
	slices.SortFunc(marks, func(a, b Mark) int { return cmp.Compare(a.X, b.X) })
	for _, m := range marks {
		text, last := strconv.Itoa(m.Rank), len(l.Labels)-1
		if last < 0 || m.X-l.XYs[last].X > point*letter*float64(len(l.Labels[last])+len(text)+2)/2 {
			l.XYs, l.Labels = append(l.XYs, m.XY), append(l.Labels, text)
			continue
		}
		l.XYs[last] = plotter.XY{X: (l.XYs[last].X + m.X) / 2, Y: max(l.XYs[last].Y, m.Y)}
		l.Labels[last] += ", " + text
	}
	return l
}

// plainTicks writes numbers with no more digits than they need.
type plainTicks struct{ plot.Ticker }

func (t plainTicks) Ticks(from, to float64) []plot.Tick {
	ticks := t.Ticker.Ticks(from, to)
	for i, tick := range ticks {
		if number, err := strconv.ParseFloat(tick.Label, 64); err == nil {
			ticks[i].Label = strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return ticks
}

// Cell returns text for a CSV file, such that a spreadsheet does not run it as a formula.
func Cell(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
