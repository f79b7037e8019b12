package scenes

import (
	"context"
	"slices"
	"time"
)

// Web returns the events of a web that sways before Ped2's camera. It is played from a frame,
// counted from 1, at up to the 10 frames a second that it was made for.
func (d *Data) Web(ctx context.Context, firstFrame, fps int) ([]Event, error) {
	model, err := d.modelOf(ctx, "ped2", Training{})
	if err != nil {
		return nil, err
	}
	f, err := d.footageOf(ctx, "field-cases/once-spider-web.mp4")
	if err != nil {
		return nil, err
	}
	f.frames = slices.Clone(f.frames[firstFrame-1:])
	for i := range f.frames {
		f.frames[i].Time = time.Duration(i) * time.Second / time.Duration(fps)
	}
	r, err := d.watch(ctx, model, f)
	if err != nil {
		return nil, err
	}
	return r.events, nil
}
