package detect

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
)

const (
	maxEvents = 8
	maxBoxes  = 8

	// An event starts once blocks have been flagged for confirmAfter, with no gap
	// of that length, and ends once none has been for endAfter.
	confirmAfter = 300 * time.Millisecond
	endAfter     = 3 * time.Second
	// Updates come each time an event's age has doubled, within these bounds.
	soonestUpdate, latestUpdate = time.Second, time.Minute

	// Flagged blocks join an event that is within eventReach pixels, or that is
	// younger than commonCause: a crowd that scatters is one event.
	eventReach  = 8 * core.BlockSide
	commonCause = 2 * time.Second

	// A crowd is crowdPatches or more, with crowdShare of the moving blocks.
	crowdPatches, crowdShare = 4, 0.2

	// An event is learned from only at its start, so however long it lasts it
	// counts once, while what keeps happening becomes usual. One that outlasts
	// permanentAfter is taken for a change to the scene.
	learnedFor     = 500 * time.Millisecond
	permanentAfter = time.Hour
)

// A patch is a group of flagged blocks that lie close together.
type patch struct {
	box    image.Rectangle
	blocks int
	score  float32
	cause  Cause   // of the highest score
	excess float32 // the sum of the blocks' logSpeed above the usual
	zones  ZoneSet
	dwell  time.Duration
}

func (p *patch) merge(q patch) {
	if q.score > p.score {
		p.score, p.cause = q.score, q.cause
	}
	p.dwell = max(p.dwell, q.dwell)
	p.box, p.blocks, p.excess, p.zones = p.box.Union(q.box), p.blocks+q.blocks, p.excess+q.excess, p.zones|q.zones
}

// A track is an event, or what may become one while its Serial is zero.
type track struct {
	Event
	live, scattered bool
	nextUpdate      time.Duration
	// movement holds the observations near it, from its start.
	movement take
}

func (t *track) near(box image.Rectangle, reach int) bool {
	for _, own := range t.Boxes {
		if own.Inset(-reach).Overlaps(box) {
			return true
		}
	}
	return false
}

// events turns flagged blocks into events.
type events struct {
	grid    core.Grid
	tracks  [maxEvents]track
	serial  int
	patches []patch
	owners  []*track
	changes []Change
}

func newEvents(grid core.Grid) *events {
	e := &events{grid: grid, changes: make([]Change, 0, 2*maxEvents)}
	for i := range e.tracks {
		e.tracks[i].Boxes = make([]image.Rectangle, 0, maxBoxes)
		e.tracks[i].movement = take{Observations: make([]observation, 0, takeObservations), Frames: make([]takeFrame, 0, exampleFrames)}
	}
	return e
}

func (e *events) begin() { e.patches, e.changes = e.patches[:0], e.changes[:0] }

// flag adds a block to the frame's patches.
func (e *events) flag(grown patch) {
	apart := e.patches[:0]
	for _, p := range e.patches {
		if p.box.Inset(-1).Overlaps(grown.box) && sameSort(p.cause, grown.cause) {
			grown.merge(p)
		} else {
			apart = append(apart, p)
		}
	}
	e.patches = apart
	e.patches = append(e.patches, grown)
}

// gather gives each of the frame's patches to a track. So many blocks moved in it.
func (e *events) gather(frame int, now time.Duration, moving int) {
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
		t.LastFrame, t.LastTime, t.Zones = frame, now, t.Zones|p.zones
		if p.cause == StaysTooLong {
			t.Dwell = max(t.Dwell, p.dwell)
		}
		if p.score > t.Score {
			t.Score, t.Cause, t.SpeedRatio = p.score, p.cause, float32(math.Exp(float64(p.excess)/float64(p.blocks)))
		}
		if len(t.Boxes) < maxBoxes {
			t.Boxes = append(t.Boxes, p.box)
		} else {
			t.Boxes[maxBoxes-1] = t.Boxes[maxBoxes-1].Union(p.box)
		}
	}
	for _, t := range e.owners {
		if t.scattered = t.scattered || e.scattering(t, moving); t.scattered {
			t.Cause = CrowdScatter
		}
		e.announce(t, now)
	}
}

