// Package sheet reads the rows of a CSV file, as people and spreadsheets save it.
package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Separators lists those that a file may have. A comma comes last, since beside any other it is
// part of a number.
const Separators = "\t;|,"

// ErrTooLarge means that a file is past its reader's limit.
var ErrTooLarge = errors.New("larger than")

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadText returns a file of up to so many bytes as UTF-8, with Unix's line ends.
func ReadText(r io.Reader, limit int) (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if text.Len() > limit {
		return "", fmt.Errorf("%w %d MiB", ErrTooLarge, limit>>20)
	}
	return lineEnds.Replace(text.String()), err
}

// A Row is the cells of one line, trimmed, and without the empty ones at its end.
type Row struct {
	Line  int
	Cells []string
	// Width counts those empty ones too.
	Width int
}

// Cell returns a cell, or "" if the row is too short.
func (r Row) Cell(column int) string {
	if column < len(r.Cells) {
		return r.Cells[column]
	}
	return ""
}

// Rows yields the rows that are neither empty nor comments. Any text can be read, since quotes may
// be astray and rows of any length.
func Rows(text string, separator rune) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		table := csv.NewReader(strings.NewReader(text))
		table.Comma = separator
		table.FieldsPerRecord = -1
		table.LazyQuotes = true
		table.TrimLeadingSpace = separator != '\t'
		for cells, err := table.Read(); err == nil; cells, err = table.Read() {
			width := len(cells)
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			for len(cells) > 0 && cells[len(cells)-1] == "" {
				cells = cells[:len(cells)-1]
			}
			if len(cells) == 0 || strings.HasPrefix(cells[0]+" ", "# ") { // a comment, unlike #DIV/0!
				continue
			}
			if line, _ := table.FieldPos(0); !yield(Row{line, cells, width}) {
				return
			}
		}
	}
}
