package eval

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oddcam/oddcam/cmd/internal/sheet"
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
	text, err := sheet.ReadText(r, maxLabelsSize)
	if errors.Is(err, sheet.ErrTooLarge) {
		return "", fmt.Errorf("%w: %w", ErrNotLabels, err)
	}
	return text, err
}

var (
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
		list := matlabColon.ReplaceAllString(text[at[2]:at[3]], ":")
		for item := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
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
	for _, separator := range sheet.Separators {
		rows := sheet.Rows(text, separator)
		for header := range rows {
			if columns := findColumns(header); !slices.Contains(columns, -1) {
				return readRows(rows, header, columns)
			}
		}
	}
	return nil, fmt.Errorf("%w: no header with the columns clip, first and last", ErrNotLabels)
}

// findColumns returns where each of labelColumns is in a row, or -1.
func findColumns(row sheet.Row) (columns []int) {
	for _, name := range labelColumns {
		columns = append(columns, slices.IndexFunc(row.Cells, func(cell string) bool { return clean(cell) == name }))
	}
	return columns
}

func readRows(rows iter.Seq[sheet.Row], header sheet.Row, columns []int) (Labels, error) {
	labels := Labels{}
	for row := range rows {
		clip, first, last := clean(row.Cell(columns[0])), clean(row.Cell(columns[1])), clean(row.Cell(columns[2]))
		switch {
		case row.Line <= header.Line || clip+first+last == "" || slices.Equal(findColumns(row), columns):
		case len(row.Cells) > header.Width:
			return nil, fmt.Errorf("line %d: more cells than the header: does a number or a name hold the separator?", row.Line)
		case clip == "":
			return nil, fmt.Errorf("line %d: no clip", row.Line)
		case first+last == "":
			labels[clip] = slices.Clip(labels[clip])
		default:
			span, err := parseSpan(first, last)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", row.Line, err)
			}
			labels[clip] = append(labels[clip], span)
		}
	}
	return labels, nil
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