// scattering reports whether a track is of many separate things that are too fast,
// and of much of what moves.
func (e *events) scattering(t *track, moving int) bool {
	var patches, blocks int
	for i, p := range e.patches {
		if e.owners[i] == t && p.cause == TooFast {
			patches, blocks = patches+1, blocks+p.blocks
		}
	}
	return patches >= crowdPatches && float64(blocks) >= crowdShare*float64(moving)
}

// sameSort keeps a thing that stays apart from those that pass it, or its long
// event would swallow theirs.
func sameSort(a, b Cause) bool { return (a == StaysTooLong) == (b == StaysTooLong) }

func (e *events) trackFor(p patch, frame int, now time.Duration) *track {
	var young, free *track
	for i := range e.tracks {
		switch t := &e.tracks[i]; {
		case !t.live:
			free = t
		case !sameSort(t.Cause, p.cause):
		case t.near(p.box, eventReach):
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
	*free = track{
		Event: Event{FirstFrame: frame, FirstTime: now, Cause: p.cause, Boxes: free.Boxes[:0]}, live: true,
		movement: take{Observations: free.movement.Observations[:0], Frames: free.movement.Frames[:0]},
	}
	return free
}

func (e *events) announce(t *track, now time.Duration) {
	age, phase := now-t.FirstTime, Updated
	if age < confirmAfter || now < t.nextUpdate {
		return
	}
	if t.Serial == 0 {
		e.serial++
		t.Serial, phase = e.serial, Started
	}
	t.nextUpdate = now + min(max(age, soonestUpdate), latestUpdate)
	e.changes = append(e.changes, Change{phase, t.Event})
}

// expire ends the tracks that have gone quiet.
func (e *events) expire(now time.Duration) {
	for i := range e.tracks {
		t := &e.tracks[i]
		if quiet := now - t.LastTime; quiet < 0 || quiet >= endAfter || (t.Serial == 0 && quiet >= confirmAfter) {
			e.end(t)
		}
	}
}

func (e *events) endAll() {
	for i := range e.tracks {
		e.end(&e.tracks[i])
	}
}

func (e *events) end(t *track) {
	if t.live && t.Serial != 0 {
		e.changes = append(e.changes, Change{Ended, t.Event})
	}
	t.live = false
}

func (e *events) appendOpen(open []Event) []Event {
	for i := range e.tracks {
		if t := &e.tracks[i]; t.live && t.Serial != 0 {
			open = append(open, t.Event)
		}
	}
	return open
}

// record adds a frame to the movement of each track that has room for it.
func (e *events) record(frame []observation, elapsed time.Duration) {
	for i := range e.tracks {
		t := &e.tracks[i]
		m, before := &t.movement, len(t.movement.Observations)
		if !t.live || len(m.Frames) == exampleFrames {
			continue
		}
		for _, o := range frame {
			if len(m.Observations) < takeObservations && t.near(e.grid.Bounds(int(o.Cell)), 2*core.BlockSide) {
				m.Observations = append(m.Observations, o)
			}
		}
		m.Frames = append(m.Frames, takeFrame{len(m.Observations) - before, elapsed})
	}
}

// rezone renumbers the zones that the tracks have touched.
func (e *events) rezone(from, to []Zone) {
	for i := range e.tracks {
		var zones ZoneSet
		for j, zone := range to {
			if was := slices.IndexFunc(from, func(z Zone) bool { return z.Name == zone.Name }); was >= 0 && e.tracks[i].Zones.Has(was) {
				zones |= 1 << j
			}
		}
		e.tracks[i].Zones = zones
	}
}

// withhold removes the observations that may not be learned from.
func (e *events) withhold(usual []observation, now time.Duration) []observation {
	for i := range e.tracks {
		t := &e.tracks[i]
		if age := now - t.FirstTime; !t.live || age < learnedFor || age > permanentAfter {
			continue
		}
		kept := usual[:0]
		for _, o := range usual {
			if !t.near(e.grid.Bounds(int(o.Cell)), eventReach/2) {
				kept = append(kept, o)
			}
		}
		usual = kept
	}
	return usual
}
