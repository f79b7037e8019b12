package record

import (
	"context"
	"time"

	"github.com/oddcam/oddcam/model/detect"
	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/render"
)

// A time-lapse has lapseLead stills from before its event is announced, and at most lapseStills
// in all. Each is shown for lapseHold.
const (
	lapseLead   = 4
	lapseStills = 12
	lapseHold   = 700 * time.Millisecond
)

// A lapse is the footage of a slow camera. Its event was announced at start.
type lapse struct {
	stills []render.Shot
	start  time.Duration
}

func (l *lapse) add(_ *capture.Frame, shot render.Shot, _ bool) bool {
	if shot.Picture != nil {
		l.stills = append(l.stills, shot)
	}
	return len(l.stills) < lapseStills
}

func (l *lapse) makeClip(ctx context.Context, encoder Encoder) ([]byte, error) {
	var shots []render.Shot
	for i, still := range l.stills {
		still.Caption = lapseCaption(still.Time - l.start)
		// A film fills the time up to a shot with that shot, so each still comes at both ends of its turn.
		for _, offset := range []time.Duration{0, lapseHold - detect.Interval} {
			still.Time = time.Duration(i)*lapseHold + offset
			shots = append(shots, still)
		}
	}
	return encoder.Encode(ctx, shots)
}

func lapseCaption(sinceStart time.Duration) string {
	span := sinceStart.Abs().Round(time.Second).String()
	switch {
	case sinceStart < 0:
		return span + " before"
	case sinceStart > 0:
		return span + " after"
	}
	return "the alert"
}
