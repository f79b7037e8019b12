// Package event groups flagged blocks, over space and time, into events.
package event

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
	"github.com/oddcam/oddcam/model/detect/internal/sense/patch"
)

const (
	// Groups counts those of causes. Each has room for perGroup events at once, so that none can take another's.
	Groups   = 4
	perGroup = 8
	// MaxOpen bounds them all.
	MaxOpen = perGroup * Groups
	// ExampleFrames is how much of an event's movement is kept.
	ExampleFrames = 100
	maxBoxes      = 8

	// Updates come each time an event's age has doubled, within these bounds.
	soonestUpdate, latestUpdate = time.Second, time.Minute

	// maxCauses is more than the cues have.
	maxCauses = 16
)

// A Tracker follows the events of one stream. One starts once blocks have been
// flagged for [ConfirmAfter], with no gap of that length, or in one frame of a slow camera.
type Tracker struct {
	grid    core.Grid
	tracks  [MaxOpen]track
	serial  int
	patches []Patch
	owners  []*track
	changes []Change

	precedents    [perGroup]precedent
	muted, joined int
	// bodies crosses a gap of one cell, since parts of a person can match the background.
	bodies *patch.Finder
}

// NewTracker returns a tracker with no events.
func NewTracker(grid core.Grid) *Tracker {
	e := &Tracker{
		grid: grid, changes: make([]Change, 0, 2*MaxOpen),
		bodies: patch.NewFinder(image.Pt(grid.Cols, grid.Rows), 2),
	}
	for i := range e.tracks {
		e.tracks[i].Boxes = make([]image.Rectangle, 0, maxBoxes)
		e.tracks[i].extent = make([]image.Rectangle, 0, maxBoxes)
		e.tracks[i].carried = make([]share, 0, maxCauses)
	}
	for i := range e.tracks[:perGroup] {
		e.tracks[i].movement = flow.Segment{
			Observations: make([]flow.Observation, 0, flow.MaxObservations), Frames: make([]flow.FrameHeader, 0, ExampleFrames),
		}
	}
	return e
}

// Begin starts a frame.
func (e *Tracker) Begin() {
	e.patches, e.changes = e.patches[:0], e.changes[:0]
	e.muted, e.joined = 0, 0
}

// Flag adds a block to the frame's patches.
func (e *Tracker) Flag(grown Patch) {
	apart := e.patches[:0]
	for _, p := range e.patches {
		if p.Box.Inset(-1).Overlaps(grown.Box) && p.Cause == grown.Cause {
			grown.merge(p)
		} else {
			apart = append(apart, p)
		}
	}
	e.patches = apart
	e.patches = append(e.patches, grown)
}

// Holds reports whether a patch touches an event that it may belong to, or what this frame has
// flagged of its group.
func (e *Tracker) Holds(p Patch, now time.Duration) bool {
	g := p.Cause.Group
	var touches bool
	for i := range e.tracks {
		if t := &e.tracks[i]; t.live && t.Cause.Group == g && (t.near(p.Box, g.margin()) || t.Cause.Everywhere) {
			if !t.predates(p, now) {
				return true
			}
			touches = true
		}
	}
	return !touches && slices.ContainsFunc(e.patches, func(q Patch) bool {
		return q.Cause.Group == g && q.Box.Overlaps(p.Box)
	})
}

// Gather gives each of the frame's patches to a track, and so the latest sightings. A new label is said at once.
func (e *Tracker) Gather(frame int, now time.Duration, f *sense.Frame, sightings []Sighting) {
	// A track's boxes are replaced only once every patch has been compared with them.
	e.owners = e.owners[:0]
	for _, p := range e.patches {
		e.owners = append(e.owners, e.trackFor(p, frame, now))
	}
	for i, t := range e.owners {
		t.carry(e.patches[i].Cause, e.patches[i].Weight)
	}
	for i, t := range e.owners {
		t.extent = t.extent[:0]
		if t.names(e.patches[i]) {
			t.Boxes = t.Boxes[:0]
		}
	}
	for i, t := range e.owners {
		t.extend(e.patches[i], frame, now)
	}
	for i := range e.tracks {
		t := &e.tracks[i]
		isRenamed, isFlagged := t.live && t.name(sightings) && t.Serial != 0, slices.Contains(e.owners, t)
		if isRenamed {
			t.nextUpdate = now
		}
		if isFlagged {
			e.follow(t, f)
		}
		if isFlagged || isRenamed {
			e.announce(t, now, f)
		}
	}
}

