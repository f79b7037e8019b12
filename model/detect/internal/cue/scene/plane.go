package scene

import (
	"image"

	"github.com/oddcam/oddcam/core"
)

// A plane is a grey picture.
type plane struct {
	pix  []uint8
	size image.Point
}

func newPlane(size image.Point) plane { return plane{make([]uint8, size.X*size.Y), size} }

// pixelAt returns the square of the i-th pixel of a picture.
func pixelAt(i int, size image.Point) image.Rectangle {
	return image.Rect(0, 0, 1, 1).Add(image.Pt(i%size.X, i/size.X))
}

// rescale maps a rectangle between pictures of two sizes. The result is never empty.
func rescale(r image.Rectangle, from, to image.Point) image.Rectangle {
	x, y := r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y
	return image.Rect(x, y, max(x+1, r.Max.X*to.X/from.X), max(y+1, r.Max.Y*to.Y/from.Y))
}

// A shrinker is the workspace in which planes are resized.
type shrinker struct {
	spans []span
	// totals holds the sum of all to the left of each column, in the rows that one row stands for.
	totals []int32
}

// A span is the columns that one stands for, and the share of each.
type span struct {
	left, right int
	share       float32
}

// shrink gives each pixel the mean of those that it stands for. It enlarges too, with no smoothing.
func (s *shrinker) shrink(to, from plane) {
	s.spans = s.spans[:0]
	for x := range to.size.X {
		columns := rescale(image.Rect(x, 0, x+1, 1), to.size, from.size)
		s.spans = append(s.spans, span{columns.Min.X, columns.Max.X, 1 / float32(columns.Dx())})
	}
	for y := range to.size.Y {
		rows := rescale(image.Rect(0, y, 1, y+1), to.size, from.size)
		s.totals = core.Zeros(s.totals, from.size.X+1)
		totals := s.totals[1:]
		for row := rows.Min.Y; row < rows.Max.Y; row++ {
			var running int32
			for x, p := range from.pix[row*from.size.X:][:len(totals)] {
				running += int32(p)
				totals[x] += running
			}
		}
		share, shrunk := 1/float32(rows.Dy()), to.pix[y*to.size.X:][:len(s.spans)]
		for x, span := range s.spans {
			shrunk[x] = uint8(float32(s.totals[span.right]-s.totals[span.left])*span.share*share + 0.5)
		}
	}
}
