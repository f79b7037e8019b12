package flow

import (
	"slices"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

const (
	bulkScale = 64
	// bulkReach is how far a block's body is looked for, in cells.
	bulkReach = 2
	// A neighbour whose velocity differs by unlike times the block's is no part of it.
	unlike   = 0.224
	idleCost = 0.5
)

// A bulkMeter measures how much foreground around each block moves as one with it.
type bulkMeter struct {
	grid core.Grid
	// cells has a margin, which stays empty.
	cells  []body
	stride int
}

type body struct{ vx, vy, area, idle float32 }

func newBulkMeter(grid core.Grid) *bulkMeter {
	stride := grid.Cols + 2*bulkReach
	return &bulkMeter{grid: grid, cells: make([]body, stride*(grid.Rows+2*bulkReach)), stride: stride}
}

// corner returns the index of the top left of a cell's neighbourhood.
func (m *bulkMeter) corner(cell uint16) int {
	at := m.grid.Locate(int(cell))
	return at.Y*m.stride + at.X
}

// measure sets each observation's Bulk, given the foreground area of each cell.
func (m *bulkMeter) measure(frame []Observation, area []int32) {
	centre := bulkReach*m.stride + bulkReach
	// Foreground that does not move with a block counts against it: under a sudden
	// shadow everything is foreground, and a walker would seem as large as a cart.
	for row := range m.grid.Rows {
		cells := m.cells[row*m.stride+centre:][:m.grid.Cols]
		areas := area[row*m.grid.Cols:][:len(cells)]
		if slices.Max(areas) == 0 {
			clear(cells)
			continue
		}
		for col, pixels := range areas {
			cells[col] = body{idle: idleCost * float32(pixels) / blockPixels}
		}
	}
	for i := range frame {
		o := &frame[i]
		vx, vy := o.Velocity()
		m.cells[m.corner(o.Cell)+centre] = body{vx: vx, vy: vy, area: float32(area[o.Cell]) / blockPixels}
	}
	for i := range frame {
		corner := m.corner(frame[i].Cell)
		own := m.cells[corner+centre]
		strictness := 1 / (unlike * unlike * (own.vx*own.vx + own.vy*own.vy + 1))
		var total float32
		for row := range 2*bulkReach + 1 {
			var twice float32
			for _, b := range (*[2*bulkReach + 1]body)(m.cells[corner+row*m.stride:]) {
				dx, dy := b.vx-own.vx, b.vy-own.vy
				alike := 1 - strictness*(dx*dx+dy*dy)
				twice += (alike+scalar.Abs(alike))*b.area - 2*b.idle // its positive part, without a branch
			}
			total += twice / 2
		}
		frame[i].Bulk = uint8(bulkScale * scalar.RoughLog(1+max(total, 0)))
	}
}
