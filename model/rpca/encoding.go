package rpca

import (
	"bytes"
	"encoding/gob"
	"fmt"
)

const formatVersion = 1

// storedTracker is a tracker's encoded form, in gob.
type storedTracker struct {
	Version int
	Options Options
	State   State
}

// MarshalBinary encodes the tracker's options and state, with the version of
// their format.
func (t *Tracker) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(storedTracker{formatVersion, t.options, t.State()})
	return data.Bytes(), err
}

// UnmarshalBinary makes t the tracker that was encoded, which goes on exactly as
// that one would have.
func (t *Tracker) UnmarshalBinary(data []byte) error {
	var s storedTracker
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&s); err != nil {
		return fmt.Errorf("rpca: not a saved tracker: %w", err)
	}
	if s.Version != formatVersion {
		return fmt.Errorf("rpca: a tracker in format %d, where this one reads %d", s.Version, formatVersion)
	}
	// Checking the size bounds what is allocated by what was read.
	if d := s.Options.Rank; d < 1 || len(s.State.Coefficients) != d || len(s.State.Moment) != d*d {
		return fmt.Errorf("%w: the state is not of rank %d", ErrShape, d)
	}
	fresh, err := New(len(s.State.Basis)/s.Options.Rank, s.Options)
	if err == nil {
		err = fresh.Restore(s.State)
	}
	if err == nil {
		*t = *fresh
	}
	return err
}
