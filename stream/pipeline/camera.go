package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/oddcam/oddcam/stream/capture"
)

// A Camera is a pipeline on a live source, or on clips played at their own speed.
type Camera struct {
	Config
	Source capture.Source
	// Checkpoint, if not empty, is the file that keeps what has been learned. If
	// it exists, it takes the place of Model.
	Checkpoint string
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
	restored := w.checkpoint.load()
	p.Model = cmp.Or(restored, p.Model)

	err = w.run(ctx, c.Source, clips)
	if errors.Is(err, ErrOtherScene) && restored != nil {
		w.checkpoint.setAside(err)
		p.Model = c.Model
		err = w.run(ctx, c.Source, clips)
	}
	if errors.Is(err, ErrOtherScene) {
		return fmt.Errorf("%s: %w", c.Source, err)
	}
	return err
}
