package eval

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLabelsSize bounds a labels file.
const maxLabelsSize = 8 << 20

// ErrNotLabels means that a file is of some other kind, and not that its labels are wrong.
var ErrNotLabels = errors.New("not labels")

// Labels holds the anomalous frames of each clip, by its name in lower case.
type Labels map[string]Spans

// Of returns a clip's anomalies, and whether the labels mention it.
func (l Labels) Of(clip string) (Spans, bool) {
	spans, ok := l[strings.ToLower(clip)]
	return spans, ok
}

func readText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxLabelsSize+1))
	if len(text) > maxLabelsSize {
		return "", fmt.Errorf("%w: larger than %d MiB", ErrNotLabels, maxLabelsSize>>20)
	}
	return lineEnds.Replace(string(text)), err
}

var (
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	matlabList   = regexp.MustCompile(`(?m)^[^%\n]*gt_frame\s*=\s*\[([^\]]*)\]`)
	matlabColon  = regexp.MustCompile(`\s*:\s*`)
	wholeNumber  = regexp.MustCompile(`^(\d+)([.,]0{1,2})?$`)
	labelColumns = []string{"clip", "first", "last"}
)

// ReadUCSD reads UCSD's MATLAB file, whose n-th gt_frame is of the clip TestNNN.
func ReadUCSD(r io.Reader) (Labels, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	labels := Labels{}
	for i, at := range matlabList.FindAllStringSubmatchIndex(text, -1) {
		clip := fmt.Sprintf("test%03d", i+1)
		labels[clip] = nil
		for item := range strings.FieldsSeq(strings.ReplaceAll(matlabColon.ReplaceAllString(text[at[2]:at[3]], ":"), ",", " ")) {
			first, last, isRange := strings.Cut(item, ":")
			if !isRange {
				last = first
			}
			span, err := parseSpan(first, last)
			if err != nil {
				return nil, fmt.Errorf("line %d, gt_frame number %d: %w", strings.Count(text[:at[0]], "\n")+1, i+1, err)
			}
			labels[clip] = append(labels[clip], span)
		}
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%w: no gt_frame lists", ErrNotLabels)
	}
	return labels, nil
}

// ReadCSV reads a table with the columns clip, first and last, in any order and
// letter case, under any title. A row with a clip alone says that it is normal.
func ReadCSV(r io.Reader) (Labels, error) {
	text, err := readText(r)
	if err != nil {
		return nil, err
	}
	for _, separator := range ",;\t|" {
		table := csv.NewReader(strings.NewReader(text))
		table.Comma = separator
		table.FieldsPerRecord = -1
		table.LazyQuotes = true
		if columns, width := findHeader(table); columns != nil {
			return readRows(table, columns, width)
		}
	}
	return nil, fmt.Errorf("%w: no header with the columns clip, first and last", ErrNotLabels)
}

// findHeader reads as far as the header, and returns where labelColumns are
// among how many.
func findHeader(table *csv.Reader) (columns []int, width int) {
	for {
		row, err := table.Read()
		if err != nil {
			return nil, 0
		}
		columns = columns[:0]
		for _, name := range labelColumns {
			columns = append(columns, slices.IndexFunc(row, func(cell string) bool { return clean(cell) == name }))
		}
		if !slices.Contains(columns, -1) {
			return columns, len(row)
		}
	}
}

func readRows(table *csv.Reader, columns []int, width int) (Labels, error) {
	labels := Labels{}
	for {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			return labels, nil
		} else if err != nil {
			return nil, err
		}
		var cells [3]string
		for i, column := range columns {
			if column < len(row) {
				cells[i] = clean(row[column])
			}
		}
		line, _ := table.FieldPos(0)
		clip := cells[0]
		first, last := cells[1], cells[2]
		switch {
		case clip+first+last == "" || slices.Equal(cells[:], labelColumns):
		case len(row) > width && clean(strings.Join(row[width:], "")) != "":
			return nil, fmt.Errorf("line %d: more cells than the header: does a number or a name hold the separator?", line)
		case clip == "":
			return nil, fmt.Errorf("line %d: no clip", line)
		case first+last == "":
			labels[clip] = slices.Clip(labels[clip])
		default:
			span, err := parseSpan(first, last)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			labels[clip] = append(labels[clip], span)
		}
	}
}

func clean(cell string) string { return strings.ToLower(strings.Trim(strings.TrimSpace(cell), `"`)) }

func parseSpan(first, last string) (Span, error) {
	var ends [2]int
	for i, text := range []string{first, last} {
		n, err := strconv.Atoi(wholeNumber.ReplaceAllString(text, "$1"))
		if err != nil || n < 1 || n > math.MaxInt32 {
			return Span{}, fmt.Errorf("%q is not a frame number: give plain digits, counting from 1", text)
		}
		ends[i] = n
	}
	if ends[0] > ends[1] {
		return Span{}, fmt.Errorf("frames %d to %d run backwards", ends[0], ends[1])
	}
	return Span{ends[0], ends[1]}, nil
}
