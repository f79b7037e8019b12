package motion

import (
	"time"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/sense/flow"
)

// Two velocities are of one course within courseTolerance of the speed.
const courseTolerance = 0.5

// A course is a block's velocity, and how long something has kept to that.
type course struct {
	vx, vy float32
	kept   time.Duration
	frame  int
}

// courses tells a walker, who keeps a course for seconds, from rain, leaves and noise.
type courses struct {
	grid core.Grid
	// byCell holds those of even frames and of odd ones.
	byCell [2][]course
	frame  int
}

func newCourses(grid core.Grid) courses {
	return courses{grid: grid, byCell: [2][]course{make([]course, grid.Cells()), make([]course, grid.Cells())}}
}

// advance starts a frame. If called twice, it forgets the one before.
func (c *courses) advance() { c.frame++ }

// follow notes a block of the latest frame, and returns how long its course has been kept.
func (c *courses) follow(o *flow.Observation, elapsed time.Duration) time.Duration {
	own := course{frame: c.frame}
	own.vx, own.vy = o.Velocity()
	at, tolerance := c.grid.Locate(int(o.Cell)), courseTolerance*courseTolerance*(own.vx*own.vx+own.vy*own.vy)
	for i := range 9 {
		near, ok := c.grid.Cell(at.X+i%3-1, at.Y+i/3-1)
		if !ok {
			continue
		}
		before := &c.byCell[(c.frame+1)%2][near]
		if dx, dy := before.vx-own.vx, before.vy-own.vy; before.frame == c.frame-1 && dx*dx+dy*dy < tolerance {
			own.kept = max(own.kept, before.kept+elapsed)
		}
	}
	c.byCell[c.frame%2][o.Cell] = own
	return own.kept
}
