package camera

import (
	"context"
	"fmt"
	"image"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/analyse"
	"github.com/oddcam/oddcam/stream/internal/fault"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// Probe makes one attempt to read a picture, and to start a detector on it. It returns the
// picture's size. Of the camera's files, it uses only the certificates.
func Probe(ctx context.Context, id string, setup Setup, files store.Store) (_ image.Point, err error) {
	defer func() {
		if err != nil {
			err = redacted(setup.Source, err)
		}
	}()
	source := setup.Source
	if !source.IsLive() {
		clips, err := source.Clips()
		if err != nil {
			return image.Point{}, err
		}
		source = capture.SourceOf(clips[0])
	}
	analyser := analyse.New(analyse.Options{})
	analyser.Setup = setup.Setup
	analyser.Setup.Model = setup.Starter.Model
	defer analyser.Reset()

	silent := fmt.Errorf("%s: %w", source, errNoFrames)
	ctx, cancel := context.WithTimeoutCause(ctx, max(openTimeout, source.Settings().Timeout), silent)
	defer cancel()
	source, err = newCertificates(id, files, fault.NewReporter(nil)).pin(ctx, source)
	if err != nil {
		return image.Point{}, err
	}
	var reader capture.Decoder
	defer reader.Close()
	for f, err := range reader.Frames(ctx, source, analyser.CaptureOptions()) {
		if err != nil {
			return image.Point{}, err
		}
		if len(f.Pix) > 0 {
			return f.Size, analyser.Start(f)
		}
	}
	return image.Point{}, silent
}
