package robustdl

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"

	"gonum.org/v1/gonum/mat"
)

const formatVersion = 1

// storedResult is a result's encoded form, in gob, which a CRC-32 follows. Its field names
// are part of the format.
type storedResult struct {
	Version                int
	Coding                 coding
	Atoms, Codes, Outliers storedMatrix
	Scores, Objective      []float64
	Lambda                 float64
	Stop                   Stop
}

// A storedMatrix has its values row by row. With none, it stands for nil.
type storedMatrix struct {
	Cols   int
	Values []float64
}

func storeMatrix(m *mat.Dense) storedMatrix {
	if m == nil || m.IsEmpty() {
		return storedMatrix{}
	}
	raw := mat.DenseCopyOf(m).RawMatrix() // a copy has no gaps between its rows
	return storedMatrix{raw.Cols, raw.Data}
}

func (s storedMatrix) dense() (*mat.Dense, error) {
	switch {
	case len(s.Values) == 0:
		return nil, nil
	case s.Cols < 1 || len(s.Values)%s.Cols != 0:
		return nil, fmt.Errorf("%d values do not make rows of %d", len(s.Values), s.Cols)
	}
	return mat.NewDense(len(s.Values)/s.Cols, s.Cols, s.Values), nil
}

// MarshalBinary encodes the whole result, with the version of its format. Codes and Outliers
// have a row for each sample, and nearly rebuild it: set them to nil first to leave them out.
func (r Result) MarshalBinary() ([]byte, error) { // on a value, so that gob finds it either way
	if _, err := r.dictionary(); err != nil {
		return nil, err
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(storedResult{
		Version: formatVersion, Coding: *r.coding,
		Atoms: storeMatrix(r.Atoms), Codes: storeMatrix(r.Codes), Outliers: storeMatrix(r.Outliers),
		Scores: r.Scores, Objective: r.Objective, Lambda: r.Lambda, Stop: r.Stop,
	})
	if err != nil {
		return nil, err
	}
	return binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())), nil
}

// UnmarshalBinary makes r the result that was encoded, which gives the same codes as that
// one. An error is [ErrFormat], and leaves r as it was.
func (r *Result) UnmarshalBinary(data []byte) error {
	decoded, err := decodeResult(data)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrFormat, err)
	}
	*r = *decoded
	return nil
}

func decodeResult(data []byte) (*Result, error) {
	end := len(data) - crc32.Size
	if end < 0 || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil, errors.New("its checksum is wrong")
	}
	var s storedResult
	if err := gob.NewDecoder(bytes.NewReader(data[:end])).Decode(&s); err != nil {
		return nil, err
	}
	if s.Version != formatVersion {
		return nil, fmt.Errorf("it is in format %d, and this release reads %d", s.Version, formatVersion)
	}
	atoms, badAtoms := s.Atoms.dense()
	codes, badCodes := s.Codes.dense()
	outliers, badOutliers := s.Outliers.dense()
	r := &Result{
		Atoms: atoms, Codes: codes, coding: &s.Coding,
		Solution: Solution{
			Outliers: outliers, Scores: s.Scores, Lambda: s.Lambda, Objective: s.Objective, Stop: s.Stop,
		},
	}
	_, badDictionary := r.dictionary()
	return r, errors.Join(badAtoms, badCodes, badOutliers, badDictionary)
}
