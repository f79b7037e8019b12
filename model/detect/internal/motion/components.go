package motion

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
)

// componentResidual is the length from which a residual is part of something unusual.
const componentResidual = 0.3

// components finds the connected groups of unusual blocks, by union and find.
type components struct {
	parents []int32
	bulks   []float32
}

// measure returns the bulk of each block's component, which is the sum of the lengths
// of its residuals. A block in no component has zero.
func (c *components) measure(residuals *core.Matrix, neighbours []graph.Edge) []float32 {
	c.parents, c.bulks = core.Zeros(c.parents, residuals.Rows), core.Zeros(c.bulks, residuals.Rows)
	for i := range c.parents {
		c.parents[i] = int32(i)
		if length := core.Norm(residuals.Row(i)); length >= componentResidual {
			c.bulks[i] = length
		}
	}
	for _, e := range neighbours {
		if a, b := c.root(e.From), c.root(e.To); a != b && c.bulks[a] > 0 && c.bulks[b] > 0 {
			c.parents[b] = a
			c.bulks[a] += c.bulks[b]
		}
	}
	for i := range c.parents {
		c.bulks[i] = c.bulks[c.root(int32(i))]
	}
	return c.bulks
}

func (c *components) root(i int32) int32 {
	for c.parents[i] != i {
		c.parents[i] = c.parents[c.parents[i]]
		i = c.parents[i]
	}
	return i
}
