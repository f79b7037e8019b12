package pipeline

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/camera"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/record"
	"github.com/oddcam/oddcam/stream/internal/supervisor"
	"github.com/oddcam/oddcam/stream/store"
)

// A Camera is a pipeline on a live source, or on clips played at their own speed.
type Camera struct {
	Config
	Source capture.Source
	// EvidenceSource, if it is a URL, is a larger stream of the same view, for snapshots and clips.
	EvidenceSource capture.Source
	// Store, if not nil, keeps what has been learned as models/ID.model. If that
	// exists, it takes the place of Model.
	Store store.Store
	// SavePeriod is the time between saves. The default is four minutes.
	SavePeriod time.Duration
	// Loop plays clips again and again.
	Loop bool
	// Monitor may be nil.
	Monitor *Monitor
	// Deprecated: Use Monitor.
	Console *Console
}

// Run watches until ctx ends, or the clips do. It outlasts any failure of a live
// source. The sink must not block.
func (c Camera) Run(ctx context.Context) error {
	if err := c.validate(); err != nil {
		return err
	}
	job := supervisor.Job{
		Options: camera.Options{
			ID: c.Camera, Store: c.Store, SavePeriod: c.SavePeriod, Sink: c.Sink, Evidence: record.Evidence(c.Evidence),
			Load:    func(context.Context) (camera.Setup, error) { return c.cameraSetup(), nil },
			Monitor: &cmp.Or(c.Monitor, c.Console, new(Monitor)).monitor, Reporter: fault.NewReporter(c.Log),
		},
		IsFinal: func(err error) bool { return !c.Source.IsLive() || !errors.As(err, new(*camera.SourceError)) },
	}
	return new(supervisor.Supervisor).Start(ctx, job).Wait()
}

// Probe makes one attempt to read pictures that movement could be measured between, and
// to start a detector on them. It returns their size.
func (c Camera) Probe(ctx context.Context) (image.Point, error) {
	if err := c.validate(); err != nil {
		return image.Point{}, err
	}
	var decoder capture.Decoder
	defer decoder.Close()
	return camera.Probe(ctx, c.cameraSetup(), &decoder)
}

func (c Camera) cameraSetup() camera.Setup {
	return camera.Setup{Setup: c.setup(), Source: c.Source, EvidenceSource: c.EvidenceSource, Loop: c.Loop}
}
