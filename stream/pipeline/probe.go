package pipeline

import (
	"context"
	"fmt"
	"image"

	"github.com/oddcam/oddcam/stream/capture"
)

// Probe makes one attempt to read a picture and to start a detector on it, and
// returns the picture's size.
func (c Camera) Probe(ctx context.Context) (image.Point, error) {
	p, err := newPipeline(c.Config)
	if err != nil {
		return image.Point{}, err
	}
	defer p.forget()
	source := c.Source
	if !source.IsLive() {
		clips, err := capture.FindClips(source.String())
		if err != nil {
			return image.Point{}, err
		}
		source = clips[0].Source()
	}
	noFrames := fmt.Errorf("%s: no frames are coming", source)
	ctx, cancel := context.WithTimeoutCause(ctx, openTimeout, noFrames)
	defer cancel()
	var decoder capture.Decoder
	defer decoder.Close()
	for f, err := range decoder.Frames(ctx, source, p.captureOptions()) {
		if err != nil {
			return image.Point{}, err
		}
		if len(f.Pix) > 0 {
			return f.Size, p.start(f)
		}
	}
	return image.Point{}, noFrames
}
