package main

import (
	"cmp"
	"encoding/csv"
	"os"
	"strconv"
	"strings"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
)

// A scoresFile is created with its first row, so that bad input leaves an
// earlier one as it was.
type scoresFile struct {
	path string
	file *os.File
	rows *csv.Writer
}

func (s *scoresFile) observe(from capture.Clip, f *capture.Frame, r *detect.Result) (err error) {
	clip := from.Name
	frame := f.Number
	score := r.Score
	if s.file == nil {
		if s.file, err = os.Create(s.path); err != nil {
			return err
		}
		s.rows = csv.NewWriter(s.file)
		_ = s.rows.Write([]string{"clip", "frame", "score", "flagged"}) // an error shows again below
	}
	if strings.IndexAny(clip, "=+-@\t\r") == 0 {
		clip = "'" + clip // or a spreadsheet would run it as a formula
	}
	return s.rows.Write([]string{clip, strconv.Itoa(frame), strconv.FormatFloat(float64(score), 'f', -1, 32), bit(score > 1)})
}

func bit(set bool) string {
	if set {
		return "1"
	}
	return "0"
}

func (s *scoresFile) close() error {
	if s.file == nil {
		return nil
	}
	s.rows.Flush()
	return cmp.Or(s.rows.Error(), s.file.Close())
}
