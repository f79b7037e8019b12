// Package record gathers the evidence of events, and attaches it to their messages.
package record

import (
	"bytes"
	"context"
	"image"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

// Evidence says what is attached to the messages of an event.
type Evidence int

// The amounts of evidence.
const (
	NoEvidence Evidence = iota
	// Snapshots are of at most PicturePixels.
	Snapshots
	// FullEvidence has a snapshot at the source's size, a close crop, a clip, a picture of the
	// place as usual, and the example by which the event can be marked normal.
	FullEvidence
)

const (
	// PicturePixels keeps the pictures that wait for an event to 9 MB a camera.
	PicturePixels = 640 * 360
	// exampleGrowsFor covers the updates in which an event's example is still growing.
	exampleGrowsFor = 25 * time.Second
)

// Options configure a recorder.
type Options struct {
	Evidence Evidence
	// Live is false in a replay, whose output must not depend on the machine's load.
	Live bool
	// Encoder may be nil, for the real one.
	Encoder Encoder
	Sink    func(alert.Message) error
	// NearMisses may be nil, for none. It needs FullEvidence.
	NearMisses NearMisses
	Reporter   fault.Reporter
}

// An Encoder makes the files of evidence. It is called on goroutines of its own.
type Encoder interface {
	// Snapshot returns a shot's JPEG, and if asked a close crop of its boxes. Frame, if not
	// nil, ends with the shot's own packet, and takes the place of its picture.
	Snapshot(ctx context.Context, s render.Shot, frame *packets.Excerpt, withCrop bool) (whole, crop []byte, _ error)
	// Encode makes an MP4 of pictures, and Copy one of packets.
	Encode(context.Context, []render.Shot) ([]byte, error)
	Copy(context.Context, *packets.Excerpt) ([]byte, error)
}

// A Recorder gathers the evidence of events, and passes their messages on with it. Files are
// made off the caller's goroutine, and a message waits only for those of its own event.
type Recorder struct {
	options Options
	// recent holds the latest pictures, for a slow source or one with no packets to copy.
	recent []render.Shot
	past   past
	events []*event
	// encoding counts the clips of pictures that are being gathered or encoded.
	encoding atomic.Int32
	// twinOffset is how much further a twin was last found to lag than its times say.
	twinOffset atomic.Int64
	// waiting holds the messages that have not been passed on, oldest first.
	waiting []*outgoing
	// late holds the jobs that were not done in time for a message, by their event.
	late map[int][]*job
	// nearMiss is nil unless one is being recorded. None begins before calmFrom.
	nearMiss *nearMiss
	calmFrom time.Duration
}

// An event is the evidence of one open event.
type event struct {
	serial int
	// best is the frame in which the event's flagged blocks weigh most, and bestFrame its packets.
	best               render.Shot
	bestFrame          *packets.Excerpt
	weight, sentWeight float32
	sentExample        []byte
	// usual is the place before the event, until it has been sent.
	usual *view
	// lasting says that the event has turned out to be an arrival or a removal.
	lasting bool
	// footage is not nil while the clip is being gathered, and clip from then until it is sent.
	footage footage
	clip    *job
}

// New returns a recorder.
func New(o Options) *Recorder {
	if o.Encoder == nil {
		o.Encoder = nativeEncoder{}
	}
	return &Recorder{options: o, late: map[int][]*job{}}
}

// Interrupt says that the next frame will not follow on from the last.
func (r *Recorder) Interrupt() {
	r.recent = nil
	r.past.interrupt()
	r.dropNearMiss()
	r.calmFrom = 0
}

// ShotOf returns a frame's picture with its flagged blocks and its events' boxes.
func ShotOf(f *capture.Frame, r *detect.Result) render.Shot {
	s := render.Shot{Picture: f.Picture, Time: f.Time, Space: f.Grid.Size(), LeastPixels: detect.WorkingPixels}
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
	if r.options.Evidence == FullEvidence {
		r.past.see(f, result)
	}
	for _, open := range result.Open {
		e := r.find(open.Serial)
		if e == nil {
			e = &event{serial: open.Serial, usual: r.past.usual(), footage: r.startFootage(f, result.Slow)}
			r.events = append(r.events, e)
		}
		if !e.lasting && alert.IsLasting(string(open.Cause)) {
			e.lasting, e.usual = true, r.past.before(open.LastTime-open.Dwell)
			e.weight, e.sentWeight = 0, 0 // an earlier snapshot may not show the change
		}
		e.consider(shot, f, weigh(open.Boxes, f, result), open.Boxes)
		e.catchUp()
		if e.footage != nil && !e.footage.add(f, shot, f.Time-open.LastTime < detect.Interval/2) {
			r.finishFootage(e)
		}
	}
	r.followNearMiss(f, shot, result)
	r.keepRecent(shot, f, result.Slow)
}

// keepRecent keeps what would lead up to an event at the next frame.
func (r *Recorder) keepRecent(shot render.Shot, f *capture.Frame, slow bool) {
	if slow {
		r.recent = slices.Delete(r.recent, 0, max(0, len(r.recent)+1-lapseLead))
	} else {
		r.recent = slices.DeleteFunc(r.recent, func(s render.Shot) bool { return shot.Time-s.Time >= encodedLead })
	}
	if r.options.Evidence == FullEvidence && (slow || !f.Packet.Copyable()) && f.Picture != nil {
		r.recent = append(r.recent, shot)
	}
}

func (r *Recorder) find(serial int) *event {
	if i := slices.IndexFunc(r.events, func(e *event) bool { return e.serial == serial }); i >= 0 {
		return r.events[i]
	}
	return nil
}

// weigh returns how well a frame shows an event. It is never 0, since any snapshot is better than none.
func weigh(boxes []image.Rectangle, f *capture.Frame, r *detect.Result) float32 {
	weight := float32(math.SmallestNonzeroFloat32)
	for _, b := range r.Blocks {
		if b.Flagged() && slices.ContainsFunc(boxes, f.Grid.Bounds(b.Cell).Overlaps) {
			weight += b.Score
		}
	}
	return weight
}

// consider keeps a frame if it shows the event better than any before.
func (e *event) consider(shot render.Shot, f *capture.Frame, weight float32, boxes []image.Rectangle) {
	if weight <= e.weight {
		return
	}
	// The detector's own picture will do, if the packets fail or take too long.
	if shot.Picture == nil && len(f.Pix) > 0 {
		shot.Picture = render.GreyPicture(f.Pix, f.Grid.Size())
	}
	e.best, e.bestFrame = shot, f.Packet.Frame()
	e.best.Boxes = slices.Clone(boxes)
	e.weight = weight
}

// Send passes on the message for a change to an event, once its evidence is ready.
func (r *Recorder) Send(m alert.Message, c detect.Change, d *detect.Detector) error {
	out := &outgoing{message: m, serial: c.Serial}
	r.waiting = append(r.waiting, out)
	e, ended := r.find(c.Serial), c.Phase == detect.Ended
	if e == nil {
		return r.Release()
	}
	if r.options.Live && !ended {
		out.due = time.Now().Add(moment)
	}
	if c.Phase == detect.Started {
		out.standIn = e.best
	}
	// While the event lasts, only what is twice as good is worth another object.
	if e.weight > 2*e.sentWeight || (ended && e.weight > e.sentWeight) {
		out.jobs = append(out.jobs, r.startSnapshot(e))
		e.sentWeight = e.weight
	}
	// The first message waits for it only if the event makes no sense without it.
	if e.usual != nil && (e.lasting || c.Phase != detect.Started) {
		out.jobs = append(out.jobs, r.startUsual(*e.usual))
		e.usual = nil
	}
	// An event may be marked normal while it is open, so its first updates each have an example.
	if r.options.Evidence == FullEvidence && (ended || c.LastTime-c.FirstTime < exampleGrowsFor) {
		out.message.Attached.Example = r.newExample(e, d.Example(c.Serial))
	}
	if r.options.Evidence == FullEvidence && ended {
		out.jobs = append(out.jobs, r.startStill(e))
	}
	if ended {
		r.finishFootage(e)
		r.events = slices.DeleteFunc(r.events, func(other *event) bool { return other == e })
	}
	if e.clip != nil && (ended || e.clip.isDone()) {
		out.jobs = append(out.jobs, e.clip)
		e.clip = nil
	}
	return r.Release()
}

// newExample returns an example's bytes, unless they are those that the event last sent.
func (r *Recorder) newExample(e *event, example *detect.Example) []byte {
	if example == nil {
		return nil
	}
	data, err := example.MarshalBinary()
	if err != nil {
		r.options.Reporter.Error("an event gets no example", "error", err)
	}
	if err != nil || bytes.Equal(data, e.sentExample) {
		return nil
	}
	e.sentExample = data
	return data
}
