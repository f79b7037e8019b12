// Package event groups flagged blocks, over space and time, into events.
package event

import (
	"image"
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

	// Flagged blocks join an event that is within eventReach cells, or that is
	// younger than commonCause: a crowd that scatters is one event.
	eventReach  = 8
	commonCause = 2 * time.Second
)

// A Tracker follows the events of one stream. One starts once blocks have been
// flagged for [cue.ConfirmAfter], with no gap of that length.
type Tracker struct {
	grid    core.Grid
	tracks  [MaxOpen]track
	serial  int
	patches []Patch
	owners  []*track
	changes []Change

	precedents [MaxOpen]precedent
	muted      int
	// reached and pending are the workspace of flood.
	reached []bool
	pending []int
}

// NewTracker returns a tracker with no events.
func NewTracker(grid core.Grid) *Tracker {
	e := &Tracker{
		grid: grid, changes: make([]Change, 0, 2*MaxOpen),
		reached: make([]bool, grid.Cells()), pending: make([]int, 0, grid.Cells()),
	}
	for i := range e.tracks {
		e.tracks[i].Boxes = make([]image.Rectangle, 0, maxBoxes)
		e.tracks[i].movement = flow.Segment{
			Observations: make([]flow.Observation, 0, flow.MaxObservations), Frames: make([]flow.FrameHeader, 0, ExampleFrames),
		}
	}
	return e
}

// Begin starts a frame.
func (e *Tracker) Begin() {
	e.patches, e.changes = e.patches[:0], e.changes[:0]
	e.muted = 0
}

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

// Gather gives each of the frame's patches to a track.
func (e *Tracker) Gather(frame int, now time.Duration, f *cue.Frame) {
	// A track's boxes are replaced only once every patch has been compared with them.
	e.owners = e.owners[:0]
	for _, p := range e.patches {
		e.owners = append(e.owners, e.trackFor(p, frame, now))
	}
	for _, t := range e.owners {
		t.Boxes = t.Boxes[:0]
	}
	for i, p := range e.patches {
		e.owners[i].extend(p, frame, now)
	}
	for i := range e.tracks {
		t := &e.tracks[i]
		var own Sums
		for k, p := range e.patches {
			if e.owners[k] == t {
				own.add(p.Sums)
			}
		}
		if own.Blocks == 0 {
			continue
		}
		t.sway.add(own)
		if t.scattered < crowdFrames && e.scattering(t, f) {
			t.scattered++
		}
		e.announce(t, now)
	}
}

// trackFor prefers the oldest track that a patch may belong to, so that one passage
// which is flagged in parts stays one event.
func (e *Tracker) trackFor(p Patch, frame int, now time.Duration) *track {
	var oldest, young, free *track
	for i := range e.tracks {
		switch t := &e.tracks[i]; {
		case !t.live:
			free = t
		case groupOf(t.Cause) != groupOf(p.Cause):
		case t.reaches(p.Box, now), t.widespread && ofWholeView(p.Cause), t.Cause == cue.Armed:
			if oldest == nil || t.FirstTime < oldest.FirstTime {
				oldest = t
			}
		case now-t.FirstTime < commonCause || t.Cause == cue.CrowdScatter:
			young = t
		}
	}
	switch {
	case oldest != nil:
		return oldest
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
	p := e.precedentOf(t)
	t.muted = t.Serial == 0 && p != nil && p.anchored && t.Cause != cue.Armed
	if t.muted {
		return
	}
	t.Repeat = p.nextRepeat()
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
		if quiet := now - t.LastTime; quiet < 0 || quiet >= t.patience || (!t.confirmed() && quiet >= cue.ConfirmAfter) {
			e.end(t)
		}
	}
}

// EndAll ends every event, and forgets them all: the next frame may have any time.
func (e *Tracker) EndAll() {
	for i := range e.tracks {
		e.end(&e.tracks[i])
	}
	clear(e.precedents[:])
}

func (e *Tracker) end(t *track) {
	if !t.live {
		return
	}
	t.live = false
	if t.muted {
		e.muted++
	} else if t.Serial != 0 {
		t.Repeat = e.precedentOf(t).nextRepeat()
		e.changes = append(e.changes, Change{Ended, t.Event})
	}
	if t.confirmed() {
		e.remember(t)
	}
}

// IsIntruded reports whether something has moved where the camera is armed, and its event is open.
func (e *Tracker) IsIntruded() bool {
	for i := range e.tracks {
		if t := &e.tracks[i]; t.live && t.Cause == cue.Armed {
			return true
		}
	}
	return false
}

// Muted counts the repeats of anchored things that have ended since [Tracker.Begin].
func (e *Tracker) Muted() int { return e.muted }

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
