package scene

import (
	"image"
	"math"
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	// A lasting change has a mean distance of at least pixelsChange and vectorsChange, taken together.
	pixelsChange, vectorsChange = 16.5 * pixels, 9 * 48
	// calmShare of that is enough where the rest of the picture is just as it was, since no light explains it.
	calmShare = 0.5
	// fewest is how many pictures it must have on each side, at an end of the recording. A walker may be in two.
	fewest = 4
	// Changes in successive pictures are one, while they keep so much of the least score, and until that rises again.
	ongoing = 0.8
)

// A Change came between two pictures of a recording, and lasted.
type Change struct {
	// After is the index of the first picture that surely has it, and Before that of the last that surely has not.
	Before, After int
	// ClearBefore and ClearAfter are those that show each side best.
	ClearBefore, ClearAfter int
	// Score is over the least that is sure to be no change of the light.
	Score float32
	// Pool has the blocks in which it is greatest.
	Pool image.Rectangle

	// sides has the looks of those blocks, before and after.
	sides [2][]packed
}

// A Finder compares each moment's earlier pictures with its later ones, block by block, and keeps the least
// distance. So whoever passes counts for nothing. What most blocks share is light or weather, and is taken off.
type Finder struct {
	// Blocks is the size of a picture in those, and Weights has the share of each that is in the region.
	Blocks  image.Point
	Weights []float32
	// Span is how many pictures a change must last, and Least is its lowest score.
	Span  int
	Least float32

	// recent has the latest pictures, of which there have been count. Each has its pixels' looks, and then any vectors.
	recent  [][2][]packed
	count   int
	changes []Change
	// latest is the index of the last picture at which one was going on, with that score.
	latest int
	score  float32
}

// Add takes the next picture, and the network's planes for it if there are any.
func (f *Finder) Add(picture *image.Gray, planes []uint8) {
	var looks [2][]packed
	for i := range f.Weights {
		looks[0] = append(looks[0], lookAt(picture, pixelAt(i, f.Blocks.X).Min.Mul(side)))
		if len(planes) > 0 {
			looks[1] = append(looks[1], vectorAt(planes, i, len(f.Weights)))
		}
	}
	f.recent = append(f.recent[max(0, len(f.recent)-2*f.Span-1):], looks)
	f.count++
	f.judge(f.count - 1 - f.Span)
}

// Finish returns the changes, in order of time.
func (f *Finder) Finish() []Change {
	for at := f.count - f.Span; at <= f.count-fewest; at++ {
		f.judge(at)
	}
	return slices.DeleteFunc(f.changes, func(c Change) bool { return c.Score < f.Least })
}

func (f *Finder) picture(at int) [2][]packed { return f.recent[len(f.recent)-f.count+at] }

// judge looks for a change that came just before a picture. Near an end of the recording, it uses what there is.
func (f *Finder) judge(at int) {
	if at < fewest {
		return
	}
	var before, after []int
	for _, away := range []int{0, 1, f.Span / 3, 2 * f.Span / 3, f.Span} {
		before, after = append(before, max(at-1-away, 0)), append(after, min(at+away, f.count-1))
	}
	scores := f.pooled(0, before, after, pixelsChange)
	if f.picture(at)[1] != nil {
		for i, learned := range f.pooled(1, before, after, vectorsChange) {
			scores[i] = scalar.Sqrt(scores[i] * learned)
		}
	}
	best := slices.Max(scores)
	if best < ongoing*f.Least {
		return
	}
	if len(f.changes) == 0 || f.latest < at-1 || (at > f.changes[len(f.changes)-1].After && best > f.score) {
		f.changes = append(f.changes, Change{})
	}
	f.latest, f.score = at, best
	if c := &f.changes[len(f.changes)-1]; best > c.Score {
		corner := pixelAt(slices.Index(scores, best), f.Blocks.X).Min
		c.Score, c.Pool = best, image.Rect(0, 0, 2, 2).Add(corner)
		c.Before, c.After = before[2], after[2]
		c.ClearBefore, c.sides[0] = f.typical(before, c.Pool)
		c.ClearAfter, c.sides[1] = f.typical(after, c.Pool)
	}
}

// pooled returns the change of each 2×2 blocks, by the index of the first, over some unit.
func (f *Finder) pooled(source int, before, after []int, unit float32) []float32 {
	distances := make([]float32, len(f.Weights))
	for i := range distances {
		least := int32(math.MaxInt32)
		for _, a := range before {
			for _, b := range after {
				least = min(least, f.picture(a)[source][i].distance(&f.picture(b)[source][i]))
			}
		}
		distances[i] = float32(least) / unit
	}
	shared := core.Quantile(slices.Clone(distances), 0.5)
	pools, fullest := make([]float32, len(distances)), float32(scalar.Negligible)
	for first := range len(pools) - f.Blocks.X {
		var weight float32
		for _, i := range []int{first, first + 1, first + f.Blocks.X, first + f.Blocks.X + 1} {
			if (first+1)%f.Blocks.X > 0 {
				pools[first] += f.Weights[i] * max(0, distances[i]-shared)
				weight += f.Weights[i]
			}
		}
		fullest = max(fullest, weight)
	}
	core.Scale(pools, 1/(fullest*min(1, calmShare+shared)))
	return pools
}

// typical returns which of some pictures is most like the rest in a pool, and its looks there.
func (f *Finder) typical(among []int, pool image.Rectangle) (at int, looks []packed) {
	within := func(at int) (looks []packed) {
		for i := range 4 {
			block := pool.Min.Add(pixelAt(i, 2).Min)
			looks = append(looks, f.picture(at)[0][block.Y*f.Blocks.X+block.X])
		}
		return looks
	}
	spread := func(a int) (total int) {
		for _, b := range among {
			total += distance(within(a), within(b))
		}
		return total
	}
	at = slices.MinFunc(among, func(a, b int) int { return spread(a) - spread(b) })
	return at, within(at)
}

func distance(a, b []packed) (total int) {
	for i := range a {
		total += int(a[i].distance(&b[i]))
	}
	return total
}

// Leaning runs from 1 for a picture that is just as before the change, to -1 for one that is just as after it.
func (c Change) Leaning(picture *image.Gray) float64 {
	var looks []packed
	for i := range 4 {
		looks = append(looks, lookAt(picture, c.Pool.Min.Add(pixelAt(i, 2).Min).Mul(side)))
	}
	before, after := distance(looks, c.sides[0]), distance(looks, c.sides[1])
	return float64(after-before) / float64(max(after+before, 1))
}
