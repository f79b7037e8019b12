package steer

import (
	"context"
	"errors"
	"fmt"

	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/gravity"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
	"github.com/oddcam/oddcam/stream/internal/supervisor"
)

// Local is the [Cameras] of this process.
type Local struct {
	supervisor *supervisor.Supervisor
	history    *history.History
	pictures   pictures
}

// NewLocal returns the controls of a supervisor's cameras, whose events are in a history.
func NewLocal(s *supervisor.Supervisor, h *history.History) *Local {
	return &Local{supervisor: s, history: h}
}

func (l *Local) find(id string) (*camera.Camera, error) {
	if c := l.supervisor.Camera(id); c != nil {
		return c, nil
	}
	return nil, noCamera(id)
}

// List implements [Cameras].
func (l *Local) List(context.Context) []camera.Status {
	all := []camera.Status{}
	for _, c := range l.supervisor.Cameras() {
		all = append(all, c.Status())
	}
	return all
}

// Reading returns a camera's counts and times.
func (l *Local) Reading(id string) (camera.Reading, error) {
	c, err := l.find(id)
	if err != nil {
		return camera.Reading{}, err
	}
	return c.Monitor().Read(), nil
}

// Status implements [Cameras].
func (l *Local) Status(_ context.Context, id string) (camera.Status, error) {
	return l.steer(id, func(*controls.Controller) error { return nil })
}

// Change implements [Cameras].
func (l *Local) Change(ctx context.Context, id string, change controls.Change) (camera.Status, error) {
	if change.MuteLike != "" {
		event, err := l.findEvent(ctx, id, change.MuteLike)
		if err != nil {
			return camera.Status{}, err
		}
		change.MutedGravity = new(gravity.Of(event.Anomaly))
	}
	return l.steer(id, func(c *controls.Controller) error { return c.Change(ctx, change) })
}

// Judge implements [Cameras].
func (l *Local) Judge(ctx context.Context, id string, verdict controls.Verdict, j Judgement) (camera.Status, error) {
	return l.steer(id, func(c *controls.Controller) (err error) {
		if j.Undo {
			return c.Undo(ctx, verdict, j.EventID)
		}
		lesson, err := l.findLesson(ctx, id, verdict, j.EventID)
		if learned, ok := c.Lesson(j.EventID); ok && !errors.Is(err, errNoAlert) {
			lesson, err = learned, nil // the event may have gone since
		}
		if err != nil {
			return err
		}
		return c.Judge(ctx, verdict, lesson)
	})
}

// steer acts on a camera's controller, and returns the status that results.
func (l *Local) steer(id string, act func(*controls.Controller) error) (camera.Status, error) {
	c, err := l.find(id)
	if err == nil {
		err = act(c.Controller())
	}
	if err != nil {
		return camera.Status{}, err
	}
	return c.Status(), nil
}

func (l *Local) findEvent(ctx context.Context, id, eventID string) (inbox.Event, error) {
	event, err := l.history.Find(ctx, eventID)
	if err == nil && event.Camera != id {
		err = fmt.Errorf("event %q of camera %s: %w", eventID, id, ErrNotFound)
	}
	return event, err
}

var errNoAlert = fmt.Errorf("%w: a near miss raised no alert, so there is none to stop", controls.ErrRefused)

func (l *Local) findLesson(
	ctx context.Context, id string, verdict controls.Verdict, eventID string,
) (lesson controls.Lesson, _ error) {
	event, err := l.findEvent(ctx, id, eventID)
	if err != nil {
		return lesson, err
	} else if event.NearMiss && verdict == controls.Normal {
		return lesson, errNoAlert
	}
	lesson.Mark = controls.Mark{EventID: eventID, StartedAt: event.StartedAt, Reason: event.Reason.Text}
	lesson.Example, err = l.history.Example(ctx, event)
	if errors.Is(err, history.ErrNoObject) {
		err = fmt.Errorf("%w: the event's evidence is gone, so it cannot be learned from", controls.ErrRefused)
	}
	return lesson, err
}
