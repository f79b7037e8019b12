package scan

import (
	"image"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/oddcam/oddcam/stream/capture"
)

const thumbnailWidth, thumbnailHeight = 64, 32

// A thumbnail is a frame at a size that shows furniture and people, but not their detail.
type thumbnail struct {
	At  time.Duration
	Pix []uint8
}

func thumbnailOf(f *capture.Frame) thumbnail {
	return thumbnail{f.Time, shrink(f, image.Pt(thumbnailWidth, thumbnailHeight)).Pix}
}

func (t thumbnail) picture() *image.Gray {
	return &image.Gray{Pix: t.Pix, Stride: thumbnailWidth, Rect: image.Rect(0, 0, thumbnailWidth, thumbnailHeight)}
}

// areOneView reports whether two thumbnails correlate by three quarters.
func areOneView(a, b *thumbnail) bool {
	x, y := make([]float64, len(a.Pix)), make([]float64, len(b.Pix))
	for i := range x {
		x[i], y[i] = float64(a.Pix[i]), float64(b.Pix[i])
	}
	return stat.Correlation(x, y, nil) > 0.75
}
