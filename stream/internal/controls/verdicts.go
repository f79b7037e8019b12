package controls

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
)

// A Verdict is what a person says of an event.
type Verdict string

// An event has at most one verdict.
const (
	// Normal stops its like from alerting.
	Normal Verdict = "normal"
	// Always has its like alert, however usual that becomes.
	Always Verdict = "always"
)

// A Mark is an event that has a verdict.
type Mark struct {
	EventID   string    `json:"event_id"`
	StartedAt time.Time `json:"started_at"`
	Reason    string    `json:"reason"`
	// Excuses says in a sentence what no longer alerts. It is worked out, not stored.
	Excuses string `json:"excuses,omitempty"`
}

// A Lesson is a mark with the example that the detector learns from.
type Lesson struct {
	Mark
	Example []byte `json:"example"`
}

// Lesson returns that of an event which has either verdict. It outlasts the event.
func (c *Controller) Lesson(eventID string) (Lesson, bool) {
	if state := c.state.Load(); state != nil {
		all := slices.Concat(state.overrides.Normal, state.overrides.Always)
		if at := slices.IndexFunc(all, isLessonOf(eventID)); at >= 0 {
			return all[at], true
		}
	}
	return Lesson{}, false
}

// Judge gives an event a verdict, in place of any other.
func (c *Controller) Judge(ctx context.Context, verdict Verdict, l Lesson) error {
	return c.revise(ctx, func(s *controlState) (overrides, error) {
		o := s.overrides
		if slices.ContainsFunc(*o.lessons(verdict), isLessonOf(l.EventID)) {
			return o, nil
		}
		o.drop(Normal, l.EventID)
		o.drop(Always, l.EventID)
		*o.lessons(verdict) = append(*o.lessons(verdict), l)
		return o, l.suits(verdict)
	})
}

// Undo takes a verdict back, if the event has it.
func (c *Controller) Undo(ctx context.Context, verdict Verdict, eventID string) error {
	return c.revise(ctx, func(s *controlState) (overrides, error) {
		o := s.overrides
		o.drop(verdict, eventID)
		return o, nil
	})
}

func (l Lesson) suits(verdict Verdict) error {
	var example detect.Example
	if verdict == Always && example.UnmarshalBinary(l.Example) == nil && !example.CanBeWanted() {
		return fmt.Errorf("%w: there is nothing to look out for in this event: "+
			"it was raised by arming, which always tells, or by an earlier version", ErrRefused)
	}
	return nil
}

func (o *overrides) lessons(verdict Verdict) *[]Lesson {
	if verdict == Always {
		return &o.Always
	}
	return &o.Normal
}

// drop leaves the list itself alone, since an earlier state shares it.
func (o *overrides) drop(verdict Verdict, eventID string) {
	*o.lessons(verdict) = slices.DeleteFunc(slices.Clone(*o.lessons(verdict)), isLessonOf(eventID))
}

func isLessonOf(eventID string) func(Lesson) bool {
	return func(l Lesson) bool { return l.EventID == eventID }
}

func examplesOf(lessons []Lesson) (examples []*detect.Example, _ error) {
	if len(lessons) > detect.MaxExamples {
		return nil, fmt.Errorf("no more than %d events can have the same verdict: undo one first", detect.MaxExamples)
	}
	for _, l := range lessons {
		example := new(detect.Example)
		if err := example.UnmarshalBinary(l.Example); err != nil {
			return nil, fmt.Errorf("event %s: %w", l.EventID, err)
		}
		examples = append(examples, example)
	}
	return examples, nil
}
