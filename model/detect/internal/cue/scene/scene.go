// Package scene is the cue of how a place looks: a van in a yard, someone lying where nobody
// lies, or a room in use in the dark.
//
// The picture is shrunk to several sizes, and each is cut into 8×8 blocks. A block is coded
// against a dictionary of the looks that it has had, and the outlier step keeps the part of the
// residual that lasts. Each size is a measure of its own, so the memory learns for every place
// how much each is worth there.
package scene

import (
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/event"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
)

// Name is the cue's.
const Name = "scene"

const (
	samplePeriod = 2 * time.Second
	// leastNews is how much is unexplained, in logarithms of brightness, at the least threshold.
	leastNews = 0.025
)

// A size says how many pixels a tile has each way at one scale, and over how many tiles
// what is unexplained is pooled. The smallest pictures see most of the view in one block.
type size struct {
	tileSide, pool int
	// margin is higher where there are more blocks, of which some stand out by chance.
	margin float32
}

var sizes = [...]size{{8, 2, 1.2}, {4, 2, 1.15}, {2, 3, 1.1}, {1, 5, 1}}

var unusualScene = &event.Cause{
	Name: "unusual_scene", Group: cue.Lasting, Patience: cue.LastingPatience,
}

// A Cue implements [cue.Cue], [cue.Learner], [cue.Markable] and [cue.Seeker].
type Cue struct {
	grid core.Grid
	// tiles is the size of the picture in tiles, which are the memory's places.
	tiles image.Point
	// ignored is the camera's mask, and masked the copy that the scales have.
	ignored, masked []bool
	scales          [len(sizes)]*scale
	coder           coder
	marks           marks
	// waited is the footage since the last sample, which stood for elapsed and was taken at an age.
	waited, elapsed, taken time.Duration
	sampled                bool
	// restored says that there has been no sample since it was.
	restored bool
	// readings are of the last sample, and lent is the copy that a caller has.
	readings, lent []cue.Reading
}

// New returns a cue that has learned nothing. It reads ignored afresh for each sample.
func New(grid core.Grid, ignored []bool, m Method) *Cue {
	c := &Cue{grid: grid, tiles: memory.Places(grid), ignored: ignored, masked: make([]bool, len(ignored))}
	for i, size := range sizes {
		c.scales[i] = newScale(c.tiles, size, m)
	}
	most := len(sizes) * c.tiles.X * c.tiles.Y
	c.readings, c.lent = make([]cue.Reading, 0, most), make([]cue.Reading, 0, most)
	c.marks = newMarks(c.tiles)
	return c
}

// Spec implements [cue.Cue]. Until it has seen the light of a whole day, it finds each hour's unusual.
func (c *Cue) Spec() cue.Spec {
	spec := cue.Spec{Name: Name, Hold: 0.7}
	for _, size := range sizes {
		spec.Measures = append(spec.Measures, memory.Measure{
			Name: fmt.Sprint("look/", size.tileSide), Least: leastNews, Margin: size.margin, Share: 0.4, Fewest: 1, Most: 28,
			Needs: 23 * time.Hour,
		})
	}
	return spec
}

// Read implements [cue.Cue]. Between samples, the readings stay as they were.
func (c *Cue) Read(f *cue.Frame) []cue.Reading {
	c.waited += f.Elapsed
	c.sampled = c.waited >= samplePeriod
	if c.sampled {
		c.elapsed, c.waited = max(f.Elapsed, samplePeriod), c.waited%samplePeriod
		c.sample(f)
	}
	c.lent = append(c.lent[:0], c.readings...)
	return c.lent
}

func (c *Cue) sample(f *cue.Frame) {
	if !slices.Equal(c.masked, c.ignored) {
		copy(c.masked, c.ignored)
		for _, s := range c.scales {
			s.mask(c.grid, c.masked)
		}
	}
	// With no clock, a saved model may be of any other time.
	resumed := f.Age-c.taken > maturity || (c.restored && f.Clock.IsZero())
	c.taken, c.restored = f.Age, false
	load(c.scales[:], plane{f.Pix, c.grid.Size()})
	for _, s := range c.scales[markedScale:] {
		s.code(&c.coder, f.Age, nil)
	}
	c.marks.excuse(c.scales[markedScale], c.tiles)
	c.scales[0].code(&c.coder, f.Age, c.marks.excused) // whose blocks are the tiles
	c.readings = c.readings[:0]
	for measure, s := range c.scales {
		s.outliers.advance(c.elapsed, resumed)
		c.note(measure)
	}
	c.consider(f.Age)
}

// note adds a scale's news to the readings.
func (c *Cue) note(measure int) {
	for tile, news := range c.scales[measure].outliers.news {
		if news > leastNews/8 {
			area := rescale(pixelAt(tile, c.tiles), c.tiles, image.Pt(c.grid.Cols, c.grid.Rows))
			c.readings = append(c.readings, cue.Over(c.grid, area, measure, news, unusualScene))
		}
	}
}

// load shrinks a picture to each scale, by way of the one before.
func load(scales []*scale, from plane) {
	for _, s := range scales {
		s.shrinker.shrink(s.picture, from)
		from = s.picture
	}
}

// Learn implements [cue.Learner]. It learns from events too, but no look explains another for hours.
func (c *Cue) Learn(f *cue.Frame, _ []image.Rectangle) error {
	if !c.sampled {
		return nil
	}
	for _, s := range c.scales {
		for i := range s.blocks {
			s.blocks[i].learn(f.Age, c.elapsed)
		}
	}
	return nil
}
