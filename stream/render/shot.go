package render

import (
	"image"
	"time"
)

// A Shot is a picture with what was found in it.
type Shot struct {
	Picture *Picture
	// Time is its place in the stream.
	Time time.Duration
	// Blocks are tinted and Boxes outlined. Both are in the pixels of Space,
	// which covers the picture.
	Space         image.Point
	Blocks, Boxes []image.Rectangle
	// Caption is a line of ASCII for the top left.
	Caption string
	// LeastPixels is the size up to which a smaller picture is drawn.
	LeastPixels int
}

// JPEG encodes the shot, scaled down if it has more than so many pixels.
func (s Shot) JPEG(pixels int) ([]byte, error) {
	if s.Picture == nil {
		return nil, errBadPicture
	}
	return s.encodeJPEG(pixels)
}
