package record

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/render"
)

const (
	// A live camera gives up a snapshot or a clip after these times. Any camera does so
	// closingTimeout after it is told to stop.
	snapshotTimeout = 10*time.Second + packets.Reach
	clipTimeout     = 30 * time.Second
	closingTimeout  = 20 * time.Second
	// A live alert waits no longer than moment for its pictures. Those that are late go with its next message.
	moment = 1200 * time.Millisecond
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

func (j *job) isPending() bool { return !j.isDone() }

// An outgoing message waits for its jobs.
type outgoing struct {
	message alert.Message
	serial  int
	jobs    []*job
	// due, unless it is zero, is when it goes regardless. It then has the snapshot of standIn, if that has a picture.
	due     time.Time
	standIn render.Shot
}

func (r *Recorder) start(
	what string, timeout time.Duration, work func(context.Context) (alert.Attachments, error),
) *job {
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

func (r *Recorder) startSnapshot(e *event) *job {
	picture := r.picture(e, true)
	return r.start("snapshot", snapshotTimeout, func(ctx context.Context) (alert.Attachments, error) {
		whole, crop, err := picture(ctx)
		return alert.Attachments{Snapshot: whole, Crop: crop}, err
	})
}

func (r *Recorder) startStill(e *event) *job {
	picture := r.picture(e, false)
	return r.start("snapshot", snapshotTimeout, func(ctx context.Context) (alert.Attachments, error) {
		whole, _, err := picture(ctx)
		return alert.Attachments{Still: whole}, err
	})
}

func (r *Recorder) startUsual(v view) *job {
	return r.start("snapshot", snapshotTimeout, func(ctx context.Context) (alert.Attachments, error) {
		picture, _, err := r.options.Encoder.Snapshot(ctx, v.shot, v.frame, false)
		return alert.Attachments{Usual: picture}, err
	})
}

func (r *Recorder) reportLost(what string, cause error) {
	if errors.Is(cause, errNotNeeded) {
		return
	}
	r.options.Reporter.CountDropped(what+"s", 1)
	r.options.Reporter.Error("an event gets no "+what, "error", cause)
}

// Release passes on the messages that wait for nothing more, each event's in order.
func (r *Recorder) Release() (err error) {
	var held []int
	r.waiting = slices.DeleteFunc(r.waiting, func(out *outgoing) (sent bool) {
		if slices.Contains(held, out.serial) {
			return false
		}
		out.jobs = append(r.late[out.serial], out.jobs...)
		delete(r.late, out.serial)
		if slices.ContainsFunc(out.jobs, (*job).isPending) && !r.hurry(out) {
			held = append(held, out.serial)
			return false
		}
		attach(&out.message.Attached, out.jobs)
		err = errors.Join(err, r.options.Sink(out.message))
		return true
	})
	return err
}

// attach takes what some finished jobs have made. The later ones are the better.
func attach(attached *alert.Attachments, jobs []*job) {
	for _, j := range jobs {
		switch made := j.made; {
		case made.Clip != nil:
			attached.Clip = made.Clip
		case made.Usual != nil:
			attached.Usual = made.Usual
		case made.Still != nil:
			attached.Still = made.Still
		case made.Snapshot != nil:
			attached.Snapshot, attached.Crop = made.Snapshot, made.Crop
		}
	}
}

// hurry leaves a message's jobs to its event's next, if it is due. It reports whether it did.
func (r *Recorder) hurry(out *outgoing) bool {
	if out.due.IsZero() || time.Now().Before(out.due) {
		return false
	}
	r.late[out.serial], out.jobs = out.jobs, nil
	out.message.Anomaly.SnapshotPending = true
	if out.standIn.Picture != nil {
		attached := &out.message.Attached
		attached.Snapshot, attached.Crop, _ = r.options.Encoder.Snapshot(context.Background(), out.standIn, nil,
			r.options.Evidence == FullEvidence)
	}
	return true
}

// Drain waits for the evidence of the waiting messages, and passes them on. Once ctx has
// ended, it waits no longer than closingTimeout.
func (r *Recorder) Drain(ctx context.Context) error {
	stopping := ctx.Done()
	var deadline <-chan time.Time
	overdue := false
	for _, out := range r.waiting {
		for _, j := range slices.Concat(r.late[out.serial], out.jobs) {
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
