// Package record gathers the evidence of events, and attaches it to their messages.
package record

import (
	"bytes"
	"context"
	"errors"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/retry"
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
	// PicturePixels keeps the pictures that wait for an event to 9 MB a camera.
	PicturePixels = 640 * 360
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

// Options configure a recorder.
type Options struct {
	Evidence Evidence
	// Live is false in a replay, whose output must not depend on the machine's load.
	Live bool
	// Encoder may be nil, for the real one.
	Encoder  Encoder
	Sink     func(alert.Message) error
	Reporter fault.Reporter
}

// A Recorder gathers the evidence of events, and passes their messages on with it.
// Only an event's end waits for its clip, and holds up no other message.
type Recorder struct {
	options Options
	recent  []capture.Shot
	records []*recording
}

// New returns a recorder.
func New(o Options) *Recorder {
	if o.Encoder == nil {
		o.Encoder = videoEncoder{}
	}
	return &Recorder{options: o}
}

// Interrupt says that the next frame will not follow on from the last.
func (r *Recorder) Interrupt() { r.recent = nil }

// A recording is the evidence of one event, until its end has been sent.
type recording struct {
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

// See takes in a frame, before any message about it.
func (r *Recorder) See(f *capture.Frame, result *detect.Result) {
	if r.options.Evidence == NoEvidence {
		return
	}
	shot := ShotOf(f, result)
	shot.Blocks = nil // they would hide what people need to see
	for _, e := range result.Open {
		rec := r.open(e.Serial)
		if weight := weigh(e.Boxes, f, result); weight > rec.weight {
			rec.best, rec.weight = shot, weight
			rec.best.Boxes = slices.Clone(e.Boxes)
		}
	}
	if r.options.Evidence != FullEvidence {
		return
	}
	r.recent = append(slices.DeleteFunc(r.recent, func(s capture.Shot) bool { return shot.Time-s.Time >= clipLead }), shot)
	for _, rec := range r.records {
		if rec.shots == nil {
			continue
		}
		rec.shots = append(rec.shots, shot)
		if shot.Time-rec.shots[0].Time >= clipLength {
			r.encode(rec)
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

// open returns an event's recording, which it starts if there is none.
func (r *Recorder) open(serial int) *recording {
	var clips int
	for _, rec := range r.records {
		if rec.serial == serial && rec.end == nil {
			return rec
		} else if rec.shots != nil || rec.clip != nil {
			clips++
		}
	}
	rec := &recording{serial: serial}
	r.records = append(r.records, rec)
	if r.options.Evidence == FullEvidence && clips < maxClips {
		rec.shots = append([]capture.Shot{}, r.recent...)
	} else if r.options.Evidence == FullEvidence {
		r.noClip(errTooManyClips)
	}
	return rec
}

// Send passes on the message for a change to an event.
func (r *Recorder) Send(m alert.Message, c detect.Change, d *detect.Detector) (err error) {
	if r.options.Evidence == NoEvidence {
		return r.options.Sink(m)
	}
	rec, ended := r.open(c.Serial), c.Phase == detect.Ended
	// While it lasts, only what is twice as good is worth another object.
	if rec.weight > 2*rec.sentWeight || (ended && rec.weight > rec.sentWeight) {
		m.Attached.Snapshot, err = r.options.Encoder.Snapshot(rec.best)
		rec.sentWeight = rec.weight
	}
	if example := d.Example(c.Serial); r.options.Evidence == FullEvidence && example != nil && err == nil {
		var data []byte
		data, err = example.MarshalBinary()
		// An event may be marked normal while it is open, so its first updates each have one.
		due := ended || c.LastTime-c.FirstTime < exampleGrowsFor
		if due && !bytes.Equal(data, rec.sentExample) {
			m.Attached.Example, rec.sentExample = data, data
		}
	}
	if err != nil {
		r.options.Reporter.Error("no evidence", "error", err)
	}
	if !ended {
		m.Attached.Clip, _ = rec.collect()
		return r.options.Sink(m)
	}
	rec.end = &m
	if rec.shots != nil {
		r.encode(rec)
	}
	return r.Release()
}

// Release sends the ends that wait for nothing more.
func (r *Recorder) Release() (err error) {
	r.records = slices.DeleteFunc(r.records, func(rec *recording) (sent bool) {
		if rec.end == nil {
			return false
		}
		clip, pending := rec.collect()
		if !pending {
			rec.end.Attached.Clip = clip
			err = errors.Join(err, r.options.Sink(*rec.end))
		}
		return !pending
	})
	return err
}

// Drain waits for the clips of the events that have ended, and sends their ends.
// Once ctx has ended, it waits no longer than closingPatience.
func (r *Recorder) Drain(ctx context.Context) error {
	awaited := slices.DeleteFunc(slices.Clone(r.records), func(rec *recording) bool { return rec.end == nil || rec.clip == nil })
	drained, finish := context.WithCancel(context.Background())
	defer finish()
	if len(awaited) > 0 {
		defer context.AfterFunc(ctx, func() {
			_ = retry.Sleep(drained, closingPatience)
			for _, rec := range awaited {
				rec.abandon(errStopped)
			}
		})()
	}
	for _, rec := range awaited {
		rec.clip <- <-rec.clip
	}
	return r.Release()
}
