// Package table reads a table of numbers, one sample to a row, as people and
// spreadsheets save it.
package table

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/oddcam/oddcam/cmd/internal/sheet"
	"github.com/oddcam/oddcam/core"
)

const (
	// maxSize bounds the text, once unzipped, and maxValues its numbers.
	maxSize, maxValues = 256 << 20, 20_000_000
	// maxPreamble bounds the rows of title and header.
	maxPreamble = 20
)

// Options say how to read a table.
type Options struct {
	// Ignore lists columns to leave out, by name or by number from 1.
	Ignore []string
	// Header, if not nil, says whether the first full row names the columns.
	Header *bool
	// Decimal is "." or ",", if that is known.
	Decimal string
}

// A Table is the samples of a file.
type Table struct {
	core.Matrix
	Omitted []Omission
}

// Read reads a CSV file, which is unzipped if its name ends in .gz. "-" is standard input.
func Read(path string, o Options) (*Table, error) {
	var input io.Reader = os.Stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	m, err := read(input, strings.EqualFold(filepath.Ext(path), ".gz"), o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func read(input io.Reader, zipped bool, o Options) (_ *Table, err error) {
	if zipped {
		if input, err = gzip.NewReader(input); err != nil {
			return nil, err
		}
	}
	text, err := sheet.ReadText(input, maxSize)
	if err != nil {
		return nil, err
	}
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("not text: a table must be CSV, with a name that ends in .gz if it is gzipped")
	}
	p := &parser{options: o, numbers: numbers{decimal: o.Decimal}}
	return p.parse(text)
}

// A row is one line of a table.
type row struct{ sheet.Row }

type parser struct {
	Table
	options Options
	numbers numbers
	// used lists the columns that are read, and names has those of the header.
	used  []int
	names []string
	width int
	// lastRow and lastLine are those of the last sample.
	lastRow, lastLine int
}

// separatorOf goes by the middle of the text, where there is no title.
func separatorOf(text string) rune {
	lines := strings.Split(strings.TrimSpace(text[len(text)/2:min(len(text)/2+1<<20, len(text))]), "\n")
	sample := strings.Join(lines[min(1, len(lines)-1):], "\n")
	for _, separator := range sheet.Separators {
		if strings.ContainsRune(sample, separator) {
			return separator
		}
	}
	return ' '
}

func (p *parser) parse(text string) (*Table, error) {
	// Rows wait here until there are enough to tell the header by.
	var waiting []row
	for r := range sheet.Rows(text, separatorOf(text)) {
		waiting = append(waiting, row{r})
		if p.used == nil && len(waiting) < 2*maxPreamble {
			continue
		}
		if err := p.take(waiting); err != nil {
			return nil, err
		}
		waiting = waiting[:0]
	}
	if err := p.take(waiting); err != nil {
		return nil, err
	}
	p.omitTotal()
	return &p.Table, p.numbers.doubt()
}

func (p *parser) take(rows []row) (err error) {
	if p.used == nil {
		if rows, err = p.skipPreamble(rows); err != nil {
			return err
		}
	}
	for _, r := range rows {
		switch {
		case slices.Equal(r.Cells, p.names):
			continue // as where two files were joined
		case r.hasNoValues(p.used):
			p.omit(r.Line, "it has no values")
			continue
		case r.isLabelledTotal():
			p.omit(r.Line, fmt.Sprintf("it is a total (%.20q)", strings.Join(r.Cells, " ")))
			continue
		case len(r.Cells) > p.width:
			return fmt.Errorf("line %d: %d cells, where the table has %d: does a number hold the separator?", r.Line,
				len(r.Cells), p.width)
		case len(p.Data) > maxValues:
			return fmt.Errorf("more than %d million numbers", maxValues/1_000_000)
		}
		for _, column := range p.used {
			x, err := p.numbers.parse(r.Cell(column))
			if err != nil {
				return fmt.Errorf("line %d, column %s: %w; mend it, or leave the column out with --ignore %d", r.Line,
					p.name(column), err, column+1)
			}
			p.Data = append(p.Data, x)
		}
		p.Rows++
		p.lastRow, p.lastLine = p.Rows+len(p.Omitted), r.Line
	}
	return nil
}

func (p *parser) name(column int) string {
	if name := (sheet.Row{Cells: p.names}).Cell(column); name != "" {
		return fmt.Sprintf("%d (%.40q)", column+1, name)
	}
	return strconv.Itoa(column + 1)
}
