package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oddcam/oddcam/cmd/internal/sheet"
)

// skipPreamble finds the columns, given a table's first rows. It returns those of
// them that are data.
func (p *parser) skipPreamble(rows []row) ([]row, error) {
	if len(rows) == 0 {
		return nil, errors.New("no rows")
	}
	// The last of these rows that has any shows which columns hold numbers. A title has none there.
	model := rows[len(rows)-1]
	for _, r := range rows {
		if len(r.numeric()) > 0 {
			model = r
		}
	}
	first := slices.IndexFunc(rows, func(r row) bool {
		shared := slices.ContainsFunc(model.numeric(), func(column int) bool { return isNumber(r.Cell(column)) })
		return shared && 2*len(r.Cells) > len(model.Cells)
	})
	if first < 0 {
		return nil, fmt.Errorf("line %d: no numbers, where a table has one sample in each row", model.Line)
	}
	for first > 0 && len(rows[first-1].Cells) == len(model.Cells) && rows[first-1].hasNoValues(model.numeric()) {
		first--
	}
	if first > 0 && len(rows[first-1].Cells) >= len(rows[first].Cells) {
		p.names = rows[first-1].Cells
	}
	switch given := p.options.Header; {
	case p.names != nil:
	case given != nil && *given:
		p.names, first = rows[first].Cells, first+1
	case given == nil && counting(rows[first].Cells):
		return nil, fmt.Errorf("line %d: does it number the columns? Give --header, or --header=false if it is data",
			rows[first].Line)
	}
	if first == len(rows) {
		return nil, errors.New("no rows under the header")
	}
	p.width = max(len(p.names), len(rows[first].Cells))
	return rows[first:], p.chooseColumns(rows[first:])
}

// numeric returns the columns in which a row has a number.
func (r row) numeric() (columns []int) {
	for column, cell := range r.Cells {
		if isNumber(cell) {
			columns = append(columns, column)
		}
	}
	return columns
}

// counting reports whether cells count up, as the header of a data frame may.
func counting(cells []string) bool {
	if len(cells) > 0 && cells[0] == "" {
		cells = cells[1:]
	}
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(cells) > 2
}

func (p *parser) chooseColumns(rows []row) error {
	ignored := make([]bool, p.width)
	for _, wanted := range p.options.Ignore {
		column := slices.IndexFunc(p.names, func(name string) bool {
			return strings.EqualFold(name, strings.TrimSpace(wanted))
		})
		if n, err := strconv.Atoi(wanted); column < 0 && err == nil && n >= 1 && n <= p.width {
			column = n - 1
		}
		if column < 0 {
			return fmt.Errorf("there is no column %q to ignore", wanted)
		}
		ignored[column] = true
	}
	for column := range p.width {
		// A column with no name is a margin if it is empty, or else a data frame's index.
		unnamed := (sheet.Row{Cells: p.names}).Cell(column) == ""
		margin := unnamed && !slices.ContainsFunc(rows, func(r row) bool { return r.Cell(column) != "" })
		if index := unnamed && p.names != nil && column == 0; !ignored[column] && !margin && !index {
			p.used = append(p.used, column)
		}
	}
	p.Cols = len(p.used)
	if p.used == nil {
		return errors.New("no columns are left")
	}
	return nil
}
