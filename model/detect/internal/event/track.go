package event

import (
	"cmp"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// trailFor is about how long a track keeps its claim on where it has been.
const trailFor = time.Second

// A track is an event, or what may become one while its Serial is zero.
type track struct {
	Event
	likeness
	sway sway
	live bool
	// muted says that it would have started, but for being an anchored thing again, or an echo.
	muted bool
	// scattered counts the frames in which it was a crowd.
	scattered int
	// carried is how much of the event each cause accounts for, and fastest the score
	// that gave its speed.
	carried []share
	fastest float32
	// extent encloses the latest flagged blocks. The event's boxes are of those that named it.
	extent []image.Rectangle
	// trail encloses the blocks since trailBegan, and those of the trailFor before.
	trail      [2]image.Rectangle
	trailBegan time.Duration
	// An update is due at nextUpdate, or once its cause has more precedence than was said.
	nextUpdate time.Duration
	said       int
	// votes has its sightings, up to that with the serial named.
	votes Votes
	named int
	// movement holds the observations near it, from its start.
	movement flow.Segment
}

type share struct {
	cause  *Cause
	weight float32
}

func (t *track) confirmed() bool { return t.Serial != 0 || t.muted }

// near reports whether a box is within so many cells of the latest blocks.
func (t *track) near(box image.Rectangle, cells int) bool {
	return slices.ContainsFunc(t.extent, widened(box, cells).Overlaps)
}

// reaches reports whether a box may be more of the same thing. One that moves may have gone
// on while it was not flagged.
func (t *track) reaches(box image.Rectangle, now time.Duration) bool {
	g := t.Cause.Group
	switch {
	case t.Cause.Everywhere:
		return true
	case g.Drift == 0:
		return t.near(box, g.Reach)
	}
	cells := g.Reach + int(float64(g.Drift)*min(now-t.LastTime, t.Cause.Patience).Seconds())
	if t.Cause.Intrusion { // someone near casts a long shadow
		cells += t.trail[0].Union(t.trail[1]).Dy() / core.BlockSide / 2
	}
	return slices.ContainsFunc(t.trail[:], widened(box, cells).Overlaps)
}

// predates reports whether the track began too early to be of the thing in a patch. So what
// comes or goes is said, even where something else has long been amiss.
func (t *track) predates(p Patch, now time.Duration) bool {
	return p.Stay > 0 && p.Cause != t.Cause && t.FirstTime < now-2*p.Stay-t.Cause.Patience
}

// carry counts towards a cause. The event is named for the one of most precedence that has
// scored the most, which one odd frame cannot change.
func (t *track) carry(cause *Cause, weight float32) {
	at := slices.IndexFunc(t.carried, func(s share) bool { return s.cause == cause })
	if at < 0 {
		at, t.carried = len(t.carried), append(t.carried, share{cause: cause})
	}
	t.carried[at].weight += weight
	t.Cause = slices.MaxFunc(t.carried, func(a, b share) int {
		return cmp.Or(cmp.Compare(a.cause.Precedence, b.cause.Precedence), cmp.Compare(a.weight, b.weight))
	}).cause
}

// names reports whether a patch is of what the event is named for, or as telling.
func (t *track) names(p Patch) bool {
	return t.Cause.Everywhere || p.Cause.Precedence >= t.Cause.Precedence
}

// extend adds one of a frame's patches.
func (t *track) extend(p Patch, frame int, now time.Duration) {
	t.LastFrame, t.LastTime = frame, now
	t.Zones |= p.Zones
	t.Cues |= p.Cues
	t.Wanted = t.Wanted || p.Wanted
	t.Score = max(t.Score, p.Score)
	t.UnseenFor = max(t.UnseenFor, p.UnseenFor)
	t.Dwell = max(t.Dwell, p.Stay)
	t.add(likeness{area: p.Box, size: p.Blocks, sums: p.Sums})
	t.Area, t.Blocks = t.area, t.size
	if p.Fast > 0 && p.Score > t.fastest {
		t.fastest = p.Score
		t.SpeedRatio = float32(math.Exp(float64(p.LogSpeedRatios) / float64(p.Fast)))
	}
	t.extent = withBox(t.extent, p.Box)
	if t.names(p) {
		t.Boxes = withBox(t.Boxes, p.Box)
	}
	if now-t.trailBegan > trailFor {
		t.trail, t.trailBegan = [2]image.Rectangle{1: t.trail[0]}, now
	}
	t.trail[0] = t.trail[0].Union(p.Box)
}

// withBox adds a box to some. It joins one that it touches, or the last if there is no room.
func withBox(boxes []image.Rectangle, box image.Rectangle) []image.Rectangle {
	at := slices.IndexFunc(boxes, box.Inset(-1).Overlaps)
	switch {
	case at < 0 && len(boxes) < maxBoxes:
		return append(boxes, box)
	case at < 0:
		at = maxBoxes - 1
	}
	boxes[at] = boxes[at].Union(box)
	return boxes
}
