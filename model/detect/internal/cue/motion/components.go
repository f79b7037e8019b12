package motion

import (
	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/graph"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// componentResidual is the length from which a residual is part of something unusual.
const componentResidual = 0.3

// A component is a connected group of unusual blocks. It holds sums over them, by
// their weights.
type component struct {
	// size counts the blocks, and speed is the logarithm of theirs over the usual.
	size, speed, flatness float32
	// cutOff says that it touches the picture's border, so it may be larger than it looks.
	cutOff bool
}

func (c *component) add(other component) {
	c.size += other.size
	c.speed += other.speed
	c.flatness += other.flatness
	c.cutOff = c.cutOff || other.cutOff
}

// components finds those of a frame, by union and find.
type components struct {
	parents []int32
	found   []component
}

// measure returns each block's component, whose size is zero if it is in none.
func (c *components) measure(
	grid core.Grid, p *places, frame []flow.Observation, residuals *core.Matrix, neighbours []graph.Edge,
) []component {
	c.parents, c.found = core.Zeros(c.parents, len(frame)), core.Zeros(c.found, len(frame))
	for i := range frame {
		c.parents[i] = int32(i)
		if core.Norm(residuals.Row(i)) < componentResidual {
			continue
		}
		o := &frame[i]
		at := grid.Locate(int(o.Cell))
		c.found[i] = component{
			size: o.Mass(), speed: o.Mass() * (o.LogSpeed() - p.Speed.Mean[o.Cell]), flatness: o.Mass() * o.LevelShare(),
			cutOff: min(at.X, at.Y, grid.Cols-1-at.X, grid.Rows-1-at.Y) <= 1,
		}
	}
	for _, e := range neighbours {
		if a, b := c.root(e.From), c.root(e.To); a != b && c.found[a].size > 0 && c.found[b].size > 0 {
			c.parents[b] = a
			c.found[a].add(c.found[b])
		}
	}
	for i := range c.parents {
		c.found[i] = c.found[c.root(int32(i))]
	}
	return c.found
}

func (c *components) root(i int32) int32 {
	for c.parents[i] != i {
		c.parents[i] = c.parents[c.parents[i]]
		i = c.parents[i]
	}
	return i
}