// follow notes how a track has moved as a whole in this frame.
func (e *Tracker) follow(t *track, f *sense.Frame) {
	var own Sums
	for i, p := range e.patches {
		if e.owners[i] == t {
			own.add(p.Sums)
		}
	}
	t.sway.add(own)
	if e.scattering(t, f) {
		t.scattered++
		if t.scattered == crowdFrames {
			t.carry(t.Cause.Crowd, 0)
		}
	}
}

// trackFor prefers the oldest track that a patch may belong to, so that one passage which is
// flagged in parts stays one event. Failing that, what begins together is one event too.
func (e *Tracker) trackFor(p Patch, frame int, now time.Duration) *track {
	var oldest, young, free *track
	own := e.tracks[p.Cause.Group.Index*perGroup:][:perGroup]
	for i := range own {
		switch t := &own[i]; {
		case !t.live:
			free = t
		case t.predates(p, now):
		case t.reaches(p.Box, now):
			if oldest == nil || t.FirstTime < oldest.FirstTime {
				oldest = t
			}
		case now-t.FirstTime < t.Cause.Patience*2/3:
			young = t
		}
	}
	switch {
	case oldest != nil:
		return oldest
	case young != nil:
		return young
	case free == nil:
		return e.join(own, p, now)
	}
	free.movement.Reset()
	*free = track{
		Event: Event{FirstFrame: frame, FirstTime: now, Cause: p.Cause, Boxes: free.Boxes[:0]}, live: true,
		carried: free.carried[:0], extent: free.extent[:0], movement: free.movement,
	}
	return free
}

// join gives a patch for which there is no room to the nearest of its group's tracks, whose next update is then due.
func (e *Tracker) join(tracks []track, p Patch, now time.Duration) *track {
	for cells := 0; ; cells++ {
		for i := range tracks {
			t := &tracks[i]
			if !t.near(p.Box, cells) && cells < e.grid.Cols+e.grid.Rows {
				continue
			}
			if !t.reaches(p.Box, now) {
				e.joined++
				t.nextUpdate = now
			}
			return t
		}
	}
}

func (e *Tracker) announce(t *track, now time.Duration, f *sense.Frame) {
	age := now - t.FirstTime
	if (t.Serial == 0 && age < t.Cause.confirmAfter(f)) || (now < t.nextUpdate && t.Cause.Precedence <= t.said) {
		return
	}
	p := e.precedentOf(t)
	t.muted = t.Serial == 0 && !t.Cause.Intrusion && !t.Wanted && ((p != nil && p.anchored) || e.isEcho(t))
	if t.muted {
		return
	}
	t.Repeat = p.nextRepeat()
	phase := Updated
	if t.Serial == 0 {
		e.serial++
		t.Serial, phase = e.serial, Started
	}
	t.nextUpdate, t.said = now+min(max(age, soonestUpdate), latestUpdate), t.Cause.Precedence
	e.changes = append(e.changes, Change{phase, t.Event})
}

// Expire ends the tracks that have gone quiet, given the period of a slow camera.
func (e *Tracker) Expire(now, period time.Duration) {
	for i := range e.tracks {
		t := &e.tracks[i]
		if !t.live {
			continue
		}
		patience := t.Cause.Wait(period)
		if !t.confirmed() {
			patience = ConfirmAfter
		}
		if quiet := now - t.LastTime; quiet < 0 || quiet >= patience {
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
		if t := &e.tracks[i]; t.live && t.Cause.Intrusion {
			return true
		}
	}
	return false
}

// Muted counts the repeats of anchored things that have ended since [Tracker.Begin].
func (e *Tracker) Muted() int { return e.muted }

// Joined counts the things that have had no room for an event of their own since [Tracker.Begin].
func (e *Tracker) Joined() int { return e.joined }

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
