// Package patch finds the connected parts of a mask.
package patch

import (
	"image"
	"math/bits"
	"slices"

	"github.com/oddcam/oddcam/core"
)

// Steps lead to a pixel's four neighbours.
var Steps = [...]image.Point{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}

// A Finder finds the patches of one mask after another.
type Finder struct {
	// Members lists the pixels of the latest patch, and Bounds encloses them.
	Members []int32
	Bounds  image.Rectangle

	size image.Point
	// steps lead from a pixel to those that are joined to it.
	steps []image.Point
	// labels holds the number of each pixel's patch, or outside, or unfound.
	labels []int32
	latest int32
	// rows has a bit for each pixel while the mask is being closed, and spare is its workspace.
	rows, spare []uint64
}

const outside, unfound = 0, 1

// NewFinder returns a finder for masks of some size. Pixels are joined if they are within a reach
// each way or, with none, share a side.
func NewFinder(size image.Point, reach int) *Finder {
	n := size.X * size.Y
	f := &Finder{size: size, steps: Steps[:], Members: make([]int32, 0, n), labels: make([]int32, n)}
	if reach > 0 {
		f.steps = nil
		for i := range (2*reach + 1) * (2*reach + 1) {
			f.steps = append(f.steps, image.Pt(i%(2*reach+1)-reach, i/(2*reach+1)-reach))
		}
	}
	return f
}

// Mark starts on a mask.
func (f *Finder) Mark(isIn func(pixel int) bool) {
	for i := range f.labels {
		f.labels[i] = outside
		if isIn(i) {
			f.labels[i] = unfound
		}
	}
	f.latest = unfound
}

// MarkClosed is [Finder.Mark] for the pixels whose values are positive, with the gaps of up to twice a radius
// between them filled. A thing is like the ground here and there, and would otherwise fall into parts.
func (f *Finder) MarkClosed(values []float32, radius int) {
	width, words := f.size.X, (f.size.X+63)/64
	f.rows = core.Zeros(f.rows, words*f.size.Y)
	for y := range f.size.Y {
		for x, value := range values[y*width:][:width] {
			if value > 0 {
				f.rows[y*words+x/64] |= 1 << (x % 64)
			}
		}
	}
	for range 2 { // the mask grows, and then what is outside it does
		for range radius {
			f.grow(words)
		}
		for i := range f.rows {
			f.rows[i] = ^f.rows[i] & (1<<min(64, width-i%words*64) - 1)
		}
	}
	clear(f.labels)
	for i, word := range f.rows {
		for ; word != 0; word &= word - 1 {
			f.labels[i/words*width+i%words*64+bits.TrailingZeros64(word)] = unfound
		}
	}
	f.latest = unfound
}

// grow adds the eight neighbours of each pixel, in rows of so many words.
func (f *Finder) grow(words int) {
	f.spare = append(f.spare[:0], f.rows...)
	for i := range len(f.rows) - words {
		f.spare[i] |= f.rows[i+words]
		f.spare[i+words] |= f.rows[i]
	}
	for start := 0; start < len(f.rows); start += words {
		row := f.spare[start:][:words]
		for i, word := range row {
			word |= word<<1 | word>>1
			if i > 0 {
				word |= row[i-1] >> 63
			}
			if i+1 < words {
				word |= row[i+1] << 63
			}
			f.rows[start+i] = word
		}
	}
}

// Next returns the first pixel from one on whose patch has yet to be found, or −1.
func (f *Finder) Next(from int) int {
	if at := slices.Index(f.labels[from:], unfound); at >= 0 {
		return from + at
	}
	return -1
}

// Flood makes a pixel's patch the latest. It reports false if there is none, or it was found before.
func (f *Finder) Flood(from int) bool {
	if f.labels[from] != unfound {
		return false
	}
	f.latest++
	f.labels[from] = f.latest
	f.Members, f.Bounds = append(f.Members[:0], int32(from)), image.Rectangle{}
	for next := 0; next < len(f.Members); next++ {
		at := f.Locate(f.Members[next])
		f.Bounds = f.Bounds.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
		for _, step := range f.steps {
			if i, ok := f.Index(at.Add(step)); ok && f.labels[i] == unfound {
				f.labels[i] = f.latest
				f.Members = append(f.Members, int32(i))
			}
		}
	}
	return true
}

// Release lets the pixels of the latest patch that are still in the mask be found again.
func (f *Finder) Release(isIn func(pixel int) bool) {
	for _, i := range f.Members {
		f.labels[i] = outside
		if isIn(int(i)) {
			f.labels[i] = unfound
		}
	}
}

// Has reports whether a point is in the latest patch.
func (f *Finder) Has(at image.Point) bool {
	i, ok := f.Index(at)
	return ok && f.labels[i] == f.latest
}

// Outline yields the latest patch's outermost pixels in each row and column, and the step that leaves
// it there. So it passes over holes.
func (f *Finder) Outline(yield func(at, out image.Point) bool) {
	enter := func(at, in image.Point) bool {
		for !f.Has(at) {
			at = at.Add(in)
		}
		return yield(at, in.Mul(-1))
	}
	first, last := f.Bounds.Min, f.Bounds.Max.Sub(image.Pt(1, 1))
	for y := first.Y; y <= last.Y; y++ {
		if !enter(image.Pt(first.X, y), image.Pt(1, 0)) || !enter(image.Pt(last.X, y), image.Pt(-1, 0)) {
			return
		}
	}
	for x := first.X; x <= last.X; x++ {
		if !enter(image.Pt(x, first.Y), image.Pt(0, 1)) || !enter(image.Pt(x, last.Y), image.Pt(0, -1)) {
			return
		}
	}
}

// Locate returns where a pixel is.
func (f *Finder) Locate(pixel int32) image.Point {
	return image.Pt(int(pixel)%f.size.X, int(pixel)/f.size.X)
}

// Index returns the pixel at a point, and whether there is one.
func (f *Finder) Index(at image.Point) (pixel int, ok bool) {
	return at.Y*f.size.X + at.X, uint(at.X) < uint(f.size.X) && uint(at.Y) < uint(f.size.Y)
}
