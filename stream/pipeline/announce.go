package pipeline

import (
	"cmp"
	"image"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
)

// An announcer turns a detector's results into messages.
type announcer struct {
	camera   string
	zones    []detect.Zone
	sink     Sink
	recorder recorder

	// position is that of the present clip, and previous that of the one before.
	position, previous position
	state, detail      string
	// history is how much footage the detector had learned from at the latest frame.
	history time.Duration
	// source and grid are the two sizes of the latest frame.
	source image.Point
	grid   core.Grid
	// open holds the events that have not ended, by their serial.
	open map[int]openEvent
}

// An openEvent is what an event's messages share. Its frames count from the start
// of the clip in which it began.
type openEvent struct {
	position
	id      string
	started time.Time
}

func newAnnouncer(c Config) announcer {
	return announcer{
		camera: c.Camera, zones: c.Settings.Zones, sink: c.Sink, open: map[int]openEvent{},
		recorder: recorder{evidence: c.Evidence, sink: c.Sink, log: c.Log, live: c.Settings.Live},
	}
}

// enter moves on to a clip.
func (a *announcer) enter(next position) { a.previous, a.position = a.position, next }

func (a *announcer) announce(f *capture.Frame, at time.Time, r *detect.Result, d *detect.Detector) error {
	a.source, a.grid = f.Size, f.Grid
	a.history = d.History()
	a.recorder.see(f, r)
	if err := a.announceState(string(r.State), f.Number, f.Damage, at); err != nil {
		return err
	}
	if err := cmp.Or(a.announceChanges(r.Changes, at, d), a.recorder.release()); err != nil {
		return err
	}
	var flagged []alert.Block
	for _, b := range r.Blocks {
		if b.Flagged() {
			flagged = append(flagged, alert.Block{Box: a.box(a.grid.Bounds(b.Cell)), Score: b.Score})
		}
	}
	if flagged == nil {
		return nil
	}
	return a.sink(alert.Message{ID: uuid.NewString(), Type: alert.FlaggedBlocks, Time: at, Blocks: &alert.Blocks{
		Camera: a.camera, Clip: a.position.clip, Frame: f.Number, Score: r.Score, Blocks: flagged,
	}})
}

// announceState sends a status if the state is new.
func (a *announcer) announceState(state string, frame int, detail string, at time.Time) error {
	if state == a.state {
		return nil
	}
	a.state, a.detail = state, detail
	return a.sink(alert.Message{ID: uuid.NewString(), Type: alert.CameraStatus, Time: at, Status: &alert.Status{
		Camera: a.camera, State: state, Clip: a.position.clip, Frame: frame, Detail: detail,
		HistorySeconds: int64(a.history / time.Second),
	}})
}

func (a *announcer) announceChanges(changes []detect.Change, at time.Time, d *detect.Detector) error {
	for _, c := range changes {
		if c.Phase == detect.Started {
			a.open[c.Serial] = a.newEvent(c.Event, at)
		}
		anomaly := a.describe(c.Event)
		message := alert.Message{ID: uuid.NewString(), Type: alert.AnomalyUpdated, Time: at, Anomaly: &anomaly}
		switch c.Phase {
		case detect.Started:
			message.Type = alert.AnomalyStarted
		case detect.Ended:
			message = anomaly.End(at)
			delete(a.open, c.Serial)
		}
		if err := a.recorder.send(message, c, d); err != nil {
			return err
		}
	}
	return nil
}

// newEvent takes an event whose latest frame was seen at the given time.
func (a *announcer) newEvent(e detect.Event, at time.Time) openEvent {
	own := openEvent{position: a.position, id: uuid.NewString(), started: at.Add(e.FirstTime - e.LastTime).UTC()}
	if e.FirstFrame <= a.position.framesBefore {
		own.position = a.previous
	}
	return own
}

func (a *announcer) describe(e detect.Event) alert.Anomaly {
	own := a.open[e.Serial]
	anomaly := alert.Anomaly{
		Camera: a.camera, Clip: own.clip, EventID: own.id, StartedAt: own.started,
		FirstFrame: e.FirstFrame - own.framesBefore, LastFrame: e.LastFrame - own.framesBefore, Score: e.Score,
		Reason: reason(e), Repeat: e.Repeat,
	}
	for _, box := range e.Boxes {
		anomaly.Boxes = append(anomaly.Boxes, a.box(box))
	}
	for i, zone := range a.zones {
		if e.Zones.Has(i) {
			anomaly.Zones = append(anomaly.Zones, zone.Name)
		}
	}
	return anomaly
}

// box returns the source's pixels that cover a rectangle of the grid's.
func (a *announcer) box(r image.Rectangle) alert.Box {
	span := func(from, to, source, working int) (start, length int) {
		start = from * source / working
		return start, int(math.Ceil(float64(to*source)/float64(working))) - start
	}
	var b alert.Box
	b.X, b.Width = span(r.Min.X, r.Max.X, a.source.X, a.grid.Size().X)
	b.Y, b.Height = span(r.Min.Y, r.Max.Y, a.source.Y, a.grid.Size().Y)
	return b
}
