package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/store"
)

// A Camera is a pipeline on a live source, or on clips played at their own speed.
type Camera struct {
	Config
	Source capture.Source
	// Store, if not nil, keeps what has been learned as models/ID.model. If that
	// exists, it takes the place of Model.
	Store store.Store
	// SavePeriod is the time between saves. The default is four minutes.
	SavePeriod time.Duration
	// Loop plays clips again and again.
	Loop bool
	// Console may be nil.
	Console *Console
}

// Run watches until ctx ends, or the clips do. It outlasts any failure of a live
// source. The sink must not block.
func (c Camera) Run(ctx context.Context) error {
	c.Settings.Live, c.Log = true, cmp.Or(c.Log, slog.New(slog.DiscardHandler)).With("camera", c.Camera)
	p, err := newPipeline(c.Config)
	if err != nil {
		return err
	}
	var clips []capture.Clip
	if !c.Source.IsLive() {
		if clips, err = capture.FindClips(c.Source.String()); err != nil {
			return err
		}
	}
	w := newWatcher(p, c)
	restored := w.checkpoint.load(ctx)
	p.Model = cmp.Or(restored, p.Model)

	err = w.run(ctx, c.Source, clips)
	if errors.Is(err, ErrOtherScene) && restored != nil {
		w.checkpoint.setAside(ctx, err)
		p.Model = c.Model
		err = w.run(ctx, c.Source, clips)
	}
	if errors.Is(err, ErrOtherScene) {
		return fmt.Errorf("%s: %w", c.Source, err)
	}
	return err
}
