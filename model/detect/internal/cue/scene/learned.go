package scene

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/errand"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/light"
)

// LearnedName is that of [Learned].
const LearnedName = "network"

const (
	// The network is shown about inputPixels, in multiples of inputStep, and has a vector for each cellSide of them.
	inputPixels, inputStep, cellSide = 320 * 192, 32, 16
	// It looks each lookPeriod while a quarter of some cell has changed by a logarithm of stirred, and else
	// each stillPeriod.
	lookPeriod, stirred, stillPeriod = 4 * time.Second, 0.08, 2 * time.Minute
	// With the pixels for its witness it is the surest of the cues, and has so many portions of the day's events.
	portions = 4
)

// The nearest of these vectors explain too much, so all the atoms are fitted.
var vectors = kind{name: "look/network", tileSide: side, pool: 2, fitted: 24, margin: 1.2, isLearned: true}

// Learned is the cue whose looks are a network's vectors. It takes no memory until there is one.
type Learned struct {
	sampler
	method Method
	// network is the name of the one whose looks the blocks have kept, from so much footage.
	network string
	footage time.Duration

	// now is the latest frame, much shrunk, and shown the one that was last looked at, at some age.
	now, shown *image.Gray
	shownAt    time.Duration
	shrinker   core.Shrinker
	asking     errand.Errand[[]uint8]
	// planes are the latest answer, or nil.
	planes []uint8
}

// NewLearned is as [New].
func NewLearned(grid core.Grid, ignored []bool, m Method) *Learned {
	m.BuildUp = min(m.BuildUp, lookPeriod) // what shifts about keeps much of its vector
	return &Learned{sampler: newSampler(grid, ignored), method: m}
}

// Spec implements [cue.Cue]. The pixels watch meanwhile, so it can take a day to learn its dictionaries,
// and then one to find its threshold.
func (*Learned) Spec() cue.Spec {
	spec := newSpec(LearnedName, vectors)
	spec.Networked, spec.Witness = true, Name
	m := &spec.Measures[0]
	m.Intermittent, m.Rehearses, m.Portions = true, firstDay, portions
	return spec
}

// Network returns the name of the one that it has learned with, if any.
func (c *Learned) Network() string { return c.network }

// open starts on a network, and forgets the looks of any other.
func (c *Learned) open(network string) {
	const mostEnlarged = 2
	size := c.grid.Size()
	zoom := min(mostEnlarged, math.Sqrt(inputPixels/float64(size.X*size.Y)))
	cells := func(side int) int {
		return inputStep / cellSide * max(1, int(math.Round(zoom*float64(side)/inputStep)))
	}
	tiles := image.Pt(cells(size.X), cells(size.Y))
	*c = *NewLearned(c.grid, c.ignored, c.method)
	c.network, c.scales = network, []*scale{newScale(tiles, vectors, c.method)}
	c.now, c.shown = image.NewGray(image.Rectangle{Max: tiles.Mul(2)}), image.NewGray(image.Rectangle{Max: tiles.Mul(2)})
}

// Read implements [cue.Cue].
func (c *Learned) Read(f *cue.Frame) []cue.Reading {
	if !c.isDue(f, lookPeriod) {
		return c.lend()
	}
	if name := f.Network.Name(); name != c.network {
		c.open(name)
	}
	if err := c.look(f); err != nil && !f.Live { // a live camera goes on with its pixels
		c.failure = fmt.Errorf("the network: %w", err)
	}
	if c.planes != nil {
		c.sample(f)
	}
	if c.planes == nil || c.footage < firstDay {
		c.readings = c.readings[:0]
	}
	return c.lend()
}

// look asks the network if the picture has changed, and takes any answer.
func (c *Learned) look(f *cue.Frame) error {
	var patience time.Duration
	if !c.asking.IsOut() && c.isStale(f) {
		c.now, c.shown, c.shownAt = c.shown, c.now, f.Age
		network, picture, input := f.Network, c.grid.Picture(bytes.Clone(f.Pix)), c.scales[0].tiles.Mul(cellSide)
		c.asking.Start(func() ([]uint8, error) { return network.Vectors(picture, input) })
		patience = f.Patience()
	}
	if planes, isDone, err := c.asking.Collect(patience); isDone {
		c.planes = planes
		return err
	}
	return nil
}

func (c *Learned) isStale(f *cue.Frame) bool {
	c.shrinker.Shrink(c.now, c.grid.Picture(f.Pix))
	isLike := func(a, b uint8) bool { return scalar.Abs(light.Logarithms[a]-light.Logarithms[b]) <= stirred }
	return c.planes == nil || (f.Age-c.shownAt).Abs() >= stillPeriod || !slices.EqualFunc(c.now.Pix, c.shown.Pix, isLike)
}

func (c *Learned) sample(f *cue.Frame) {
	c.begin(f, max(f.Elapsed, lookPeriod))
	c.footage += c.elapsed
	s := c.scales[0]
	for i := range s.blocks {
		s.blocks[i].see(vectorAt(c.planes, i, len(s.blocks)))
	}
	s.code(&c.coder, f.Age, nil)
	c.finish()
}

// vectorAt returns that of one of so many cells.
func vectorAt(planes []uint8, cell, cells int) (vector packed) {
	for plane := range vector {
		vector[plane] = simd.Bias
		if at := plane*cells + cell; at < len(planes) {
			vector[plane] = planes[at]
		}
	}
	return vector
}
