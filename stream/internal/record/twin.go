package record

import (
	"context"
	"time"

	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// A twin's frame is first sought from soonBefore where it should be to soonAfter. The small
// stream's frames come in batches, so it is more often before.
const soonBefore, soonAfter = 600 * time.Millisecond, 200 * time.Millisecond

// lagOf returns how far a twin seems to run behind.
func (r *Recorder) lagOf(e *packets.Excerpt) time.Duration {
	return min(max(e.Twin.Lag+time.Duration(r.twinOffset.Load()), -packets.Reach), packets.Reach)
}

// picture returns the work of making a JPEG of an event's best frame, with its boxes and its crop if marked.
func (r *Recorder) picture(e *event, marked bool) func(context.Context) (whole, crop []byte, _ error) {
	shot, frame, things := e.best, e.bestFrame, e.best.Boxes
	if !marked {
		shot.Boxes = nil
	}
	withCrop, isTwin := marked && r.options.Evidence == FullEvidence, frame != nil && frame.Twin != nil
	if isTwin {
		frame = frame.Clone()
	}
	return func(ctx context.Context) (whole, crop []byte, _ error) {
		if !isTwin {
			return r.options.Encoder.Snapshot(ctx, shot, frame, withCrop)
		}
		if found, ok := r.seek(ctx, render.Search{Shot: shot, Things: things, WithCrop: withCrop}, frame); ok {
			return found.File, found.Crop, nil
		}
		return r.options.Encoder.Snapshot(ctx, shot, nil, withCrop) // a small picture of the thing beats a large one without
	}
}

// seek looks for a shot's things in a twin: where they should be, and failing that throughout its reach.
func (r *Recorder) seek(ctx context.Context, s render.Search, twin *packets.Excerpt) (render.Found, bool) {
	lag := r.lagOf(twin)
	twin.Await(ctx, lag+soonAfter)
	found, err := s.In(ctx, twin.Between(lag-soonBefore, lag+soonAfter))
	if err == nil {
		return found, true
	}
	twin.Await(ctx, packets.Reach)
	found, err = s.In(ctx, twin.Between(-packets.Reach, packets.Reach))
	if err != nil {
		r.options.Reporter.Warn("an event's picture is small, since the evidence source has none of it", "error", err)
		return found, false
	}
	r.twinOffset.Store(int64(found.At - packets.Reach - twin.Twin.Lag))
	return found, true
}

// catchUp gathers the packets that follow the best frame in a twin, before its ring drops them.
func (e *event) catchUp() {
	if e.bestFrame != nil && e.bestFrame.Twin != nil {
		e.bestFrame.CatchUp(packets.Reach)
	}
}
