package record

import (
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

const (
	// The latest pictures are kept close together, to show what a change has changed.
	latestPeriod, latestKept = 15 * time.Second, 6
	// Of two calm pictures the older is the usual one, since the newer may show how an event began.
	calmPeriod, calmKept = 5 * time.Minute, 2
	// changeTakes is how long before a change whoever made it is likely to be in the way.
	changeTakes = 5 * time.Second
	// longAgo is the time of a picture from before the present stream.
	longAgo = time.Duration(math.MinInt64 / 2)
)

// A view is a picture of the place. Frame, if not nil, has it at the source's size.
type view struct {
	shot  render.Shot
	frame *packets.Excerpt
}

// viewOf returns nil for a frame that has neither a picture nor packets. Of those it keeps only
// the key frame, which is from a moment earlier, and is cheap both to hold and to decode.
func viewOf(f *capture.Frame) *view {
	v := &view{shot: render.Shot{Time: f.Time, LeastPixels: detect.WorkingPixels}}
	if excerpt := f.Packet.Excerpt(0); excerpt != nil {
		v.frame = &packets.Excerpt{Format: excerpt.Format, Packets: slices.Clone(excerpt.Packets[:1])}
		return v
	}
	if f.Picture == nil {
		return nil
	}
	v.shot.Picture = f.Picture
	return v
}

// An album holds views, oldest first.
type album []*view

// offer adds a frame if it is a period after the last, and keeps only so many.
func (a *album) offer(f *capture.Frame, period time.Duration, kept int) {
	if n := len(*a); n > 0 && (f.Time-(*a)[n-1].shot.Time).Abs() < period {
		return
	}
	if v := viewOf(f); v != nil {
		*a = append(*a, v)
		*a = slices.Delete(*a, 0, max(0, len(*a)-kept))
	}
}

// past keeps pictures of how the place looked. The background would not do: it takes in
// whatever stays for a few seconds.
type past struct{ latest, calm album }

func (p *past) see(f *capture.Frame, r *detect.Result) {
	if r.State == detect.Moved {
		*p = past{}
	}
	if (r.State != detect.Watching && r.State != detect.Learning) || r.Unfamiliar {
		return
	}
	p.latest.offer(f, latestPeriod, latestKept)
	if len(r.Open) == 0 && r.Score <= 1 {
		p.calm.offer(f, calmPeriod, calmKept)
	}
}

// interrupt puts every picture before the next stream, whose times start afresh.
func (p *past) interrupt() {
	for _, v := range slices.Concat(p.calm, p.latest) {
		v.shot.Time = longAgo
	}
}

// usual returns the place at rest, some minutes ago if it has been watched so long, or nil.
func (p *past) usual() *view {
	if len(p.calm) == 0 {
		return nil
	}
	return p.calm[0]
}

// before returns the last clear picture from before a change at a time, or nil.
func (p *past) before(change time.Duration) *view {
	views := slices.Concat(p.calm, p.latest)
	for _, limit := range []time.Duration{change - changeTakes, change} {
		for _, v := range slices.Backward(views) {
			if v.shot.Time < limit {
				return v
			}
		}
	}
	return nil
}
