package health

import (
	"cmp"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/internal/raster"
)

const (
	// An outline is a mean over about viewFrames pictures, and means something after
	// settledFrames.
	viewFrames, settledFrames = 100, 30
	// leastDetail is in grey levels between adjacent blocks. A view with less is
	// a bare floor, whose only edges belong to whoever crosses it. A picture with
	// less, and with under hiddenShare of the view's, is covered.
	leastDetail, hiddenShare = 2, 0.15
	// Pictures that usually correlate with their view by less than steadyMatch
	// are mostly of people, and cannot show that the camera has moved.
	steadyMatch = 0.55
	// The view is in a picture that correlates with it by sameMatch, in whatever
	// light, or that keeps sameShare of its edges, behind whatever crowd.
	sameMatch, sameShare = 0.4, 0.25
)

// An Outline is the coarse pattern of the latest pictures of a view. Its field names are stored.
type Outline struct {
	// Edges holds the mean step in brightness from each block to the next, across
	// and then down. Their pattern outlasts most changes of light.
	Edges []float32
	// Match is the pictures' mean correlation with them.
	Match float32
	// Frames counts the pictures, up to viewFrames.
	Frames int
}

// An outlineMeter compares pictures with an outline, which it keeps up to date.
type outlineMeter struct {
	Outline
	grid core.Grid

	// edges, match and share are of the latest picture.
	edges        []float32
	match, share float32
	// level is its mean brightness, and usualLevel that of the pictures in the outline.
	level, usualLevel float32

	skipped int
	black   []uint8
	sums    []int32
}

func newOutlineMeter(grid core.Grid) outlineMeter {
	return outlineMeter{
		Outline: Outline{Edges: make([]float32, 2*grid.Cells())}, grid: grid, edges: make([]float32, 2*grid.Cells()),
		black: make([]uint8, grid.Cols*blockPixels), sums: make([]int32, grid.Cells()),
	}
}

// look compares a picture with the view.
func (o *outlineMeter) look(pix []uint8) {
	raster.SumBlocks(o.grid, o.sums, pix, o.black)
	cols := o.grid.Cols
	across, down := o.edges[:len(o.sums)], o.edges[len(o.sums):]
	for start := 0; start+cols < len(o.sums); start += cols {
		row := o.sums[start:][:cols-1]
		right, below := o.sums[start+1:][:len(row)], o.sums[start+cols:][:len(row)]
		toRight, toBelow := across[start:][:len(row)], down[start:][:len(row)]
		for i, sum := range row {
			toRight[i], toBelow[i] = float32(right[i]-sum)/blockPixels, float32(below[i]-sum)/blockPixels
		}
	}
	var total int
	for _, sum := range o.sums {
		total += int(sum)
	}
	o.level = float32(total) / float32(len(pix))
	overlap, usual := core.Dot(o.edges, o.Edges), core.Norm(o.Edges)+scalar.Negligible
	o.match, o.share = overlap/(usual*core.Norm(o.edges)+scalar.Negligible), overlap/(usual*usual)
}

// learn adds the latest picture to the view.
func (o *outlineMeter) learn() {
	// A settled view changes so slowly that one picture in several will do.
	const stride = 5
	rate := float32(stride) / viewFrames
	o.skipped++
	if o.Frames < viewFrames {
		o.Frames++
		rate = 1 / float32(o.Frames)
	} else if o.skipped%stride != 0 {
		return
	}
	o.usualLevel = cmp.Or(o.usualLevel, o.level)
	o.usualLevel += rate * (o.level - o.usualLevel)
	o.Match += rate * (o.match - o.Match)
	for i, edge := range o.edges {
		o.Edges[i] += rate * (edge + scalar.Negligible - o.Edges[i])
	}
}

func (o *outlineMeter) detailed() bool {
	return o.Frames >= settledFrames && meanSize(o.Edges) >= leastDetail
}

// reliable reports whether the view's absence would mean anything.
func (o *outlineMeter) reliable() bool { return o.Match >= steadyMatch && o.detailed() }

// present reports whether the latest picture shows the view.
func (o *outlineMeter) present() bool { return o.match >= sameMatch || o.share >= sameShare }

// hidden reports whether the latest picture shows next to nothing.
func (o *outlineMeter) hidden() bool {
	if o.share > 2*hiddenShare && o.match >= sameMatch {
		return false
	}
	detail := meanSize(o.edges)
	return detail < leastDetail && detail < hiddenShare*meanSize(o.Edges) && o.detailed()
}

func meanSize(values []float32) float32 {
	var even, odd float32 // two sums, so that an addition need not wait for the last
	for i := 1; i < len(values); i += 2 {
		even, odd = even+scalar.Abs(values[i-1]), odd+scalar.Abs(values[i])
	}
	return (even + odd) / float32(len(values))
}
