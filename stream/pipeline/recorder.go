package pipeline

import (
	"bytes"
	"context"
	"errors"
	"image"
	"log/slog"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// Evidence says what is attached to the messages of an event.
type Evidence int

// The amounts of evidence.
const (
	NoEvidence Evidence = iota
	Snapshots
	// FullEvidence adds a clip, and the example by which it can be marked normal.
	FullEvidence
)

const (
	// evidencePixels keeps the pictures that wait for an event to 9 MB a camera.
	evidencePixels = 640 * 360
	// A clip runs from clipLead before an event's start is announced, for at most
	// clipLength.
	clipLead, clipLength = 2500 * time.Millisecond, 8 * time.Second
	// exampleGrowsFor covers the updates in which an event's example is still growing.
	exampleGrowsFor = 25 * time.Second
	// maxClips bounds those of one camera that are being gathered or encoded.
	maxClips = 4
	// A live camera gives up a clip after clipPatience. Any does so closingPatience
	// after it is told to stop.
	clipPatience, closingPatience = 30 * time.Second, 3 * time.Second
)

// A recorder gathers the evidence of events, and passes their messages on with it.
// Only an event's end waits for its clip, and holds up no other message.
type recorder struct {
	evidence Evidence
	sink     Sink
	log      *slog.Logger
	// live is false in a replay, whose output must not depend on the machine's load.
	live bool

	recent  []capture.Shot
	records []*record
}

// A record is the evidence of one event, until its end has been sent.
type record struct {
	serial int
	// best is the frame in which its flagged blocks weigh most.
	best               capture.Shot
	weight, sentWeight float32
	// sentExample is the last one.
	sentExample []byte

	// shots is not nil while they are gathered, and clip from then until it is sent.
	shots   []capture.Shot
	clip    chan []byte
	abandon context.CancelCauseFunc
	end     *alert.Message
}

// ShotOf returns a frame's picture with its flagged blocks and its events' boxes.
func ShotOf(f *capture.Frame, r *detect.Result) capture.Shot {
	s := capture.Shot{Picture: f.Picture, Time: f.Time, Space: f.Grid.Size(), LeastPixels: detect.WorkingPixels}
	for _, b := range r.Blocks {
		if b.Flagged() {
			s.Blocks = append(s.Blocks, f.Grid.Bounds(b.Cell))
		}
	}
	for _, e := range r.Open {
		if s.Blocks != nil && f.Time-e.LastTime < 3*detect.Interval {
			s.Boxes = append(s.Boxes, e.Boxes...)
		}
	}
	return s
}

// see takes in a frame, before any message about it.
func (r *recorder) see(f *capture.Frame, result *detect.Result) {
	if r.evidence == NoEvidence {
		return
	}
	shot := ShotOf(f, result)
	shot.Blocks = nil // they would hide what people need to see
	for _, e := range result.Open {
		own := r.open(e.Serial)
		if weight := weigh(e.Boxes, f, result); weight > own.weight {
			own.best, own.weight, own.best.Boxes = shot, weight, slices.Clone(e.Boxes)
		}
	}
	if r.evidence != FullEvidence {
		return
	}
	r.recent = append(slices.DeleteFunc(r.recent, func(s capture.Shot) bool { return shot.Time-s.Time >= clipLead }), shot)
	for _, own := range r.records {
		if own.shots == nil {
			continue
		}
		if own.shots = append(own.shots, shot); shot.Time-own.shots[0].Time >= clipLength {
			r.encode(own)
		}
	}
}

func weigh(boxes []image.Rectangle, f *capture.Frame, r *detect.Result) (weight float32) {
	for _, b := range r.Blocks {
		if b.Flagged() && slices.ContainsFunc(boxes, f.Grid.Bounds(b.Cell).In) {
			weight += b.Score
		}
	}
	return weight
}

// open returns an event's record, which it starts if there is none.
func (r *recorder) open(serial int) *record {
	var clips int
	for _, own := range r.records {
		if own.serial == serial && own.end == nil {
			return own
		} else if own.shots != nil || own.clip != nil {
			clips++
		}
	}
	own := &record{serial: serial}
	if r.records = append(r.records, own); r.evidence == FullEvidence && clips < maxClips {
		own.shots = append([]capture.Shot{}, r.recent...)
	} else if r.evidence == FullEvidence {
		r.log.Warn("an event gets no clip: too many are being made")
	}
	return own
}

// send passes on the message for a change to an event.
func (r *recorder) send(m alert.Message, c detect.Change, d *detect.Detector) (err error) {
	if r.evidence == NoEvidence {
		return r.sink(m)
	}
	own, ended := r.open(c.Serial), c.Phase == detect.Ended
	// While it lasts, only what is twice as good is worth another object.
	if own.weight > 2*own.sentWeight || (ended && own.weight > own.sentWeight) {
		m.Attached.Snapshot, err = own.best.JPEG(evidencePixels)
		own.sentWeight = own.weight
	}
	if example := d.Example(c.Serial); r.evidence == FullEvidence && example != nil && err == nil {
		var data []byte
		data, err = example.MarshalBinary()
		// An event may be marked normal while it is open, so its first updates each have one.
		due := ended || c.LastTime-c.FirstTime < exampleGrowsFor
		if due && !bytes.Equal(data, own.sentExample) {
			m.Attached.Example, own.sentExample = data, data
		}
	}
	if err != nil {
		r.log.Error("no evidence", "error", err)
	}
	if !ended {
		m.Attached.Clip, _ = own.collect()
		return r.sink(m)
	}
	if own.end = &m; own.shots != nil {
		r.encode(own)
	}
	return r.release()
}

// release sends the ends that wait for nothing more.
func (r *recorder) release() (err error) {
	r.records = slices.DeleteFunc(r.records, func(own *record) (sent bool) {
		if own.end == nil {
			return false
		}
		clip, pending := own.collect()
		if !pending {
			own.end.Attached.Clip = clip
			err = errors.Join(err, r.sink(*own.end))
		}
		return !pending
	})
	return err
}

// drain waits for the clips of the events that have ended, and sends their ends.
// Once ctx has ended, it waits no longer than closingPatience.
func (r *recorder) drain(ctx context.Context) error {
	awaited := slices.DeleteFunc(slices.Clone(r.records), func(own *record) bool { return own.end == nil || own.clip == nil })
	if len(awaited) > 0 {
		stop := context.AfterFunc(ctx, func() {
			time.Sleep(closingPatience)
			for _, own := range awaited {
				own.abandon(errStopped)
			}
		})
		defer stop()
	}
	for _, own := range awaited {
		own.clip <- <-own.clip
	}
	return r.release()
}
