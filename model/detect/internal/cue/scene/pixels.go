package scene

import (
	"image"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
)

// Name is that of [Pixels].
const Name = "scene"

const samplePeriod = 2 * time.Second

// sizes are the picture's. The smaller two have much of the view in each block, where fitted atoms explain too much.
var sizes = [...]kind{
	{name: "look/8", tileSide: 8, pool: 2, fitted: 12, nearest: 12, margin: 1.2, share: 0.4},
	{name: "look/4", tileSide: 4, pool: 2, fitted: 12, nearest: 12, margin: 1.15, share: 0.4},
	{name: "look/2", tileSide: 2, pool: 3, nearest: 12, margin: 1.1, share: 0.4},
	{name: "look/1", tileSide: 1, pool: 5, nearest: 12, margin: 1, share: 0.4},
}

// Pixels is the cue whose looks are 8×8 pixels of the picture at several sizes. Each size is a measure of
// its own, so the memory learns for every place how much each is worth there. It is [cue.Markable].
type Pixels struct {
	sampler
	shrinker core.Shrinker
	marks    marks
}

// New returns a cue that has learned nothing. It reads ignored afresh for each sample.
func New(grid core.Grid, ignored []bool, m Method) *Pixels {
	tiles := memory.Places(grid)
	c := &Pixels{sampler: newSampler(grid, ignored), marks: newMarks(tiles)}
	for _, size := range sizes {
		c.scales = append(c.scales, newScale(tiles, size, m))
	}
	most := len(sizes) * tiles.X * tiles.Y
	c.readings, c.lent = make([]cue.Reading, 0, most), make([]cue.Reading, 0, most)
	return c
}

// Spec implements [cue.Cue].
func (*Pixels) Spec() cue.Spec { return newSpec(Name, sizes[:]...) }

// Read implements [cue.Cue].
func (c *Pixels) Read(f *cue.Frame) []cue.Reading {
	if !c.isDue(f, samplePeriod) {
		return c.lend()
	}
	c.begin(f, max(f.Elapsed, samplePeriod))
	c.load(c.scales, c.grid.Picture(f.Pix))
	for _, s := range c.scales[markedScale:] {
		s.code(&c.coder, f.Age, nil)
	}
	c.marks.excuse(c.scales[markedScale])
	c.scales[0].code(&c.coder, f.Age, c.marks.excused) // whose blocks are the tiles
	if c.finish() {
		copy(c.marks.kept.Pix, c.scales[markedScale].picture.Pix)
	}
	return c.lend()
}

// load shrinks a picture to each of some scales, by way of the one before, and gives the blocks their looks.
func (c *Pixels) load(scales []*scale, from *image.Gray) {
	for _, s := range scales {
		c.shrinker.Shrink(s.picture, from)
		for i := range s.blocks {
			s.blocks[i].see(lookAt(s.picture, s.blocks[i].bounds.Min))
		}
		from = s.picture
	}
}
