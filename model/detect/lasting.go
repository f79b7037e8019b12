package detect

import (
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue/scene"
)

// A change must last lastingFor, or a sixth of short footage, and in any case for lastingLooks.
const lastingFor, lastingLooks = 10 * time.Minute, 6

// A Look is a picture as it is compared with others of its recording.
type Look struct {
	// Picture has sides that are multiples of 8. Vectors are a network's for it, if any.
	Picture *image.Gray
	Vectors []uint8
}

// LookAt returns a picture's. The network may be nil.
func LookAt(picture *image.Gray, n Network) (l Look, err error) {
	l.Picture = image.NewGray(image.Rect(0, 0, 160, 96))
	new(core.Shrinker).Shrink(l.Picture, picture)
	if n != nil && n.Name() != "" {
		l.Vectors, err = n.Vectors(picture, l.Picture.Rect.Max.Mul(2))
	}
	return l, err
}

// A LastingChange came between two looks, which it gives by their indices.
type LastingChange = scene.Change

// A Comparison finds when a region changed for good, by the measure of the detector's scene cue. Unlike a
// [Detector] it looks both ways in time.
type Comparison struct {
	// Region is the whole picture if it is nil.
	Region Polygon
	Ignore []Polygon
	// There are to be about Count looks, which are Period apart.
	Count  int
	Period time.Duration
	// Least is the lowest score that is wanted. From 1, a change is seldom of the light.
	Least float32

	finder *scene.Finder
}

// Add takes the next look. All must be of one size.
func (c *Comparison) Add(l Look) {
	if c.finder == nil {
		blocks := l.Picture.Rect.Size().Div(core.BlockSide)
		c.finder = &scene.Finder{
			Blocks: blocks, Weights: c.weights(blocks), Least: c.Least,
			Span: max(lastingLooks, min(int(lastingFor/max(c.Period, time.Second)), c.Count/6)),
		}
	}
	c.finder.Add(l.Picture, l.Vectors)
}

// weights returns how much of each block counts.
func (c *Comparison) weights(blocks image.Point) []float32 {
	weights, size := make([]float32, blocks.X*blocks.Y), blocks.Mul(core.BlockSide)
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		has := func(p Polygon) bool {
			return p.contains((float64(x)+0.5)/float64(size.X), (float64(y)+0.5)/float64(size.Y))
		}
		if (c.Region == nil || has(c.Region)) && !slices.ContainsFunc(c.Ignore, has) {
			weights[y/core.BlockSide*blocks.X+x/core.BlockSide]++
		}
	}
	return weights
}

// Changes returns them in order of time, after the last look.
func (c *Comparison) Changes() []LastingChange {
	if c.finder == nil {
		return nil
	}
	return c.finder.Finish()
}
