package pipeline

import (
	"context"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

const (
	// A gap of over longestLull is taken for a recorder that was off.
	longestLull = 24 * time.Hour
	// A lull has a picture each lullStep, which is as seldom as still counts as video.
	lullStep = 1250 * time.Millisecond
)

// A lull is a gap in footage that was kept only where something moved. Left out, it would teach that
// the place is always busy. So it is filled with a still scene, whose light goes evenly from the
// picture before it to the one after.
type lull struct {
	last    capture.Frame
	lastAt  time.Time
	pending bool
}

// see remembers a picture.
func (l *lull) see(f *capture.Frame, at time.Time) {
	if len(f.Pix) > 0 {
		l.last = capture.Frame{
			Number: f.Number, Time: f.Time, Size: f.Size, Grid: f.Grid, Pix: append(l.last.Pix[:0], f.Pix...),
		}
		l.lastAt = at
	}
}

// fill feeds the pictures up to the first one after the lull.
func (l *lull) fill(
	ctx context.Context, next *capture.Frame, nextAt time.Time, feed func(*capture.Frame, time.Time) error,
) error {
	l.pending = false
	length := min(nextAt.Sub(l.lastAt), next.Time-l.last.Time)
	if len(next.Pix) != len(l.last.Pix) {
		return nil
	}
	f := l.last
	f.Number, f.Pix = next.Number, slices.Clone(f.Pix)
	for step, after := 0, lullStep; after < length && ctx.Err() == nil; step, after = step+1, after+lullStep {
		share := int(256 * after.Seconds() / length.Seconds())
		for i, before := range l.last.Pix {
			// A picture that repeats exactly would be taken for a frozen camera's.
			grain := (i + step) & 1 * 255
			f.Pix[i] = uint8(min((int(before)*(256-share)+int(next.Pix[i])*share+grain+1)>>8, 255))
		}
		f.Time = l.last.Time + after
		if err := feed(&f, l.lastAt.Add(after)); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}
