package record

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/packets"
)

const (
	// A live camera gives up a snapshot or a clip after these times. Any camera does so
	// closingTimeout after it is told to stop.
	snapshotTimeout = 10 * time.Second
	clipTimeout     = 30 * time.Second
	closingTimeout  = 3 * time.Second
)

var (
	errTooSlow = errors.New("the machine is too busy to encode it in time")
	errStopped = errors.New("the camera was stopped before it was ready")
)

// A job makes evidence in the background.
type job struct {
	abandon context.CancelCauseFunc
	done    chan struct{}
	// made is valid once done is closed.
	made alert.Attachments
}

func (j *job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// An outgoing message waits for its jobs.
type outgoing struct {
	message alert.Message
	serial  int
	jobs    []*job
}

func (r *Recorder) start(what string, timeout time.Duration, work func(context.Context) (alert.Attachments, error)) *job {
	ctx, abandon := context.WithCancelCause(context.Background())
	j := &job{abandon: abandon, done: make(chan struct{})}
	go func() {
		defer close(j.done)
		defer abandon(nil)
		if r.options.Live {
			defer time.AfterFunc(timeout, func() { abandon(errTooSlow) }).Stop()
		}
		made, err := work(ctx)
		if err != nil {
			r.reportLost(what, cmp.Or(context.Cause(ctx), err))
			return
		}
		j.made = made
	}()
	return j
}

func (r *Recorder) startSnapshot(shot capture.Shot, frame *packets.Excerpt) *job {
	return r.start("snapshot", snapshotTimeout, func(ctx context.Context) (alert.Attachments, error) {
		whole, crop, err := r.options.Encoder.Snapshot(ctx, shot, frame, r.options.Evidence == FullEvidence)
		return alert.Attachments{Snapshot: whole, Crop: crop}, err
	})
}

func (r *Recorder) startUsual(v view) *job {
	return r.start("snapshot", snapshotTimeout, func(ctx context.Context) (alert.Attachments, error) {
		picture, _, err := r.options.Encoder.Snapshot(ctx, v.shot, v.frame, false)
		return alert.Attachments{Usual: picture}, err
	})
}

func (r *Recorder) reportLost(what string, cause error) {
	r.options.Reporter.CountDropped(what+"s", 1)
	r.options.Reporter.Error("an event gets no "+what, "error", cause)
}

// Release passes on the messages that wait for nothing more, each event's in order.
func (r *Recorder) Release() (err error) {
	var held []int
	r.waiting = slices.DeleteFunc(r.waiting, func(out *outgoing) (sent bool) {
		if slices.Contains(held, out.serial) || slices.ContainsFunc(out.jobs, func(j *job) bool { return !j.isDone() }) {
			held = append(held, out.serial)
			return false
		}
		attached := &out.message.Attached
		for _, j := range out.jobs {
			if j.made.Clip != nil {
				attached.Clip = j.made.Clip
			}
			if j.made.Usual != nil {
				attached.Usual = j.made.Usual
			}
			if j.made.Snapshot != nil {
				attached.Snapshot, attached.Crop = j.made.Snapshot, j.made.Crop
			}
		}
		err = errors.Join(err, r.options.Sink(out.message))
		return true
	})
	return err
}

// Drain waits for the evidence of the waiting messages, and passes them on. Once ctx has
// ended, it waits no longer than closingTimeout.
func (r *Recorder) Drain(ctx context.Context) error {
	stopping := ctx.Done()
	var deadline <-chan time.Time
	overdue := false
	for _, out := range r.waiting {
		for _, j := range out.jobs {
			for !overdue && !j.isDone() {
				select {
				case <-j.done:
				case <-stopping:
					stopping, deadline = nil, time.After(closingTimeout)
				case <-deadline:
					overdue = true
				}
			}
			j.abandon(errStopped)
			<-j.done
		}
	}
	return r.Release()
}
