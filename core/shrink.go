package core

import (
	"encoding/binary"
	"image"
)

// Rescale maps a rectangle between pictures of two sizes. The result is never empty.
func Rescale(r image.Rectangle, from, to image.Point) image.Rectangle {
	x, y := r.Min.X*to.X/from.X, r.Min.Y*to.Y/from.Y
	return image.Rect(x, y, max(x+1, r.Max.X*to.X/from.X), max(y+1, r.Max.Y*to.Y/from.Y))
}

// A Shrinker is the workspace in which grey pictures are resized. The zero value is ready.
type Shrinker struct {
	spans []span
	// totals holds the sum of all to the left of each column, in the rows that one row stands for.
	totals []int32
}

// A span is the columns that one stands for, and the share of each.
type span struct {
	left, right int
	share       float32
}

// Shrink gives each pixel of to the mean of those that it stands for. It enlarges too, with no smoothing.
func (s *Shrinker) Shrink(to, from *image.Gray) {
	small, large := to.Rect.Size(), from.Rect.Size()
	if large == small.Mul(2) && small.X%4 == 0 {
		halve(to, from)
		return
	}
	s.spans = s.spans[:0]
	for x := range small.X {
		columns := Rescale(image.Rect(x, 0, x+1, 1), small, large)
		s.spans = append(s.spans, span{columns.Min.X, columns.Max.X, 1 / float32(columns.Dx())})
	}
	for y := range small.Y {
		rows := Rescale(image.Rect(0, y, 1, y+1), small, large)
		s.totals = Zeros(s.totals, large.X+1)
		totals := s.totals[1:]
		for row := rows.Min.Y; row < rows.Max.Y; row++ {
			var running int32
			for x, p := range from.Pix[row*from.Stride:][:len(totals)] {
				running += int32(p)
				totals[x] += running
			}
		}
		share, shrunk := 1/float32(rows.Dy()), to.Pix[y*to.Stride:][:len(s.spans)]
		for x, span := range s.spans {
			shrunk[x] = uint8(float32(s.totals[span.right]-s.totals[span.left])*span.share*share + 0.5)
		}
	}
}

// halve makes four pixels at a time, each in 16 bits of a word.
func halve(to, from *image.Gray) {
	const low, two = 0x00ff00ff00ff00ff, 0x0002000200020002
	for y := range to.Rect.Dy() {
		upper, lower, row := from.Pix[2*y*from.Stride:], from.Pix[(2*y+1)*from.Stride:], to.Pix[y*to.Stride:]
		for x := 0; x < to.Rect.Dx(); x += 4 {
			a, b := binary.LittleEndian.Uint64(upper[2*x:]), binary.LittleEndian.Uint64(lower[2*x:])
			means := (a&low + a>>8&low + b&low + b>>8&low + two) >> 2 & low
			means = (means | means>>8) & 0x0000ffff0000ffff
			binary.LittleEndian.PutUint32(row[x:], uint32(means|means>>16))
		}
	}
}
