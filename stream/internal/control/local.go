package control

import (
	"context"
	"errors"
	"fmt"

	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/nats/evidence"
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
	return l.steer(id, func(c *controls.Controller) error { return c.Change(ctx, change) })
}

// MarkNormal implements [Cameras].
func (l *Local) MarkNormal(ctx context.Context, id, eventID string, normal bool) (camera.Status, error) {
	return l.steer(id, func(c *controls.Controller) error {
		if !normal {
			return c.Unmark(ctx, eventID)
		}
		if c.IsMarked(eventID) {
			return nil // the event's evidence may have expired since
		}
		mark, example, err := l.findEvent(ctx, id, eventID)
		if err != nil {
			return err
		}
		return c.Mark(ctx, mark, example)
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

func (l *Local) findEvent(ctx context.Context, id, eventID string) (_ controls.Mark, example []byte, _ error) {
	timeline, err := l.history.Timeline(ctx)
	if err != nil {
		return controls.Mark{}, nil, err
	}
	event, ok := timeline.Find(eventID)
	if !ok || event.Camera != id {
		return controls.Mark{}, nil, fmt.Errorf("event %q of camera %s: %w", eventID, id, ErrNotFound)
	}
	example, err = l.history.Fetch(ctx, event.Evidence.Bucket, event.Evidence.Example)
	if errors.Is(err, evidence.ErrNoObject) {
		err = fmt.Errorf("%w: the event's evidence is gone, so it cannot be learned from", controls.ErrRefused)
	}
	return controls.Mark{EventID: eventID, StartedAt: event.StartedAt, Reason: event.Reason.Text}, example, err
}
