// Package section encodes the sections of a model. Each part of the detector
// saves one: a byte for the version of its format, a value in gob, and any raw
// bytes that the part appends.
package section

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
)

// ErrVersion means that a section is in a format that is not known here.
var ErrVersion = errors.New("unknown format")

// A Part is a piece of the detector that learns something.
type Part interface {
	// Save returns what the part has learned, as a section.
	Save() []byte
	// Restore gives a section to a part that has learned nothing. It refuses one
	// that could lead the part out of bounds.
	Restore(section []byte) error
}

// Encode panics if gob cannot encode the value's type.
func Encode(version byte, value any) []byte {
	data := bytes.NewBuffer([]byte{version})
	if err := gob.NewEncoder(data).Encode(value); err != nil {
		panic(err)
	}
	return data.Bytes()
}

// Decode fills in value, and returns the raw bytes that follow it.
func Decode(section []byte, version byte, value any) (raw []byte, err error) {
	return DecodeAny(section, version, version, value)
}

// DecodeAny is [Decode] for a format whose later versions have only gained fields.
func DecodeAny(section []byte, oldest, latest byte, value any) (raw []byte, err error) {
	data := bytes.NewBuffer(section)
	found, err := data.ReadByte()
	if err != nil {
		return nil, err
	}
	if found < oldest || found > latest {
		return nil, fmt.Errorf("%w %d", ErrVersion, found)
	}
	err = gob.NewDecoder(data).Decode(value)
	return data.Bytes(), err
}
