package detect

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
)

const (
	// MaxExamples is the number of examples that a detector can be told to trust.
	MaxExamples = 64

	exampleVersion = 2
	maxExampleSize = 1 << 20
)

// An Example is what made one event. It never changes.
type Example struct {
	// stored is a pointer, so that examples can be compared. It is nil in the zero value.
	stored *storedExample
}

func (e *Example) content() *storedExample { return cmp.Or(e.stored, new(storedExample)) }

// storedExample is an example's encoded form, in gob.
type storedExample struct {
	Version int
	Grid    core.Grid
	Take    *flow.Segment
	// Cause and Kept are from version 2. Kept is by the name of each cue that flagged the event.
	Cause Cause
	Kept  map[string][]byte
}

// Example returns what has been seen so far of an event that is open, or that the
// latest frame ended. For any other it returns nil.
func (d *Detector) Example(serial int) *Example {
	e, movement := d.events.Find(serial)
	if movement == nil {
		return nil
	}
	kept := map[string][]byte{}
	for i, j := range d.view.cues {
		if markable, ok := j.Cue.(cue.Markable); ok && e.Cues&(1<<i) != 0 {
			kept[j.name] = markable.Kept()
		}
	}
	// Passers-by are no part of how the place looks, nor of the hour.
	if e.Cause == cue.UnusualScene || e.Cause == cue.UnusualTime {
		movement = new(flow.Segment)
	}
	return &Example{&storedExample{Version: exampleVersion, Grid: d.grid, Take: movement, Cause: causes[e.Cause], Kept: kept}}
}

// Excuses says in a sentence what trusting the example will stop alerting.
func (e *Example) Excuses() string {
	switch e.content().Cause {
	case UnusualScene:
		return "The place will not alert when it looks like this."
	case UnusualTime:
		return "This much activity will not alert within an hour of this time, on days of this kind."
	case Armed:
		return "Things like it will not alert while the camera is not armed. While it is, any movement will."
	case StaysTooLong:
		return "Things that stay at this spot will not alert."
	case UnusualPlace, WrongDirection:
		return "Movement at this spot, in this direction, will not alert unless it is also too fast or too large."
	}
	return "Things of about this size, shape and speed will not alert. Larger, smaller or faster ones still will."
}

// Trust replaces the examples that count as normal, and has the next frame start
// a refit if they differ from those of the last. It passes over any from another
// grid, and any beyond [MaxExamples].
func (d *Detector) Trust(examples []*Example) {
	d.trusted = slices.DeleteFunc(slices.Clone(examples), func(e *Example) bool { return e.content().Grid != d.grid })
	d.trusted = d.trusted[:min(len(d.trusted), MaxExamples)]
	d.view.trust(d.trusted)
}

func (v *view) trust(examples []*Example) {
	var movements []*flow.Segment
	kept := map[string][][]byte{}
	for _, e := range examples {
		movements = append(movements, e.content().Take)
		for name, data := range e.content().Kept {
			kept[name] = append(kept[name], data)
		}
	}
	v.motion.Trust(movements)
	for _, j := range v.cues {
		if markable, ok := j.Cue.(cue.Markable); ok {
			markable.Trust(kept[j.name])
		}
	}
}

// MarshalBinary encodes the example, with the version of its format.
func (e *Example) MarshalBinary() ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(e.content())
	return data.Bytes(), err
}

// UnmarshalBinary decodes what [Example.MarshalBinary] returned.
func (e *Example) UnmarshalBinary(data []byte) error {
	var s storedExample
	switch {
	case len(data) > maxExampleSize || gob.NewDecoder(bytes.NewReader(data)).Decode(&s) != nil:
		return errors.New("not an example of an event")
	case s.Version < 1 || s.Version > exampleVersion:
		return fmt.Errorf("an example in format %d, where this oddcam reads up to %d", s.Version, exampleVersion)
	case checkGrid(s.Grid) != nil || !s.Take.Valid(s.Grid.Cells(), event.ExampleFrames):
		return errors.New("a damaged example")
	}
	e.stored = &s
	return nil
}
