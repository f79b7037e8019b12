// Package report has what the commands' result files share: self-contained pages, their charts,
// and cells that are safe in a spreadsheet.
package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"image/color"
	"os"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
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

// Chart draws a line over a plot, and returns it as an SVG in a data URL.
func Chart(p *plot.Plot, points plotter.XYs, width, height vg.Length) (template.URL, error) {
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

// Cell returns text for a CSV file, such that a spreadsheet does not run it as a formula.
func Cell(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
