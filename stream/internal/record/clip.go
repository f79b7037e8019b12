package record

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/oddcam/oddcam/stream/capture"
)

var (
	errSlowClip     = errors.New("the machine is too busy to encode it in time")
	errTooManyClips = errors.New("too many are being made")
	errStopped      = errors.New("the camera was stopped before it was ready")
)

// encoding lets one clip at a time be encoded, however many cameras alert at once.
var encoding = make(chan struct{}, 1)

// encode starts on the clip of the shots that a recording has gathered.
func (r *Recorder) encode(rec *recording) {
	ctx, abandon := context.WithCancelCause(context.Background())
	shots, done := rec.shots, make(chan []byte, 1)
	rec.shots = nil
	rec.clip = done
	rec.abandon = abandon
	go func() {
		defer abandon(nil)
		if r.options.Live {
			defer time.AfterFunc(clipPatience, func() { abandon(errSlowClip) }).Stop()
		}
		clip, err := r.options.Encoder.Clip(ctx, shots)
		if err != nil {
			r.noClip(cmp.Or(context.Cause(ctx), err))
		}
		done <- clip
	}()
}

func (r *Recorder) noClip(cause error) {
	r.options.Reporter.CountDropped("clips", 1)
	r.options.Reporter.Error("an event gets no clip", "error", cause)
}

// An Encoder makes the files of evidence.
type Encoder interface {
	Snapshot(capture.Shot) (jpeg []byte, _ error)
	Clip(context.Context, []capture.Shot) (mp4 []byte, _ error)
}

type videoEncoder struct{}

func (videoEncoder) Snapshot(s capture.Shot) ([]byte, error) { return s.JPEG(PicturePixels) }

func (videoEncoder) Clip(ctx context.Context, shots []capture.Shot) ([]byte, error) {
	select {
	case encoding <- struct{}{}:
		defer func() { <-encoding }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	dir, err := os.MkdirTemp("", "oddcam-clip-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "clip.mp4")
	if err := capture.WriteFilm(ctx, path, slices.Values(shots)); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// collect returns the clip if that has just become ready, and whether any is
// still being encoded.
func (rec *recording) collect() (clip []byte, pending bool) {
	select {
	case clip = <-rec.clip:
		rec.clip = nil
	default:
	}
	return clip, rec.clip != nil
}
