package record

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/internal/store"
	"github.com/oddcam/oddcam/stream/render"
)

// One clip is encoded at a time, however many cameras alert at once.
var encodingClip = semaphore.NewWeighted(1)

type nativeEncoder struct{}

func (nativeEncoder) Snapshot(
	ctx context.Context, s render.Shot, frame *packets.Excerpt, withCrop bool,
) (whole, crop []byte, _ error) {
	return render.Snapshot(ctx, s, PicturePixels, frame, withCrop)
}

func (nativeEncoder) Copy(ctx context.Context, e *packets.Excerpt) ([]byte, error) {
	return render.Copy(ctx, e)
}

func (nativeEncoder) Encode(ctx context.Context, shots []render.Shot) ([]byte, error) {
	if err := encodingClip.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer encodingClip.Release(1)
	dir, err := store.NewScratch()
	if err != nil {
		return nil, err
	}
	defer dir.Remove()
	path := filepath.Join(dir.Path, "clip.mp4")
	if err := render.WriteFilm(ctx, path, slices.Values(shots)); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
