package record

import (
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/oddcam/oddcam/stream/capture"
	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/internal/scratch"
)

// One clip is encoded, and one snapshot decoded, at a time, however many cameras alert at once.
var (
	encodingClip     = semaphore.NewWeighted(1)
	decodingSnapshot = semaphore.NewWeighted(1)
)

type nativeEncoder struct{}

func (nativeEncoder) Snapshot(ctx context.Context, s capture.Shot, frame *packets.Excerpt, withCrop bool) (whole, crop []byte, _ error) {
	if err := decodingSnapshot.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	defer decodingSnapshot.Release(1)
	pixels := PicturePixels
	if frame != nil {
		planes, size, err := decodeLast(frame, ctx.Err)
		if err == nil {
			s.Picture, pixels = &capture.Picture{Size: size, I420: planes}, capture.MaxPixels
		} else if s.Picture == nil {
			return nil, nil, err
		}
	}
	whole, err := s.JPEG(pixels)
	if err != nil || !withCrop {
		return whole, nil, err
	}
	crop, err = closeCrop(s).JPEG(PicturePixels)
	return whole, crop, err
}

// closeCrop returns the part of a shot that has its boxes, with some of their surroundings
// and nothing drawn on it.
func closeCrop(s capture.Shot) capture.Shot {
	var boxes image.Rectangle
	for _, box := range s.Boxes {
		boxes = boxes.Union(box)
	}
	whole := s.Picture.Size
	place := func(p image.Point) image.Point { return image.Pt(p.X*whole.X/s.Space.X, p.Y*whole.Y/s.Space.Y) }
	boxes = image.Rectangle{place(boxes.Min), place(boxes.Max)}

	// The crop is 4:3, twice the size of the boxes, and at least a quarter of the picture's height.
	height := max(2*boxes.Dy(), 3*boxes.Dx()/2, whole.Y/4, 2)
	size := image.Pt(min(height*4/3, whole.X)&^1, min(height, whole.Y)&^1)
	corner := boxes.Min.Add(boxes.Max).Sub(size).Div(2)
	corner = image.Pt(min(max(corner.X, 0), whole.X-size.X)&^1, min(max(corner.Y, 0), whole.Y-size.Y)&^1)

	cropped := &capture.Picture{Size: size}
	luma, cb, cr := s.Picture.Planes()
	for i, plane := range [][]uint8{luma, cb, cr} {
		shift := min(i, 1) // colour has half the resolution
		for y := range size.Y >> shift {
			row := plane[(corner.Y>>shift+y)*(whole.X>>shift):]
			cropped.I420 = append(cropped.I420, row[corner.X>>shift:][:size.X>>shift]...)
		}
	}
	return capture.Shot{Picture: cropped, LeastPixels: 320 * 240}
}

func (nativeEncoder) Copy(e *packets.Excerpt) ([]byte, error) { return copyToMP4(e) }

func (nativeEncoder) Encode(ctx context.Context, shots []capture.Shot) ([]byte, error) {
	if err := encodingClip.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer encodingClip.Release(1)
	dir, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer dir.Remove()
	path := filepath.Join(dir.Path, "clip.mp4")
	if err := capture.WriteFilm(ctx, path, slices.Values(shots)); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}
