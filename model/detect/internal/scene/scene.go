// Package scene is the cue of how a place looks: someone lying where nobody lies,
// furniture moved, or a room in use in the dark.
//
// Every two seconds a thumbnail is cut into a few large regions. Each is coded against
// a dictionary of the looks that it has had, and the outlier step keeps the part of
// the residual that lasts. The dictionaries are robust by trimming: a look that was
// an outlier explains nothing until it has come on several occasions.
package scene

import (
	"errors"
	"image"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/cue"
	"github.com/oddcam/oddcam/model/detect/internal/rarity"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

const (
	samplePeriod = 2 * time.Second
	// A tile is part of what is unexplained if it has blockShare of the energy of the
	// strongest one near it.
	blockShare = 0.25
)

// tail puts the default threshold at about two tiles that are wholly unexplained.
var tail = rarity.Tail{Start: 0.04, Scale: 0.025}

// A Cue implements [cue.Cue] and [cue.Markable].
type Cue struct {
	// ignored is the camera's mask, and masked the copy that the looks were made with.
	ignored, masked []bool
	thumbnail       *thumbnail
	regions         []*region
	coder           coder
	outliers        *outlierMap
	// cells lists the grid's cells in each tile.
	cells [][]int

	// waited is the time since the last sample, and taken the view's age then.
	waited, taken time.Duration
	sampled       bool
	blocks        []cue.Block
	// kept is the thumbnail in which the latest event was strongest, by keptStrength.
	kept         []uint8
	keptStrength float32
}

// New returns a cue that has learned nothing. It reads ignored afresh for each sample.
func New(grid core.Grid, ignored []bool, m Method) *Cue {
	t := newThumbnail(grid)
	c := &Cue{
		ignored: ignored, masked: make([]bool, len(ignored)), thumbnail: t, outliers: newOutlierMap(t, m),
		kept: make([]uint8, len(t.pix)), blocks: make([]cue.Block, 0, grid.Cells()),
	}
	c.cells = cellsByTile(grid, c.outliers.tiles)
	for _, corner := range t.regions() {
		c.regions = append(c.regions, newRegion(corner))
	}
	return c
}

// cellsByTile divides a grid among the tiles. In a coarse one, tiles share a cell.
func cellsByTile(grid core.Grid, tiles image.Point) [][]int {
	cells := make([][]int, tiles.X*tiles.Y)
	for tile := range cells {
		x, y := tile%tiles.X, tile/tiles.X
		area := rescale(image.Rect(x, y, x+1, y+1), tiles, image.Pt(grid.Cols, grid.Rows))
		for row := area.Min.Y; row < area.Max.Y; row++ {
			for col := area.Min.X; col < area.Max.X; col++ {
				cells[tile] = append(cells[tile], row*grid.Cols+col)
			}
		}
	}
	return cells
}

// Tail implements [cue.Cue].
func (c *Cue) Tail() *rarity.Tail { return &tail }

// Score implements [cue.Cue]. Between samples, the blocks stay as they were.
func (c *Cue) Score(f *cue.Frame) []cue.Block {
	c.waited += f.Elapsed
	c.sampled = c.waited >= samplePeriod
	if !c.sampled {
		return c.blocks
	}
	c.waited %= samplePeriod
	if f.Age-c.taken > settledAfter {
		clear(c.outliers.outliers.Data) // they are of another time
	}
	c.taken = f.Age
	if !slices.Equal(c.masked, c.ignored) {
		c.remask()
	}
	c.thumbnail.load(f.Pix)
	for _, r := range c.regions {
		r.sample(c.thumbnail, &c.coder, f.Age)
	}
	c.outliers.advance(c.regions)
	c.findBlocks()
	return c.blocks
}

func (c *Cue) remask() {
	copy(c.masked, c.ignored)
	c.thumbnail.mask(c.masked)
	for _, r := range c.regions {
		r.remask(c.thumbnail)
	}
}

// findBlocks gives the blocks that are unexplained the strength of all around them.
func (c *Cue) findBlocks() {
	c.blocks = c.blocks[:0]
	for tile, energy := range c.outliers.energies {
		if energy == 0 {
			continue
		}
		mean, largest := c.outliers.around(tile)
		if energy < blockShare*largest {
			continue
		}
		for _, cell := range c.cells[tile] {
			if !c.masked[cell] {
				c.blocks = append(c.blocks, cue.Block{Cell: cell, Strength: scalar.Sqrt(mean), Cause: cue.UnusualScene})
			}
		}
	}
}

// Learn implements [cue.Cue].
func (c *Cue) Learn(f *cue.Frame, events []image.Rectangle) error {
	if !c.sampled {
		return nil
	}
	for _, r := range c.regions {
		area := rescale(squareAt(r.corner), c.thumbnail.size, c.thumbnail.grid.Size())
		r.learn(f.Age, samplePeriod, slices.ContainsFunc(events, area.Overlaps))
	}
	return nil
}

// Interrupt implements [cue.Cue]. How a place looks outlasts a lost frame.
func (c *Cue) Interrupt() {}

const sectionVersion = 1

// Save implements [section.Part].
func (c *Cue) Save() []byte {
	var dictionaries [][]atom
	for _, r := range c.regions {
		dictionaries = append(dictionaries, r.atoms)
	}
	return section.Encode(sectionVersion, dictionaries)
}

// Restore implements [section.Part].
func (c *Cue) Restore(data []byte) error {
	var dictionaries [][]atom
	if _, err := section.Decode(data, sectionVersion, &dictionaries); err != nil {
		return err
	}
	if len(dictionaries) != len(c.regions) {
		return errors.New("the regions do not fit the grid")
	}
	for i, atoms := range dictionaries {
		if len(atoms) > maxAtoms || slices.ContainsFunc(atoms, func(a atom) bool { return len(a.Pixels) != regionPixels }) {
			return errors.New("a dictionary is out of range")
		}
		c.regions[i].atoms = append(c.regions[i].atoms, atoms...)
	}
	c.remask()
	return nil
}
