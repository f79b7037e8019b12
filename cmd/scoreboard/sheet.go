package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/oddcam/oddcam/cmd/internal/scenes"
)

// A target is the range in which a figure should lie. The zero value is no target.
type target struct {
	text        string
	least, most float64
}

var none target

func atLeast(x float64) target { return target{fmt.Sprintf(">= %g", x), x, math.Inf(1)} }
func atMost(x float64) target  { return target{fmt.Sprintf("<= %g", x), math.Inf(-1), x} }

func between(least, most float64) target {
	return target{fmt.Sprintf("%g to %g", least, most), least, most}
}

// isMissedBy is true of NaN, which stands for a figure that could not be measured.
func (t target) isMissedBy(x float64) bool { return t != none && !(x >= t.least && x <= t.most) }

// A sheet is the lines of one row of the table.
type sheet struct {
	name           string
	lines, details strings.Builder
	misses         int
	err            error
}

func line(row, figure, value, target, mark string) string {
	return strings.TrimRight(fmt.Sprintf("%-18s %-42s %9s  %-10s %s", row, figure, value, target, mark), " ") + "\n"
}

func heading() string { return line("ROW", "FIGURE", "VALUE", "TARGET", "") }

func (s *sheet) add(figure, text string, value float64, t target) {
	var mark string
	if t.isMissedBy(value) {
		mark = "MISS"
		s.misses++
	}
	s.lines.WriteString(line(s.name, figure, text, t.text, mark))
}

func (s *sheet) number(figure string, value float64, decimals int, t target) {
	s.add(figure, fmt.Sprintf("%.*f", decimals, value), value, t)
}

func (s *sheet) count(figure string, n int, t target) { s.number(figure, float64(n), 0, t) }

func (s *sheet) outOf(figure string, n, all int, t target) {
	s.add(figure, fmt.Sprintf("%d of %d", n, all), float64(n), t)
}

// list adds lines that are shown only on request.
func list[T any](s *sheet, label string, items []T) {
	for _, item := range items {
		fmt.Fprintf(&s.details, "    %s: %v\n", label, item)
	}
}

// events counts some, and lists them.
func (s *sheet) events(figure string, events []scenes.Event, t target) {
	s.count(figure, len(events), t)
	list(s, figure, events)
}

func (s *sheet) text(verbose bool) string {
	if verbose {
		return s.lines.String() + s.details.String() + "\n"
	}
	return s.lines.String() + "\n"
}
