// Command reproduce repeats the experiments of the two papers, prints each result
// beside the paper's, and draws the plots. It fails if a claim of the docs does not hold.
//
//	reproduce DATA OUT [EXPERIMENT...]
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"text/tabwriter"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"

	"github.com/oddcam/oddcam/stream/capture"
)

// A lab is where the experiments find their data and leave their results.
type lab struct {
	data, out string
	table     *tabwriter.Writer
	failures  error
}

func main() {
	capture.Serve()
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: reproduce DATA OUT [blocks|convergence|usps|subspace|highway|speed]...")
	}
	l := &lab{data: os.Args[1], out: os.Args[2], table: tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)}
	if err := l.run(context.Background(), os.Args[3:]); err != nil {
		log.Fatal(err)
	}
}

func (l *lab) run(ctx context.Context, names []string) error {
	if err := os.MkdirAll(l.out, 0o777); err != nil {
		return err
	}
	experiments := map[string]func(context.Context) error{
		"blocks": l.blocks, "convergence": l.convergence, "usps": l.usps, "subspace": l.subspace,
		"highway": l.highway, "speed": l.speed,
	}
	if len(names) == 0 {
		names = []string{"blocks", "convergence", "usps", "subspace", "highway", "speed"}
	}
	for _, name := range names {
		if experiments[name] == nil {
			return fmt.Errorf("there is no experiment %q", name)
		}
		fmt.Printf("\n== %s\n", name)
		if err := errors.Join(experiments[name](ctx), l.table.Flush()); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	fmt.Println("\nThe plots are in", l.out)
	return l.failures
}

// row prints a row of a table, whose cells the format parts with tabs.
func (l *lab) row(format string, args ...any) { fmt.Fprintf(l.table, format+"\n", args...) }

func (l *lab) claim(holds bool, what string) {
	if !holds {
		l.failures = errors.Join(l.failures, errors.New("it does not hold that "+what))
	}
}

// A chart is some named lines.
type chart struct {
	*plot.Plot
	lines []any
}

func newChart(title, x, y string) *chart {
	c := &chart{Plot: plot.New()}
	c.Title.Text = title
	c.X.Label.Text = x
	c.Y.Label.Text = y
	c.Add(plotter.NewGrid())
	return c
}

func (c *chart) logarithmic() *chart {
	c.Y.Scale = plot.LogScale{}
	c.Y.Tick.Marker = plot.LogTicks{Prec: 1}
	c.Legend.Top = true
	return c
}

func (c *chart) line(name string, points plotter.XYs) { c.lines = append(c.lines, name, points) }

// series adds a line with a value at each whole number from 1.
func (c *chart) series(name string, values []float64) {
	points := make(plotter.XYs, len(values))
	for i, y := range values {
		points[i] = plotter.XY{X: float64(i + 1), Y: y}
	}
	c.line(name, points)
}

func (l *lab) save(c *chart, name string) error {
	if err := plotutil.AddLines(c.Plot, c.lines...); err != nil {
		return err
	}
	return c.Save(480, 320, filepath.Join(l.out, name+".png"))
}

// fScore is the harmonic mean of precision and recall.
func fScore(right, flagged, wanted float64) float64 { return 2 * right / (flagged + wanted) }
