package detect

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
)

const (
	// MaxExamples is the number of examples that a detector can be told to trust.
	MaxExamples = 64

	exampleVersion = 1
	maxExampleSize = 1 << 20
)

// An Example is the movement that made one event. It never changes.
type Example struct {
	stored storedExample
}

// storedExample is an example's encoded form, in gob.
type storedExample struct {
	Version int
	Grid    core.Grid
	Take    *flow.Segment
}

// Example returns the movement so far of an event that is open, or that the
// latest frame ended. For any other it returns nil.
func (d *Detector) Example(serial int) *Example {
	movement := d.events.Movement(serial)
	if movement == nil {
		return nil
	}
	return &Example{storedExample{exampleVersion, d.grid, movement}}
}

// Trust replaces the examples that count as normal, and has the next frame start
// a refit if they differ from those of the last. It passes over any from another
// grid, and any beyond [MaxExamples].
func (d *Detector) Trust(examples []*Example) {
	var trusted []*flow.Segment
	for _, e := range examples {
		if e.stored.Grid == d.grid && len(trusted) < MaxExamples {
			trusted = append(trusted, e.stored.Take)
		}
	}
	d.trusted = trusted
	d.view.motion.Trust(trusted)
}

// MarshalBinary encodes the example, with the version of its format.
func (e *Example) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(&e.stored)
	return data.Bytes(), err
}

// UnmarshalBinary decodes what [Example.MarshalBinary] returned.
func (e *Example) UnmarshalBinary(data []byte) error {
	var s storedExample
	switch {
	case len(data) > maxExampleSize || gob.NewDecoder(bytes.NewReader(data)).Decode(&s) != nil:
		return errors.New("not an example of an event")
	case s.Version != exampleVersion:
		return fmt.Errorf("an example in format %d, where this oddcam reads %d", s.Version, exampleVersion)
	case checkGrid(s.Grid) != nil || !s.Take.Valid(s.Grid.Cells(), event.ExampleFrames):
		return errors.New("a damaged example")
	}
	e.stored = s
	return nil
}
