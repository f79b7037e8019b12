package event

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/flow"
)

// trailFor is about how long a track keeps its claim on where it has been.
const trailFor = time.Second

// A track is an event, or what may become one while its Serial is zero.
type track struct {
	Event
	likeness
	sway sway
	live bool
	// muted says that it would have started, but for being an anchored thing again.
	muted bool
	// widespread says that it has had a cause which is of the whole view, not of one thing.
	widespread bool
	// scattered counts the frames in which it was a crowd.
	scattered int
	// carried is how much of the event each cause accounts for, and fastest the score
	// that gave its speed.
	carried [cue.Causes]float32
	fastest float32
	// trail encloses the boxes since trailBegan, and those of the trailFor before.
	trail      [2]image.Rectangle
	trailBegan time.Duration
	// patience is how long it waits for more flagged blocks.
	patience   time.Duration
	nextUpdate time.Duration
	// movement holds the observations near it, from its start.
	movement flow.Segment
}

func (t *track) confirmed() bool { return t.Serial != 0 || t.muted }

// near reports whether a box is within so many cells of the latest ones.
func (t *track) near(box image.Rectangle, cells int) bool {
	return slices.ContainsFunc(t.Boxes, widened(box, cells).Overlaps)
}

// reaches reports whether a box may be more of the same thing. That may have gone on
// while it was not flagged.
func (t *track) reaches(box image.Rectangle, now time.Duration) bool {
	const cellsPerSecond = 8
	cells := eventReach + int(cellsPerSecond*min(now-t.LastTime, endAfter(cue.TooFast)).Seconds())
	return slices.ContainsFunc(t.trail[:], widened(box, cells).Overlaps)
}

// extend adds one of a frame's patches.
func (t *track) extend(p Patch, frame int, now time.Duration) {
	t.LastFrame, t.LastTime = frame, now
	t.Zones |= p.Zones
	t.Cues |= p.Cues
	t.Score = max(t.Score, p.Score)
	t.UnseenFor = max(t.UnseenFor, p.UnseenFor)
	t.patience = max(t.patience, endAfter(p.Cause))
	t.widespread = t.widespread || ofWholeView(p.Cause)
	t.add(likeness{area: p.Box, size: p.Blocks, sums: p.Sums})
	t.name(p)
	if t.Cause == cue.Armed { // an intruder who rests is still flagged, so a pause means that the visit is over
		t.patience = endAfter(cue.Armed)
	}

	if len(t.Boxes) < maxBoxes {
		t.Boxes = append(t.Boxes, p.Box)
	} else {
		t.Boxes[maxBoxes-1] = t.Boxes[maxBoxes-1].Union(p.Box)
	}
	if now-t.trailBegan > trailFor {
		t.trail, t.trailBegan = [2]image.Rectangle{1: t.trail[0]}, now
	}
	t.trail[0] = t.trail[0].Union(p.Box)
}

// name gives the event the cause that has flagged the most blocks, which one odd frame
// cannot change.
func (t *track) name(p Patch) {
	for cause, blocks := range p.ByCause {
		t.carried[cause] += float32(blocks)
	}
	t.Cause = cue.Cause(slices.Index(t.carried[:], slices.Max(t.carried[:])))
	if t.scattered >= crowdFrames {
		t.Cause = cue.CrowdScatter
	}
	if t.carried[cue.Armed] > 0 {
		t.Cause = cue.Armed
	}
	if fast := p.ByCause[cue.TooFast]; fast > 0 && p.Score > t.fastest {
		t.fastest = p.Score
		t.SpeedRatio = float32(math.Exp(float64(p.LogSpeedRatios) / float64(fast)))
	}
	if p.ByCause[cue.StaysTooLong] > 0 {
		t.Dwell = max(t.Dwell, p.Dwell)
	}
}
