package table

import (
	"math"
	"regexp"
	"slices"
)

var (
	missingMark = regexp.MustCompile(`(?i)^(#?n/?a|nan|null|none|[-–—?]|)$`)
	totalLabel  = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum)\W*$`)
)

// An Omission is a row of a table that is no sample. It keeps its number, so those after it do too.
type Omission struct {
	// Row counts from 1 under the header, and Line from the top of the file.
	Row, Line int
	Why       string
}

// hasNoValues reports whether a row has only marks such as n/a in some columns.
func (r row) hasNoValues(columns []int) bool {
	return !slices.ContainsFunc(columns, func(column int) bool { return !missingMark.MatchString(r.Cell(column)) })
}

func (r row) isLabelledTotal() bool {
	first := slices.IndexFunc(r.Cells, func(cell string) bool { return cell != "" })
	return totalLabel.MatchString(r.Cells[first])
}

func (p *parser) omit(line int, why string) {
	p.Omitted = append(p.Omitted, Omission{p.Rows + len(p.Omitted) + 1, line, why})
}

// omitTotal leaves out a last sample that is the sum of the others, as far as they were rounded.
func (p *parser) omitTotal() {
	const leastRows, tolerance = 5, 1e-3
	if p.Rows < leastRows {
		return
	}
	sums := make([]float64, p.Cols)
	for i, x := range p.Data[:len(p.Data)-p.Cols] {
		sums[i%p.Cols] += float64(x)
	}
	isSum := func(x float32, sum float64) bool { return math.Abs(float64(x)-sum) <= tolerance*math.Abs(sum) }
	if !slices.EqualFunc(p.Row(p.Rows-1), sums, isSum) || !slices.ContainsFunc(sums, func(sum float64) bool {
		return sum != 0
	}) {
		return
	}
	p.Rows--
	p.Data = p.Data[:p.Rows*p.Cols]
	p.Omitted = append(p.Omitted, Omission{p.lastRow, p.lastLine, "it is the total of those above"})
}
