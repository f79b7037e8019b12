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

// A shrinker resizes planes. It holds the sums down the rows that one row stands for.
type shrinker struct{ columns []uint32 }

// shrink gives each pixel the mean of those that it stands for. It enlarges too, with no smoothing.
func (s *shrinker) shrink(to, from plane) {
	for y := range to.size.Y {
		rows := rescale(image.Rect(0, y, 1, y+1), to.size, from.size)
		s.columns = core.Zeros(s.columns, from.size.X)
		for row := rows.Min.Y; row < rows.Max.Y; row++ {
			for x, p := range from.pix[row*from.size.X:][:len(s.columns)] {
				s.columns[x] += uint32(p)
			}
		}
		var left, rest int
		for x := range to.size.X {
			right := left
			for rest += from.size.X; rest >= to.size.X; rest -= to.size.X {
				right++
			}
			columns := s.columns[left:max(right, left+1)]
			var total uint32
			for _, column := range columns {
				total += column
			}
			count := uint32(len(columns) * rows.Dy())
			to.pix[y*to.size.X+x], left = uint8((total+count/2)/count), right
		}
	}
}
