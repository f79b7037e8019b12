package scenes

import (
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
)

// An Outcome says how a trial went.
type Outcome string

// The outcomes, from the worst to the best.
const (
	Missed Outcome = "missed"
	// Late has the right kind and box, after the time allowed.
	Late      Outcome = "late"
	WrongKind Outcome = "wrong kind"
	// WrongBox has the right kind, and a box that is too large.
	WrongBox Outcome = "wrong box"
	Caught   Outcome = "caught"
)

var outcomes = []Outcome{Missed, Late, WrongKind, WrongBox, Caught}

// A Trial is the arrival or the removal of a painted thing.
type Trial struct {
	IsRemoval bool
	At        time.Time
	Outcome   Outcome
	// Said counts the events about the thing, up to its next change.
	Said int
	// Events are those that touched it in the time allowed, or were about it later.
	Events []Event

	thing thing
	// frame is the first that shows the change, deadline the last in time, and end the last that is of it.
	frame, deadline, end int
}

// ByDay reports whether the trial is one by day, and not by night.
func (t Trial) ByDay() bool { return t.At.Hour() >= 7 && t.At.Hour() < 18 }

// WasAlwaysThere reports whether the thing was there from the first frame.
func (t Trial) WasAlwaysThere() bool { return t.thing.from.IsZero() }

func (t Trial) String() string {
	change := "arrival"
	if t.IsRemoval && t.WasAlwaysThere() {
		change = "removal (there from the start)"
	} else if t.IsRemoval {
		change = "removal"
	}
	at := t.At.Format(time.DateTime)
	return fmt.Sprintf("%s, said %d times: %s  frame %d  %s of a %v", t.Outcome, t.Said, at, t.frame, change, t.thing)
}

// judge fills in how the trial went.
func (t *Trial) judge(events []Event) {
	t.Outcome = Missed
	for _, e := range events {
		if e.messages[0].frame < t.frame || e.messages[0].frame > t.end {
			continue // it was announced for something else
		}
		best := Missed
		for _, m := range e.messages {
			best = better(best, t.outcomeOf(m))
		}
		isAbout := slices.ContainsFunc(e.messages, t.isAboutThing)
		if isAbout {
			t.Said++
		}
		if isAbout || best != Missed {
			t.Events = append(t.Events, e)
		}
		t.Outcome = better(t.Outcome, best)
	}
}

func better(a, b Outcome) Outcome {
	return outcomes[max(slices.Index(outcomes, a), slices.Index(outcomes, b))]
}

func (t *Trial) outcomeOf(m message) Outcome {
	wanted := detect.StaysTooLong
	if t.IsRemoval {
		wanted = detect.Gone
	}
	touches, fits := t.compare(m.boxes)
	switch {
	case !touches || m.frame > t.end:
		return Missed
	case m.frame > t.deadline && m.cause == wanted && fits:
		return Late
	case m.frame > t.deadline:
		return Missed
	case m.cause != wanted:
		return WrongKind
	case !fits:
		return WrongBox
	}
	return Caught
}

// isAboutThing leaves out the kinds that someone who walks past it would raise.
func (t *Trial) isAboutThing(m message) bool {
	_, fits := t.compare(m.boxes)
	isLasting := m.cause == detect.StaysTooLong || m.cause == detect.Gone || m.cause == detect.UnusualScene
	return fits && isLasting && m.frame <= t.end
}

// compare reports whether any of some boxes touch the thing, and whether those that do are near its size.
func (t *Trial) compare(boxes []image.Rectangle) (touches, fits bool) {
	const mostAreas, side = 4, core.BlockSide
	own := t.thing.box
	var said image.Rectangle
	for _, box := range boxes {
		if box.Overlaps(own) {
			said = said.Union(box)
		}
	}
	// The blocks that a small thing touches may be over four times its area.
	blocks := image.Rectangle{Min: own.Min.Div(side), Max: own.Max.Add(image.Pt(side-1, side-1)).Div(side)}
	area := func(r image.Rectangle) int { return r.Dx() * r.Dy() }
	touches = !said.Empty()
	return touches, touches && area(said) <= max(mostAreas*area(own), side*side*area(blocks))
}

// Trials are those of one scene.
type Trials []Trial

// Where returns those that pass a test.
func (ts Trials) Where(passes func(Trial) bool) Trials {
	return slices.DeleteFunc(slices.Clone(ts), func(t Trial) bool { return !passes(t) })
}

// Count returns how many had an outcome.
func (ts Trials) Count(o Outcome) int { return count(ts, func(t Trial) bool { return t.Outcome == o }) }

// Repeated returns how many were said more than once.
func (ts Trials) Repeated() int { return count(ts, func(t Trial) bool { return t.Said > 1 }) }
