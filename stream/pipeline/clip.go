package pipeline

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
	errSlowClip = errors.New("the machine is too busy to encode it in time")
	errStopped  = errors.New("the camera was stopped before it was ready")
)

// encoding lets one clip at a time be encoded, however many cameras alert at once.
var encoding = make(chan struct{}, 1)

// encode starts on the clip of the shots that a record has gathered.
func (r *recorder) encode(own *record) {
	ctx, abandon := context.WithCancelCause(context.Background())
	shots, done := own.shots, make(chan []byte, 1)
	own.shots, own.clip, own.abandon = nil, done, abandon
	go func() {
		defer abandon(nil)
		if r.live {
			defer time.AfterFunc(clipPatience, func() { abandon(errSlowClip) }).Stop()
		}
		clip, err := encodeClip(ctx, shots)
		if err != nil {
			r.log.Error("an event gets no clip", "error", cmp.Or(context.Cause(ctx), err))
		}
		done <- clip
	}()
}

func encodeClip(ctx context.Context, shots []capture.Shot) ([]byte, error) {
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
func (own *record) collect() (clip []byte, pending bool) {
	select {
	case clip = <-own.clip:
		own.clip = nil
	default:
	}
	return clip, own.clip != nil
}
