package record

import (
	"errors"
	"slices"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/alert"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/render"
)

const (
	// A near miss is over once nothing has come nearer for nearlyOver. What is within that of an
	// event is only its beginning, or its end.
	nearlyOver = 8 * time.Second
	// It is cut off after longestNearMiss.
	longestNearMiss = 15 * time.Second
)

var errNotNeeded = errors.New("it is no longer needed")

// NearMisses takes the moments that came nearest to an event. Neither method may block.
type NearMisses interface {
	// HasRoomFor reports whether one is worth recording. The time is in the camera's zone.
	HasRoomFor(camera string, at time.Time, score float32) bool
	// Take is given one as the end of an event, with its evidence attached.
	Take(alert.Message)
}

// A nearMiss is the one that is being recorded.
type nearMiss struct {
	event
	message       alert.Message
	began, peaked time.Duration
	// jobs is not nil once it is over.
	jobs []*job
}

// IsNearer reports whether a frame is the best so far of a near miss, given what is worth recording.
func (r *Recorder) IsNearer(f *capture.Frame, result *detect.Result, camera string, at time.Time) bool {
	switch n := r.nearMiss; {
	case r.options.NearMisses == nil || result.Nearly == 0 || len(result.Open) > 0 || f.Time < r.calmFrom:
		return false
	case n != nil:
		return n.jobs == nil && result.Nearly > n.weight
	}
	return r.options.NearMisses.HasRoomFor(camera, at, result.Nearly)
}

// SeeNearer takes such a frame, after [Recorder.See], with what it would be as an event.
func (r *Recorder) SeeNearer(
	f *capture.Frame, result *detect.Result, m alert.Message, e detect.Event, x *detect.Example,
) {
	if r.nearMiss == nil {
		r.nearMiss = &nearMiss{began: f.Time}
		r.nearMiss.footage = r.startFootage(f, result.Slow)
	}
	n := r.nearMiss
	shot := ShotOf(f, result)
	shot.Blocks = nil
	n.consider(shot, f, result.Nearly, e.Boxes)
	n.message, n.peaked = m, f.Time
	n.message.Attached.Example = r.newExample(new(event), x)
}

// followNearMiss takes the near miss on by a frame.
func (r *Recorder) followNearMiss(f *capture.Frame, shot render.Shot, result *detect.Result) {
	if len(result.Open) > 0 {
		r.calmFrom = f.Time + nearlyOver
	}
	switch n := r.nearMiss; {
	case n == nil:
	case n.jobs != nil:
		if !slices.ContainsFunc(n.jobs, (*job).isPending) {
			attach(&n.message.Attached, n.jobs)
			r.options.NearMisses.Take(n.message)
			r.nearMiss = nil
		}
	case len(result.Open) > 0:
		r.dropNearMiss()
	default:
		n.catchUp()
		if n.footage != nil && !n.footage.add(f, shot, f.Time-n.peaked < time.Second) {
			r.finishFootage(&n.event)
		}
		if f.Time-n.peaked >= nearlyOver || f.Time-n.began >= longestNearMiss {
			r.finishFootage(&n.event)
			n.jobs = []*job{r.startSnapshot(&n.event), r.startStill(&n.event)}
			if n.clip != nil {
				n.jobs = append(n.jobs, n.clip)
			}
		}
	}
}

// dropNearMiss gives up the one that is being recorded, if any.
func (r *Recorder) dropNearMiss() {
	n := r.nearMiss
	if n == nil {
		return
	}
	r.nearMiss = nil
	if _, isCopied := n.footage.(copied); n.footage != nil && !isCopied {
		r.encoding.Add(-1)
	}
	for _, j := range append(n.jobs, n.clip) {
		if j != nil {
			j.abandon(errNotNeeded)
		}
	}
}
