package detect

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

const (
	// MaxExamples is the number of examples that a detector can be told to trust.
	MaxExamples = 64

	exampleVersion = 3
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
	// Verdict and Peaks are from version 3. Peaks are of every cue, and Verdict of those that have not Kept any.
	Verdict, Peaks memory.Verdict
	// Sought is too, by the name of each seeker.
	Sought map[string][]byte
}

// Example returns what has been seen so far of an event that is open, or that the
// latest frame ended. For any other it returns nil.
func (d *Detector) Example(serial int) *Example {
	e, movement := d.events.Find(serial)
	if movement == nil {
		return nil
	}
	s := &storedExample{
		Version: exampleVersion, Grid: d.grid, Take: movement, Cause: Cause(e.Cause.Name), Kept: map[string][]byte{},
	}
	cells := image.Rectangle{e.Area.Min.Div(core.BlockSide), e.Area.Max.Div(core.BlockSide)}
	for _, j := range d.view.judges {
		if e.Cues&j.bit == 0 || j.account == nil {
			continue
		}
		latest := e.LastTime - e.FirstTime + 2*e.Cause.Wait(d.pace.Period)
		j.account.Recall(&s.Peaks, cells, latest)
		s.describe(j, cells, false)
		if markable, ok := j.Cue.(cue.Markable); ok {
			s.Kept[j.spec.Name] = markable.Keep()
		} else {
			j.account.Recall(&s.Verdict, cells, latest)
		}
	}
	return &Example{s}
}

func (s *storedExample) describe(j *judge, cells image.Rectangle, isNow bool) {
	if seeker, ok := j.Cue.(cue.Seeker); ok {
		if s.Sought == nil {
			s.Sought = map[string][]byte{}
		}
		s.Sought[j.spec.Name] = seeker.Describe(cells, isNow)
	}
}

// Excuses says in a sentence what trusting the example will stop alerting.
func (e *Example) Excuses() string { return cmp.Or(excuses[e.content().Cause], likeThings) }

const (
	likeThings = "Things of about this size, shape and speed will not alert. Larger, smaller or faster ones still will."
	thisWay    = "Movement at this spot, in this direction, will not alert unless it is also too fast or too large."
)

var excuses = map[Cause]string{
	UnusualPlace: thisWay, WrongDirection: thisWay,
	UnusualScene: "The place will not alert when it looks like this.",
	UnusualTime:  "This much activity will not alert within an hour of this time, on days of this kind.",
	Armed:        "Things like it will not alert while the camera is not armed. While it is, any movement will.",
	StaysTooLong: "Things that stay at this spot will not alert, unless they stand out much more.",
	Gone:         "Things that are taken from this spot will not alert, unless they stood out much more.",
}

// Trust replaces the examples that count as normal, and has the next frame start
// a refit if they differ from those of the last. It passes over any from another
// grid, and any beyond [MaxExamples].
func (d *Detector) Trust(examples []*Example) {
	d.verdicts.normal = d.fitting(examples)
	d.view.trust(d.verdicts)
}

// Want replaces the examples whose like always raises an event: as much of the same, at the same place.
// It passes over those that Trust would.
func (d *Detector) Want(examples []*Example) {
	d.verdicts.wanted = d.fitting(examples)
	d.view.trust(d.verdicts)
}

// CanBeWanted reports whether [Detector.Want] can do anything with the example. One of an earlier
// version lacks what that needs, and so does that of an armed camera.
func (e *Example) CanBeWanted() bool { return len(e.content().Peaks.Peaks) > 0 }

func (d *Detector) fitting(examples []*Example) []*Example {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e *Example) bool { return e.content().Grid != d.grid })
	return examples[:min(len(examples), MaxExamples)]
}

// verdicts are a person's.
type verdicts struct{ normal, wanted []*Example }

func (v *view) trust(given verdicts) {
	var normal, wanted []memory.Verdict
	for _, e := range given.normal {
		normal = append(normal, e.content().Verdict)
	}
	for _, e := range given.wanted {
		wanted = append(wanted, e.content().Peaks)
	}
	v.memory.Trust(normal, wanted)
	for _, j := range v.judges {
		if seeker, ok := j.Cue.(cue.Seeker); ok {
			var sought [][]byte
			for _, e := range given.wanted {
				sought = append(sought, e.content().Sought[j.spec.Name])
			}
			seeker.Seek(sought)
		}
		markable, ok := j.Cue.(cue.Markable)
		if !ok {
			continue
		}
		var marks []cue.Mark
		for _, e := range given.normal {
			marks = append(marks, cue.Mark{Movement: e.content().Take, Kept: e.content().Kept[j.spec.Name]})
		}
		markable.Trust(marks)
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
	case len(data) > maxExampleSize || decode(data, &s) != nil:
		return errors.New("not an example of an event")
	case s.Version < 1 || s.Version > exampleVersion:
		return fmt.Errorf("an example in format %d, where this oddcam reads up to %d", s.Version, exampleVersion)
	case checkGrid(s.Grid) != nil || !s.Take.Valid(s.Grid.Cells(), event.ExampleFrames):
		return errors.New("a damaged example")
	case s.Version < exampleVersion:
		if err := s.upgrade(data); err != nil {
			return fmt.Errorf("a damaged example: %w", err)
		}
	}
	e.stored = &s
	return nil
}
