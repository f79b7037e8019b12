package lasting

import (
	"image"
	"math"
)

const (
	// A look has so many pixels each way: the region in its middle, and around that its surroundings.
	side, border = 24, 4
	// An edge is the step between two pixels that are so far apart.
	edgeReach = 2
	// darkLevel keeps the noise of a dark place from counting for much.
	darkLevel = 16
	// aroundWeight is how much of the surroundings' change is taken off the region's.
	aroundWeight = 0.7
)

// A Look is a region and its surroundings, at one size whatever theirs.
type Look [side * side]uint8

// A Region is a part of the picture, in fractions of it.
type Region struct{ Left, Top, Right, Bottom float64 }

// place returns where a corner of a look's pixel lies in the picture, in fractions.
func (r Region) place(x, y int) (across, down float64) {
	const inner = side - 2*border
	return r.Left + (r.Right-r.Left)*float64(x-border)/inner, r.Top + (r.Bottom-r.Top)*float64(y-border)/inner
}

// Look returns the region's in a picture. Beyond the picture's edge, that edge goes on.
func (r Region) Look(picture *image.Gray) (l Look) {
	size := picture.Rect.Size()
	span := func(from, to float64, length int) (first, end int) {
		first = min(max(int(from*float64(length)), 0), length-1)
		return first, min(max(int(math.Ceil(to*float64(length))), first+1), length)
	}
	for i := range l {
		left, top := r.place(i%side, i/side)
		right, bottom := r.place(i%side+1, i/side+1)
		x, xEnd := span(left, right, size.X)
		y, yEnd := span(top, bottom, size.Y)
		var total int
		for row := y; row < yEnd; row++ {
			for _, level := range picture.Pix[row*picture.Stride:][x:xEnd] {
				total += int(level)
			}
		}
		l[i] = uint8(total / ((xEnd - x) * (yEnd - y)))
	}
	return l
}

// edges holds the step across and the step down at each pixel of a look, in logarithms.
// So exposure does not change them.
type edges [2 * side * side]float32

var logarithms = func() (table [256]float32) {
	for level := range table {
		table[level] = float32(math.Log(float64(level + darkLevel)))
	}
	return table
}()

// isInside says of each edge whether it touches the region. The others are of its surroundings.
var isInside = func() (inside [len(edges{})]bool) {
	for i := range inside {
		x, y := i/2%side, i/2/side
		inside[i] = min(x, y) >= border-1 && max(x, y) <= side-border
	}
	return inside
}()

func edgesOf(l *Look) (e edges) {
	const half = edgeReach / 2
	for y := half; y < side-half; y++ {
		for x := half; x < side-half; x++ {
			i := y*side + x
			e[2*i] = logarithms[l[i+half]] - logarithms[l[i-half]]
			e[2*i+1] = logarithms[l[i+half*side]] - logarithms[l[i-half*side]]
		}
	}
	return e
}

// newsOf returns how some edges have changed, beyond all growing or fading together, as they do with the light.
func newsOf(before, after edges) (news edges) {
	const mostFaded = 1.6
	var was, is float32
	for i := range before {
		was += before[i] * before[i]
		is += after[i] * after[i]
	}
	gain := float32(math.Pow(float64((is+1e-6)/(was+1e-6)), 0.25))
	gain = min(max(gain, 1/mostFaded), mostFaded)
	for i := range news {
		news[i] = after[i]/gain - before[i]*gain
	}
	return news
}

// energy returns the mean product of two sets of edges, inside the region or around it.
func energy(a, b *edges, inside bool) float32 {
	const insideCount = 2 * (side - 2*border + 2) * (side - 2*border + 2)
	const aroundCount = 2*(side-edgeReach)*(side-edgeReach) - insideCount
	var sum float32
	for i := range a {
		if isInside[i] == inside {
			sum += a[i] * b[i]
		}
	}
	if inside {
		return sum / insideCount
	}
	return sum / aroundCount
}

// agreement returns the strength of what two changes share inside the region, over and above its surroundings.
func agreement(a, b *edges) float32 {
	root := func(x float32) float32 { return float32(math.Sqrt(float64(max(x, 0)))) }
	return max(0, root(energy(a, b, true))-aroundWeight*root(energy(a, b, false)))
}
