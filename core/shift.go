package core

import (
	"image"
	"math"
)

// Shift writes to dst the image src moved right by dx and down by dy pixels. It
// interpolates linearly, and repeats the border.
func Shift(dst, src []uint8, size image.Point, dx, dy float32) {
	const one = 256
	split := func(d float32) (whole, fraction int) {
		fixed := int(math.Round(float64(-d) * one))
		return fixed >> 8, fixed & (one - 1)
	}
	left, across := split(dx)
	top, down := split(dy)
	row := func(y int) []uint8 { return src[min(max(y, 0), size.Y-1)*size.X:][:size.X] }

	for y := range size.Y {
		upper, lower := row(y+top), row(y+top+1)
		column := func(x int) int {
			x = min(max(x, 0), size.X-1)
			return int(upper[x])*(one-down) + int(lower[x])*down
		}
		out, before := dst[y*size.X:][:size.X], column(left)
		for x := range out {
			after := column(x + left + 1)
			out[x] = uint8((before*(one-across) + after*across + one*one/2) >> 16)
			before = after
		}
	}
}
