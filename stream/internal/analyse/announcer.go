package analyse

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
	"github.com/oddcam/oddcam/stream/internal/record"
)

const (
	maskedDetail   = "all of the picture is masked"
	darkDetail     = "it is too dark to see anyone"
	unsteadyDetail = "its pictures keep stopping for some seconds"
)

// namedWithin is the age of an event's second update.
const namedWithin = 2 * time.Second

// A Position is where a frame lies among the clips that a detector is given.
type Position struct {
	Clip string
	// FramesBefore counts those of the earlier clips, if this one follows on from them.
	FramesBefore int
}

// An announcer turns a detector's results into messages.
type announcer struct {
	// Recorder holds back the end of an event until its clip is ready.
	Recorder *record.Recorder
	// Unsteady is said from the next frame on, as [alert.Status.Unsteady].
	Unsteady bool

	camera string
	zones  []detect.Zone
	// setup is the analyser's.
	setup *Setup
	sink  func(alert.Message) error

	// position is that of the present clip, and previous that of the one before.
	position, previous Position
	// status is the latest that was sent.
	status alert.Status
	// judged, masked and dark are the detector's at the latest frame.
	judged       detect.State
	masked, dark bool
	slowness     slowness
	// history is how much footage the detector had learned from at the latest frame.
	history time.Duration
	// source and grid are the two sizes of the latest frame.
	source image.Point
	grid   core.Grid
	// open holds the events that have not ended, by their serial.
	open map[int]openEvent
}

// An openEvent is what an event's messages share. Its frames count from the start of the
// clip in which it began.
type openEvent struct {
	Position
	id      string
	started time.Time
}

func newAnnouncer(o Options) *announcer {
	return &announcer{Recorder: record.New(o.Record), camera: o.Camera, sink: o.Record.Sink, open: map[int]openEvent{}}
}

// Enter moves on to a clip.
func (a *announcer) Enter(next Position) { a.previous, a.position = a.position, next }

// Status returns the latest status that was sent. Its state is empty before the first.
func (a *announcer) Status() alert.Status { return a.status }

// ForgetStatus has the next frame's state sent, even if it has not changed.
func (a *announcer) ForgetStatus() { a.status, a.slowness = alert.Status{}, slowness{} }

// SendState sends a status that is not the detector's, such as [alert.Offline].
func (a *announcer) SendState(state, detail string, at time.Time) error {
	return a.sendStatus(alert.Status{State: state, Detail: detail}, at)
}

func (a *announcer) sendStatus(status alert.Status, at time.Time) error {
	status.Camera, status.Clip = a.camera, a.position.Clip
	status.TimeZone = a.setup.ZoneName()
	status.Slow = a.slowness.slow
	status.HistorySeconds = int64(a.history / time.Second)
	a.status = status
	return a.sink(alert.Message{ID: uuid.NewString(), Type: alert.CameraStatus, Time: at, Status: &status})
}

// sendVerdict sends a status with the detector's latest state.
func (a *announcer) sendVerdict(status alert.Status, at time.Time, d *detect.Detector) error {
	state := cmp.Or(a.judged, detect.Learning)
	status.State = string(state)
	status.Cues, status.Unsteady = a.slowness.cues(status.State, d), a.Unsteady
	switch {
	case a.masked:
		status.Detail = maskedDetail
	case a.dark:
		status.Dark, status.Detail = true, darkDetail
	case a.Unsteady:
		status.Detail = cmp.Or(status.Detail, unsteadyDetail)
	case a.slowness.slow && (state == detect.Watching || state == detect.Learning):
		status.Detail = slowDetail
	}
	return a.sendStatus(status, at)
}

func (a *announcer) announce(f *capture.Frame, at time.Time, r *detect.Result, d *detect.Detector) error {
	a.source, a.grid = f.Size, f.Grid
	a.history = d.History()
	a.Recorder.See(f, r)
	a.slowness.see(r.Slow, at)
	a.judged, a.masked, a.dark = r.State, r.Masked, r.Dark
	isStated := string(r.State) == a.status.State && r.Masked == (a.status.Detail == maskedDetail)
	if !isStated || r.Dark != a.status.Dark || a.slowness.slow != a.status.Slow || a.Unsteady != a.status.Unsteady {
		if err := a.sendVerdict(alert.Status{Frame: f.Number, Detail: f.Damage}, at, d); err != nil {
			return err
		}
	}
	if err := a.announceChanges(r.Changes, at, d); err != nil {
		return err
	}
	if err := a.Recorder.Release(); err != nil {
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
		Camera: a.camera, Clip: a.position.Clip, Frame: f.Number, Score: r.Score, Blocks: flagged,
		Width: a.source.X, Height: a.source.Y,
	}})
}

func (a *announcer) announceChanges(changes []detect.Change, at time.Time, d *detect.Detector) error {
	for _, c := range changes {
		if c.Phase == detect.Started {
			a.open[c.Serial] = a.newEvent(c.Event, at)
		}
		anomaly := a.describe(c.Event, a.open[c.Serial])
		message := alert.Message{ID: uuid.NewString(), Type: alert.AnomalyUpdated, Time: at, Anomaly: &anomaly}
		// The network may well miss a thing, so an event that it has not soon named is in doubt.
		isYoung := c.Phase != detect.Ended && c.LastTime-c.FirstTime < namedWithin && !a.slowness.slow
		anomaly.Labelled = len(c.Labels) > 0 || (isYoung && a.setup.IsNaming())
		switch c.Phase {
		case detect.Started:
			message.Type = alert.AnomalyStarted
		case detect.Ended:
			message = anomaly.End(at)
			delete(a.open, c.Serial)
		}
		if err := a.Recorder.Send(message, c, d); err != nil {
			return err
		}
	}
	return nil
}

// newEvent takes an event whose latest frame was seen at the given time.
func (a *announcer) newEvent(e detect.Event, at time.Time) openEvent {
	open := openEvent{Position: a.position, id: uuid.NewString(), started: at.Add(e.FirstTime - e.LastTime).UTC()}
	if e.FirstFrame <= a.position.FramesBefore {
		open.Position = a.previous
	}
	return open
}

func (a *announcer) describe(e detect.Event, open openEvent) alert.Anomaly {
	anomaly := alert.Anomaly{
		Camera: a.camera, Clip: open.Clip, EventID: open.id, StartedAt: open.started, TimeZone: a.setup.ZoneName(),
		FirstFrame: e.FirstFrame - open.FramesBefore, LastFrame: e.LastFrame - open.FramesBefore, Score: e.Score,
		Size: e.Size, Reason: Reason(e), Repeat: e.Repeat, Width: a.source.X, Height: a.source.Y,
	}
	anomaly.AddLabels(e.Labels...)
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
