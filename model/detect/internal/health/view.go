package health

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// A view is a mean over about viewFrames pictures, and means something after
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

// An Outline is what a view has learned. Its field names are stored.
type Outline struct {
	// Edges holds the mean step in brightness from each block to the next, across
	// and then down. Their pattern outlasts a change of light.
	Edges []float32
	// Match is the pictures' mean correlation with them.
	Match float32
	// Frames counts the pictures, up to viewFrames.
	Frames int
}

// A view recognises what the camera usually sees.
type view struct {
	Outline
	grid core.Grid

	// These are of the latest picture.
	edges        []float32
	match, share float32

	skipped int
	black   []uint8
	sums    []int32
}

func newView(grid core.Grid) view {
	return view{
		Outline: Outline{Edges: make([]float32, 2*grid.Cells())}, grid: grid, edges: make([]float32, 2*grid.Cells()),
		black: make([]uint8, grid.Cols*blockPixels), sums: make([]int32, grid.Cells()),
	}
}

// look compares a picture with the view.
func (v *view) look(pix []uint8) {
	v.grid.SumBlocks(v.sums, pix, v.black)
	cols := v.grid.Cols
	across, down := v.edges[:len(v.sums)], v.edges[len(v.sums):]
	for start := 0; start+cols < len(v.sums); start += cols {
		row := v.sums[start:][:cols-1]
		right, below := v.sums[start+1:][:len(row)], v.sums[start+cols:][:len(row)]
		toRight, toBelow := across[start:][:len(row)], down[start:][:len(row)]
		for i, sum := range row {
			toRight[i], toBelow[i] = float32(right[i]-sum)/blockPixels, float32(below[i]-sum)/blockPixels
		}
	}
	overlap, usual := core.Dot(v.edges, v.Edges), core.Norm(v.Edges)+scalar.Negligible
	v.match, v.share = overlap/(usual*core.Norm(v.edges)+scalar.Negligible), overlap/(usual*usual)
}

// learn adds the latest picture to the view.
func (v *view) learn() {
	// A settled view changes so slowly that one picture in several will do.
	const stride = 5
	rate := float32(stride) / viewFrames
	v.skipped++
	if v.Frames < viewFrames {
		v.Frames++
		rate = 1 / float32(v.Frames)
	} else if v.skipped%stride != 0 {
		return
	}
	v.Match += rate * (v.match - v.Match)
	for i, edge := range v.edges {
		v.Edges[i] += rate * (edge + scalar.Negligible - v.Edges[i])
	}
}

func (v *view) detailed() bool { return v.Frames >= settledFrames && meanSize(v.Edges) >= leastDetail }

// reliable reports whether the view's absence would mean anything.
func (v *view) reliable() bool { return v.Match >= steadyMatch && v.detailed() }

// present reports whether the latest picture shows the view.
func (v *view) present() bool { return v.match >= sameMatch || v.share >= sameShare }

// hidden reports whether the latest picture shows next to nothing.
func (v *view) hidden() bool {
	if v.share > 2*hiddenShare && v.match >= sameMatch {
		return false
	}
	detail := meanSize(v.edges)
	return detail < leastDetail && detail < hiddenShare*meanSize(v.Edges) && v.detailed()
}

func meanSize(values []float32) float32 {
	var even, odd float32 // two sums, so that an addition need not wait for the last
	for i := 1; i < len(values); i += 2 {
		even, odd = even+scalar.Abs(values[i-1]), odd+scalar.Abs(values[i])
	}
	return (even + odd) / float32(len(values))
}
