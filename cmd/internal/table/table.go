// Package table reads a table of numbers, one sample to a row, as people and
// spreadsheets save it.
package table

import (
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	var text strings.Builder
	if _, err := io.Copy(&text, io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxSize+1)); err != nil {
		return nil, err
	} else if text.Len() > maxSize {
		return nil, fmt.Errorf("larger than %d MiB", maxSize>>20)
	} else if strings.ContainsRune(text.String(), 0) {
		return nil, errors.New("not text: a table must be CSV, with a name that ends in .gz if it is gzipped")
	}
	p := &parser{options: o, numbers: numbers{decimal: o.Decimal}}
	return p.parse(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text.String()))
}

// A row is the cells of one line, without the empty ones at its end.
type row struct {
	line  int
	cells []string
}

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

// separatorOf goes by the middle of the text, where there is no title. A comma comes
// late, since beside any other separator it is part of a number.
func separatorOf(text string) rune {
	lines := strings.Split(strings.TrimSpace(text[len(text)/2:min(len(text)/2+1<<20, len(text))]), "\n")
	sample := strings.Join(lines[min(1, len(lines)-1):], "\n")
	for _, separator := range "\t;|," {
		if strings.ContainsRune(sample, separator) {
			return separator
		}
	}
	return ' '
}

func (p *parser) parse(text string) (*Table, error) {
	table := csv.NewReader(strings.NewReader(text))
	table.Comma = separatorOf(text)
	table.FieldsPerRecord = -1
	table.LazyQuotes = true
	table.TrimLeadingSpace = table.Comma != '\t'
	var opening []row
	for {
		cells, err := table.Read()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > 0 && !strings.HasPrefix(cells[0]+" ", "# ") { // a comment, unlike #DIV/0!
			line, _ := table.FieldPos(0)
			opening = append(opening, row{line, cells})
		}
		if p.used == nil && err == nil && len(opening) < 2*maxPreamble {
			continue
		}
		if failure := p.take(opening); failure != nil {
			return nil, failure
		}
		opening = opening[:0]
		if err != nil {
			p.omitTotal()
			return &p.Table, p.numbers.doubt()
		}
	}
}

func (p *parser) take(rows []row) (err error) {
	if p.used == nil {
		if rows, err = p.skipPreamble(rows); err != nil {
			return err
		}
	}
	for _, r := range rows {
		switch {
		case slices.Equal(r.cells, p.names):
			continue // as where two files were joined
		case r.hasNoValues(p.used):
			p.omit(r.line, "it has no values")
			continue
		case r.isLabelledTotal():
			p.omit(r.line, fmt.Sprintf("it is a total (%.20q)", strings.Join(r.cells, " ")))
			continue
		case len(r.cells) > p.width:
			return fmt.Errorf("line %d: %d cells, where the table has %d: does a number hold the separator?", r.line, len(r.cells), p.width)
		case len(p.Data) > maxValues:
			return fmt.Errorf("more than %d million numbers", maxValues/1_000_000)
		}
		for _, column := range p.used {
			x, err := p.numbers.parse(r.cell(column))
			if err != nil {
				return fmt.Errorf("line %d, column %s: %w; mend it, or leave the column out with --ignore %d", r.line, p.name(column), err, column+1)
			}
			p.Data = append(p.Data, x)
		}
		p.Rows++
		p.lastRow, p.lastLine = p.Rows+len(p.Omitted), r.line
	}
	return nil
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func (p *parser) name(column int) string {
	if name := (row{cells: p.names}).cell(column); name != "" {
		return fmt.Sprintf("%d (%.40q)", column+1, name)
	}
	return strconv.Itoa(column + 1)
}
