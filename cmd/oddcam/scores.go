package main

import (
	"encoding/csv"
	"errors"
	"os"
	"strconv"

	"github.com/oddcam/oddcam/cmd/oddcam/internal/report"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/archive"
	"github.com/oddcam/oddcam/stream/capture"
)

// A scoresFile is created with its first row, so that bad input leaves an
// earlier one as it was.
type scoresFile struct {
	path string
	file *os.File
	rows *csv.Writer
}

func (s *scoresFile) observe(from archive.Clip, f *capture.Frame, r *detect.Result) (err error) {
	if s.file == nil {
		if s.file, err = os.Create(s.path); err != nil {
			return err
		}
		s.rows = csv.NewWriter(s.file)
		_ = s.rows.Write([]string{"clip", "frame", "score", "flagged"}) // an error shows again below
	}
	return s.rows.Write([]string{
		report.Cell(from.Name), strconv.Itoa(f.Number), strconv.FormatFloat(float64(r.Score), 'f', -1, 32), bit(r.Score > 1),
	})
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
	return errors.Join(s.rows.Error(), s.file.Close())
}
