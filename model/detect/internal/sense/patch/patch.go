// Package patch finds the connected parts of a mask.
package patch

import "image"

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
	spare  []int32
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

// Mark starts on a mask, and reports whether it has any pixels.
func (f *Finder) Mark(isIn func(pixel int) bool) (isAny bool) {
	for i := range f.labels {
		f.labels[i] = outside
		if isIn(i) {
			f.labels[i], isAny = unfound, true
		}
	}
	f.latest = unfound
	return isAny
}

// Close fills the mask's gaps of up to twice a radius. A thing is like the ground here and there,
// and would otherwise fall into parts.
func (f *Finder) Close(radius int) {
	f.spread(unfound, radius)
	f.spread(outside, radius)
}

// spread gives a label to every pixel that is within a radius of one that has it.
func (f *Finder) spread(label int32, radius int) {
	width := f.size.X
	f.spare = append(f.spare[:0], f.labels...)
	for i, own := range f.spare {
		x := i % width
		// What is inside adds nothing to what its edge reaches.
		if own != label || (x > 0 && x < width-1 && i >= width && i < len(f.spare)-width &&
			f.spare[i-1] == label && f.spare[i+1] == label && f.spare[i-width] == label && f.spare[i+width] == label) {
			continue
		}
		for y := max(i/width-radius, 0); y <= min(i/width+radius, f.size.Y-1); y++ {
			for j := y*width + max(x-radius, 0); j <= y*width+min(x+radius, width-1); j++ {
				f.labels[j] = label
			}
		}
	}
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
