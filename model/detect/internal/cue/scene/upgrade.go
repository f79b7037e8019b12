package scene

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/memory"
	"github.com/oddcam/oddcam/model/detect/internal/section"
)

// A regionAtom is one look that a region had, in a model of format 2. The regions were
// squares of keptSide, evenly along a picture of that height.
type regionAtom struct {
	Pixels               []uint8
	Nearest, First, Last time.Duration
	// Credit is zero for a look that had only just come.
	Credit int
}

// Upgrade cuts the atoms in a section of a model of format 2 into blocks, which were learned from
// some footage. The finest scale has more detail than they kept, so it starts afresh.
func (c *Pixels) Upgrade(data []byte, footage time.Duration, a *memory.Account) error {
	var regions [][]regionAtom
	if _, err := section.Decode(data, 1, &regions); err != nil {
		return err
	}
	aspect := float64(max(c.grid.Cols, c.grid.Rows)) / float64(min(c.grid.Cols, c.grid.Rows))
	length := 4 * int(math.Round(min(aspect, 2.5)*keptSide/4))
	old := image.NewGray(image.Rectangle{Max: c.upright(image.Pt(length, keptSide))})
	for i, atoms := range regions {
		corner := c.upright(image.Pt((length-keptSide)*i/max(len(regions)-1, 1), 0))
		slices.SortFunc(atoms, func(a, b regionAtom) int { return cmp.Compare(b.Nearest, a.Nearest) })
		for _, atom := range atoms {
			if len(atom.Pixels) != keptSide*keptSide {
				return errors.New("a dictionary is out of range")
			}
			for y := range keptSide {
				copy(old.Pix[(corner.Y+y)*old.Stride+corner.X:][:keptSide], atom.Pixels[y*keptSide:])
			}
			c.inherit(old, image.Rect(0, 0, keptSide, keptSide).Add(corner), atom)
		}
	}
	for measure := markedScale; measure < len(sizes); measure++ {
		a.InheritUsual(measure, footage, func(int) float32 { return 0 })
	}
	return nil
}

// inherit gives the part of a picture that an atom covered to the blocks within it, where
// there is room and it is new.
func (c *Pixels) inherit(old *image.Gray, region image.Rectangle, from regionAtom) {
	a := atom{Born: minutes(from.First), Last: minutes(from.Last), Use: int32(from.Nearest.Seconds())}
	if from.Credit > 0 {
		a.Born = min(a.Born, a.Last-minutes(maturity))
	}
	for _, s := range c.scales[markedScale:] {
		c.shrinker.Shrink(s.picture, old)
		covered := core.Rescale(region, old.Rect.Size(), s.picture.Rect.Size()).Inset(-1)
		for i := range s.blocks {
			b := &s.blocks[i]
			if !b.bounds.In(covered) || len(b.Atoms) == maxAtoms {
				continue
			}
			b.seen = lookAt(s.picture, b.bounds.Min)
			c.coder.search(b, 1, a.Last)
			if float32(b.distance) > b.Bar {
				b.add(&b.seen, a, a.Last)
			}
		}
	}
}
