package steer

import (
	"context"
	"fmt"
	"time"

	"github.com/oddcam/oddcam/stream/internal/controls"
	"github.com/oddcam/oddcam/stream/internal/inbox"
	"github.com/oddcam/oddcam/stream/internal/nats/history"
)

// pressedMute is how long the mute of a press lasts.
const pressedMute = time.Hour

// A Press is of a button on a notification, or on the page of its link.
type Press struct {
	Action, EventID string
	Undo            bool
	// At is when it was made, which may be long before it arrives.
	At time.Time
}

// Buttons do what anyone may who has been told of an event.
type Buttons struct {
	Cameras Cameras
	History *history.History
}

// Press obeys one, and says in a sentence what has come of it, unless it is an undo.
func (b Buttons) Press(ctx context.Context, p Press) (outcome string, _ error) {
	e, err := b.History.Find(ctx, p.EventID)
	if err != nil {
		return "", err
	}
	switch verdict := controls.Verdict(p.Action); {
	case verdict == controls.Normal || verdict == controls.Always:
		status, err := b.Cameras.Judge(ctx, e.Camera, verdict, Judgement{EventID: e.EventID, Undo: p.Undo})
		return e.Camera + ": " + status.Effect(verdict, e.EventID), err
	case p.Action == "mute":
		return b.mute(ctx, e, p)
	case p.Action == "animals":
		_, err := b.Cameras.Change(ctx, e.Camera, controls.Change{Values: controls.Values{MuteAnimals: new(!p.Undo)}})
		return e.Camera + ": " + AnimalsMuted, err
	case p.Action == "seen":
		return e.Camera + ": The event is seen.", b.History.MarkSeen(ctx, []string{e.EventID}, true)
	case p.Action == "keep" && p.Undo: // anyone may have been sent a link
		return "", fmt.Errorf("%w: only oddcam's own page can stop keeping an event", controls.ErrRefused)
	case p.Action == "keep":
		return e.Camera + ": The event is kept.", b.History.Keep(ctx, e.EventID)
	}
	return "", fmt.Errorf("%w: a link cannot do that", controls.ErrRefused)
}

// AnimalsMuted says what that means.
const AnimalsMuted = "This camera's small animals are recorded, and notify nobody."

func (b Buttons) mute(ctx context.Context, e inbox.Event, p Press) (string, error) {
	left := min(pressedMute, pressedMute-time.Since(p.At))
	if p.Undo {
		left = 0
	} else if left <= 0 {
		return "", fmt.Errorf("%w: the hour of that mute had passed before oddcam heard of it", controls.ErrRefused)
	}
	status, err := b.Cameras.Change(ctx, e.Camera, controls.Change{MuteSeconds: new(left.Seconds()), MuteLike: e.EventID})
	return e.Camera + ": " + status.DescribeMute(e.Start().Location()), err
}
