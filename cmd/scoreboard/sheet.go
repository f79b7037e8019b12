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
	// isAim says that the detector has yet to reach it, so that to miss it is no failure.
	isAim bool
}

var none target

func atLeast(x float64) target {
	return target{text: fmt.Sprintf(">= %g", x), least: x, most: math.Inf(1)}
}
func atMost(x float64) target {
	return target{text: fmt.Sprintf("<= %g", x), least: math.Inf(-1), most: x}
}
func between(least, most float64) target {
	return target{text: fmt.Sprintf("%g to %g", least, most), least: least, most: most}
}

func aim(t target) target {
	t.text, t.isAim = "("+t.text+")", true
	return t
}

// isMissedBy is true of NaN, which stands for a figure that could not be measured.
func (t target) isMissedBy(x float64) bool { return t != none && !(x >= t.least && x <= t.most) }

// A sheet is the lines of one row of the table.
type sheet struct {
	name           string
	lines, details strings.Builder
	passed, failed int
	err            error
}

func line(row, figure, value, target, mark string) string {
	return strings.TrimRight(fmt.Sprintf("%-18s %-44s %9s  %-10s %s", row, figure, value, target, mark), " ") + "\n"
}

func heading() string { return line("ROW", "FIGURE", "VALUE", "FLOOR", "") }

func (s *sheet) add(figure, text string, value float64, t target) {
	var mark string
	switch isFloor := t != none && !t.isAim; {
	case isFloor && t.isMissedBy(value):
		mark = "FAIL"
		s.failed++
	case isFloor:
		s.passed++
	case t.isMissedBy(value):
		mark = "short"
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

// events counts some, against a floor and perhaps an aim, and lists them.
func (s *sheet) events(figure string, events []scenes.Event, targets ...target) {
	for _, t := range targets {
		s.count(figure, len(events), t)
	}
	list(s, figure, events)
}

func (s *sheet) text(verbose bool) string {
	if verbose {
		return s.lines.String() + s.details.String() + "\n"
	}
	return s.lines.String() + "\n"
}
