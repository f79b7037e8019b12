// Package event groups flagged blocks, over space and time, into events.
package event

import (
	"image"
	"math"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
)

const (
	// MaxOpen bounds the events that are open at once.
	MaxOpen = 8
	// ExampleFrames is how much of an event's movement is kept.
	ExampleFrames = 100
	maxBoxes      = 8

	// Updates come each time an event's age has doubled, within these bounds.
	soonestUpdate, latestUpdate = time.Second, time.Minute

	// Flagged blocks join an event that is within eventReach pixels, or that is
	// younger than commonCause: a crowd that scatters is one event.
	eventReach  = 8 * core.BlockSide
	commonCause = 2 * time.Second

	// A crowd is crowdPatches or more, with crowdShare of the moving blocks.
	crowdPatches, crowdShare = 4, 0.2
)

// A track is an event, or what may become one while its Serial is zero.
type track struct {
	Event
	live, scattered bool
	// widespread says that it has had a cause which is of the whole view, not of one thing.
	widespread bool
	// patience is how long it waits for more flagged blocks.
	patience   time.Duration
	nextUpdate time.Duration
	// movement holds the observations near it, from its start.
	movement flow.Segment
}

func (t *track) near(box image.Rectangle, reach int) bool {
	for _, own := range t.Boxes {
		if own.Inset(-reach).Overlaps(box) {
			return true
		}
	}
	return false
}

// A Tracker follows the events of one stream. One starts once blocks have been
// flagged for [cue.ConfirmAfter], with no gap of that length.
type Tracker struct {
	grid    core.Grid
	tracks  [MaxOpen]track
	serial  int
	patches []Patch
	owners  []*track
	changes []Change
}

// NewTracker returns a tracker with no events.
func NewTracker(grid core.Grid) *Tracker {
	e := &Tracker{grid: grid, changes: make([]Change, 0, 2*MaxOpen)}
	for i := range e.tracks {
		e.tracks[i].Boxes = make([]image.Rectangle, 0, maxBoxes)
		e.tracks[i].movement = flow.Segment{
			Observations: make([]flow.Observation, 0, flow.MaxObservations), Frames: make([]flow.FrameHeader, 0, ExampleFrames),
		}
	}
	return e
}

// Begin starts a frame.
func (e *Tracker) Begin() { e.patches, e.changes = e.patches[:0], e.changes[:0] }

// Flag adds a block to the frame's patches.
func (e *Tracker) Flag(grown Patch) {
	apart := e.patches[:0]
	for _, p := range e.patches {
		if p.Box.Inset(-1).Overlaps(grown.Box) && groupOf(p.Cause) == groupOf(grown.Cause) {
			grown.merge(p)
		} else {
			apart = append(apart, p)
		}
	}
	e.patches = apart
	e.patches = append(e.patches, grown)
}

// Gather gives each of the frame's patches to a track. So many blocks moved in it.
func (e *Tracker) Gather(frame int, now time.Duration, moving int) {
	// A track's boxes are replaced only once every patch has been compared with them.
	e.owners = e.owners[:0]
	for _, p := range e.patches {
		e.owners = append(e.owners, e.trackFor(p, frame, now))
	}
	for _, t := range e.owners {
		t.Boxes = t.Boxes[:0]
	}
	for i, p := range e.patches {
		t := e.owners[i]
		t.LastFrame, t.LastTime = frame, now
		t.Zones |= p.Zones
		t.UnseenFor = max(t.UnseenFor, p.UnseenFor)
		t.patience = max(t.patience, endAfter(p.Cause))
		t.widespread = t.widespread || ofWholeView(p.Cause)
		if p.Cause == cue.StaysTooLong {
			t.Dwell = max(t.Dwell, p.Dwell)
		}
		if p.Score > t.Score {
			t.Score, t.Cause = p.Score, p.Cause
			t.SpeedRatio = float32(math.Exp(float64(p.LogSpeedRatios) / float64(p.Blocks)))
		}
		if len(t.Boxes) < maxBoxes {
			t.Boxes = append(t.Boxes, p.Box)
		} else {
			t.Boxes[maxBoxes-1] = t.Boxes[maxBoxes-1].Union(p.Box)
		}
	}
	for _, t := range e.owners {
		t.scattered = t.scattered || e.scattering(t, moving)
		if t.scattered {
			t.Cause = cue.CrowdScatter
		}
		e.announce(t, now)
	}
}

// scattering reports whether a track is of many separate things that are too fast,
// and of much of what moves.
func (e *Tracker) scattering(t *track, moving int) bool {
	var patches, blocks int
	for i, p := range e.patches {
		if e.owners[i] == t && p.Cause == cue.TooFast {
			patches++
			blocks += p.Blocks
		}
	}
	return patches >= crowdPatches && float64(blocks) >= crowdShare*float64(moving)
}

func (e *Tracker) trackFor(p Patch, frame int, now time.Duration) *track {
	var young, free *track
	for i := range e.tracks {
		switch t := &e.tracks[i]; {
		case !t.live:
			free = t
		case groupOf(t.Cause) != groupOf(p.Cause):
		case t.near(p.Box, eventReach), t.widespread && ofWholeView(p.Cause):
			return t
		case now-t.FirstTime < commonCause || t.scattered:
			young = t
		}
	}
	switch {
	case young != nil:
		return young
	case free == nil:
		return &e.tracks[0]
	}
	free.movement.Reset()
	*free = track{
		Event: Event{FirstFrame: frame, FirstTime: now, Cause: p.Cause, Boxes: free.Boxes[:0]}, live: true, movement: free.movement,
	}
	return free
}

func (e *Tracker) announce(t *track, now time.Duration) {
	age := now - t.FirstTime
	if age < cue.ConfirmAfter || now < t.nextUpdate {
		return
	}
	phase := Updated
	if t.Serial == 0 {
		e.serial++
		t.Serial, phase = e.serial, Started
	}
	t.nextUpdate = now + min(max(age, soonestUpdate), latestUpdate)
	e.changes = append(e.changes, Change{phase, t.Event})
}

// Expire ends the tracks that have gone quiet.
func (e *Tracker) Expire(now time.Duration) {
	for i := range e.tracks {
		t := &e.tracks[i]
		if quiet := now - t.LastTime; quiet < 0 || quiet >= t.patience || (t.Serial == 0 && quiet >= cue.ConfirmAfter) {
			e.end(t)
		}
	}
}

// EndAll ends every event.
func (e *Tracker) EndAll() {
	for i := range e.tracks {
		e.end(&e.tracks[i])
	}
}

func (e *Tracker) end(t *track) {
	if t.live && t.Serial != 0 {
		e.changes = append(e.changes, Change{Ended, t.Event})
	}
	t.live = false
}

// Changes lists the events that have started, been updated or ended since [Tracker.Begin].
func (e *Tracker) Changes() []Change { return e.changes }

// AppendOpen appends the events that have started and not ended.
func (e *Tracker) AppendOpen(open []Event) []Event {
	for i := range e.tracks {
		if t := &e.tracks[i]; t.live && t.Serial != 0 {
			open = append(open, t.Event)
		}
	}
	return open
}

// Rezone renumbers the zones that the events have touched.
func (e *Tracker) Rezone(renumber func(zones uint64) uint64) {
	for i := range e.tracks {
		e.tracks[i].Zones = renumber(e.tracks[i].Zones)
	}
}
