package render

import (
	"context"
	"image"

	"github.com/oddcam/oddcam/stream/internal/packets"
	"github.com/oddcam/oddcam/stream/internal/store"
)

// cropPixels bounds a close crop.
const cropPixels = 640 * 360

// Snapshot returns a shot's JPEG of at most so many pixels, and if asked a close crop of its boxes.
// Frame, if not nil, ends with the shot's own packet. It then gives the picture, at the source's
// size, and the shot's own is only for when that fails.
func Snapshot(
	ctx context.Context, s Shot, pixels int, frame *packets.Excerpt, withCrop bool,
) (whole, crop []byte, _ error) {
	if frame != nil {
		bare := s
		bare.Picture = nil
		made, err := renderers.Ask(ctx, order{Packets: frame, Search: Search{Shot: bare, WithCrop: withCrop}})
		if err == nil || s.Picture == nil {
			return made.File, made.Crop, err
		}
	}
	if s.Picture == nil {
		return nil, nil, errBadPicture
	}
	return s.snapshot(pixels, withCrop)
}

// Copy returns some packets as an MP4 file. It encodes them anew only if they cannot stand alone.
func Copy(ctx context.Context, e *packets.Excerpt) ([]byte, error) {
	o, pool := order{Packets: e, Clip: true}, renderers
	if startsOpen(e) {
		if dir, err := store.NewScratch(); err == nil { // on a full disk a copy must do
			defer dir.Remove()
			o.Scratch, pool = dir.Path, reencoders
		}
	}
	made, err := pool.Ask(ctx, o)
	return made.File, err
}

func (s Shot) snapshot(pixels int, withCrop bool) (whole, crop []byte, _ error) {
	whole, err := s.JPEG(pixels)
	if err != nil || !withCrop {
		return whole, nil, err
	}
	crop, err = closeCrop(s).JPEG(cropPixels)
	return whole, crop, err
}

// closeCrop returns the part of a shot that has its boxes, with some of their surroundings
// and nothing drawn on it.
func closeCrop(s Shot) Shot {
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

	cropped := &Picture{Size: size}
	luma, cb, cr := s.Picture.Planes()
	for i, plane := range [][]uint8{luma, cb, cr} {
		shift := min(i, 1) // colour has half the resolution
		for y := range size.Y >> shift {
			row := plane[(corner.Y>>shift+y)*(whole.X>>shift):]
			cropped.I420 = append(cropped.I420, row[corner.X>>shift:][:size.X>>shift]...)
		}
	}
	return Shot{Picture: cropped, LeastPixels: 320 * 240}
}
