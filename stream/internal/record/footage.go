package record

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

const (
	// A copied clip runs from the key frame at least copiedLead before its event is announced
	// to copiedTail after its last flagged frame, within copiedLength and copiedBytes.
	copiedLead   = 4 * time.Second
	copiedTail   = 2 * time.Second
	copiedLength = time.Minute
	copiedBytes  = 32 << 20

	// An encoded clip runs from encodedLead before its event is announced, for at most encodedLength.
	encodedLead   = 2500 * time.Millisecond
	encodedLength = 8 * time.Second
	// maxEncoded bounds a camera's clips that are being gathered, or wait their turn to be encoded. Each
	// holds 28 MB of pictures, which those of one time share.
	maxEncoded = 16
)

var errTooManyClips = errors.New("too many are being encoded")

// footage is what a clip will be made of.
type footage interface {
	// add takes the next frame, which shows the event if flagged. It returns false once there is enough.
	add(f *capture.Frame, shot render.Shot, flagged bool) bool
	makeClip(context.Context, Encoder) ([]byte, error)
}

// copied footage is the source's own packets.
type copied struct {
	*packets.Excerpt
	// lagOf says how far a twin runs behind.
	lagOf func(*packets.Excerpt) time.Duration
}

func (c copied) add(f *capture.Frame, _ render.Shot, flagged bool) bool {
	length, ok := c.Extend(f.Packet, flagged)
	return ok && length < copiedLength-time.Second && c.Bytes < copiedBytes-(2<<20) // the next frames must fit too
}

func (c copied) makeClip(ctx context.Context, e Encoder) ([]byte, error) {
	tail := copiedTail
	if c.Twin != nil { // by the end of the wait, the snapshot has shown its lag
		room := copiedLength - time.Second - c.Length()
		c.Await(ctx, min(packets.Reach+copiedTail, room))
		tail += max(0, c.lagOf(c.Excerpt))
	}
	c.Trim(tail)
	return e.Copy(ctx, c.Excerpt)
}

// encoded footage is pictures.
type encoded struct{ shots []render.Shot }

func (e *encoded) add(_ *capture.Frame, shot render.Shot, _ bool) bool {
	// A camera that slows down would fill the rest of the clip with one picture.
	if shot.Picture == nil || (len(e.shots) > 0 && shot.Time-e.shots[len(e.shots)-1].Time > encodedLength) {
		return false
	}
	e.shots = append(e.shots, shot)
	return shot.Time-e.shots[0].Time < encodedLength
}

func (e *encoded) makeClip(ctx context.Context, encoder Encoder) ([]byte, error) {
	return encoder.Encode(ctx, e.shots)
}

// startFootage returns the footage that leads up to a frame, or nil if its event gets no clip.
func (r *Recorder) startFootage(f *capture.Frame, slow bool) footage {
	if r.options.Evidence != FullEvidence {
		return nil
	}
	var err error
	switch excerpt := f.Packet.Excerpt(copiedLead); {
	case f.Packet.Copyable() && excerpt != nil && (!slow || f.Picture == nil):
		return copied{excerpt, r.lagOf}
	case f.Picture == nil:
		err = errors.New("the camera's last key frame is too far back")
	case r.encoding.Load() >= maxEncoded:
		err = errTooManyClips
	case slow:
		r.encoding.Add(1)
		return &lapse{stills: slices.Clone(r.recent[max(0, len(r.recent)-lapseLead):]), start: f.Time}
	default:
		r.encoding.Add(1)
		isOld := func(s render.Shot) bool { return f.Time-s.Time > encodedLength } // as a slow camera's are
		return &encoded{slices.DeleteFunc(slices.Clone(r.recent), isOld)}
	}
	r.reportLost("clip", err)
	return nil
}

// finishFootage starts to make the event's clip, if it is still gathering footage.
func (r *Recorder) finishFootage(e *event) {
	gathered := e.footage
	if gathered == nil {
		return
	}
	e.footage = nil
	e.clip = r.start("clip", clipTimeout*time.Duration(max(1, r.encoding.Load())),
		func(ctx context.Context) (alert.Attachments, error) {
			if _, ok := gathered.(copied); !ok {
				defer r.encoding.Add(-1)
			}
			clip, err := gathered.makeClip(ctx, r.options.Encoder)
			return alert.Attachments{Clip: clip}, err
		})
}
