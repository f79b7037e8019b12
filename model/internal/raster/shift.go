package raster

import (
	"encoding/binary"
	"image"
	"math"
)

// shiftSteps is the number of steps into which [Shift] divides a pixel.
const shiftSteps = 256

// Shift writes to dst the image src moved right by dx and down by dy pixels. It
// interpolates linearly, and repeats the border.
func Shift(dst, src []uint8, size image.Point, dx, dy float32) {
	split := func(d float32) (whole int, fraction uint64) {
		fixed := int(math.Round(float64(-d) * shiftSteps))
		return fixed >> 8, uint64(fixed & (shiftSteps - 1))
	}
	left, across := split(dx)
	top, down := split(dy)
	row := func(y int) []uint8 { return src[min(max(y, 0), size.Y-1)*size.X:][:size.X] }
	word := binary.LittleEndian.Uint64

	for y := range size.Y {
		upper, lower := row(y+top), row(y+top+1)
		out := dst[y*size.X:][:size.X]
		for x := 0; x < size.X; {
			from := x + left
			if from >= 0 && from+9 <= size.X && x+8 <= size.X {
				before, after := mix(word(upper[from:]), word(lower[from:]), down),
					mix(word(upper[from+1:]), word(lower[from+1:]), down)
				binary.LittleEndian.PutUint64(out[x:], mix(before, after, across))
				x += 8
				continue
			}
			i, j := min(max(from, 0), size.X-1), min(max(from+1, 0), size.X-1)
			out[x] = uint8(mix(mix(uint64(upper[i]), uint64(lower[i]), down),
				mix(uint64(upper[j]), uint64(lower[j]), down), across))
			x++
		}
	}
}

// mix moves each of a word's eight bytes so many steps towards that of another. The even
// and the odd bytes are taken in turn, so that each product has 16 bits to itself.
func mix(a, b, steps uint64) uint64 {
	const evenBytes, halves = 0x00ff00ff00ff00ff, 0x0080008000800080
	even := a&evenBytes*(shiftSteps-steps) + b&evenBytes*steps + halves
	odd := a>>8&evenBytes*(shiftSteps-steps) + b>>8&evenBytes*steps + halves
	return even>>8&evenBytes | odd&^evenBytes
}
