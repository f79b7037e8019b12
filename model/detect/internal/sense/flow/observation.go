package flow

import (
	"math"
	"slices"

	"github.com/oddcam/oddcam/model/detect/internal/scalar"
)

// An Observation is what was measured of one moving block. It is small because
// the sample holds a great many. It has too many fields for registers, though,
// so the busy loops take it by pointer.
type Observation struct {
	Cell uint16
	// VX and VY are in 1/VelocityScale pixels a second.
	VX, VY int16
	// Weight, out of 255, grows with the block's foreground and with how well
	// the motion explains it.
	Weight uint8
	// Bulk is the logarithm of how much foreground nearby moves with it.
	Bulk uint8
	// Flatness, out of 255, is the share of its edges that lie level. People are
	// made of upright ones.
	Flatness uint8
}

const (
	// VelocityScale is the number of steps in one pixel a second.
	VelocityScale = 32
	// SpeedNoise is in pixels a second.
	SpeedNoise = 4
	// Headings is how many directions are told apart.
	Headings = 8
)

// Search returns where a cell's observation is, or belongs, among those of a frame.
func Search(frame []Observation, cell int) (at int, found bool) {
	return slices.BinarySearchFunc(frame, cell, func(o Observation, cell int) int { return int(o.Cell) - cell })
}

// Velocity is in pixels a second.
func (o *Observation) Velocity() (vx, vy float32) {
	return float32(o.VX) / VelocityScale, float32(o.VY) / VelocityScale
}

func (o *Observation) speed() float32 {
	vx, vy := o.Velocity()
	return scalar.Sqrt(vx*vx + vy*vy)
}

// Heading returns the nearest of the [Headings], clockwise from the right, and
// whether the block moves fast enough to have one.
func (o *Observation) Heading() (heading int, ok bool) {
	const brisk = 8 // pixels a second
	vx, vy := o.Velocity()
	if vx*vx+vy*vy < brisk*brisk {
		return 0, false
	}
	const slope = math.Sqrt2 - 1 // of the line halfway between two headings
	across, down := scalar.Abs(vx), scalar.Abs(vy)
	switch {
	case across < slope*down:
		heading = 2
	case down > slope*across:
		heading = 1
	}
	if vx < 0 {
		heading = 4 - heading
	}
	if vy < 0 {
		heading = (Headings - heading) % Headings
	}
	return heading, true
}

// LogSpeed is softened near zero, where a measurement is mostly noise.
func (o *Observation) LogSpeed() float32 { return scalar.RoughLog(o.speed() + SpeedNoise) }

// LogBulk returns Bulk as a natural logarithm.
func (o *Observation) LogBulk() float32 { return float32(o.Bulk) / bulkScale }

// LevelShare returns Flatness from 0 to 1.
func (o *Observation) LevelShare() float32 { return float32(o.Flatness) / math.MaxUint8 }

// Mass returns Weight from 0 to 1.
func (o *Observation) Mass() float32 { return float32(o.Weight) / math.MaxUint8 }

func quantise(v float32) int16 {
	return int16(min(max(scalar.Round(v*VelocityScale), -math.MaxInt16), math.MaxInt16))
}
