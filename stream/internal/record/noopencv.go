//go:build !cgo || noopencv

package record

import (
	"errors"
	"image"

	"github.com/oddcam/oddcam/stream/internal/packets"
)

func decodeLast(*packets.Excerpt, func() error) ([]uint8, image.Point, error) {
	return nil, image.Point{}, errors.ErrUnsupported
}

func copyToMP4(*packets.Excerpt) ([]byte, error) { return nil, errors.ErrUnsupported }
