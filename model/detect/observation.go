package detect

import "math"

// An observation is what was measured of one moving block. It is small because
// the sample holds a great many. It has too many fields for registers, though,
// so the busy loops take it by pointer.
type observation struct {
	Cell uint16
	// VX and VY are in 1/velocityScale pixels a second.
	VX, VY int16
	// Weight, out of 255, grows with the block's foreground and with how well
	// the motion explains it.
	Weight uint8
	// Bulk is the logarithm of how much foreground nearby moves with it.
	Bulk uint8
	// Flatness, out of 255, is the share of its edges that lie level. People are
	// made of upright ones.
	Flatness uint8
	// Overstay, out of 255, grows once something has been there too long. It may
	// then be all that there is to the observation.
	Overstay uint8
}

const (
	velocityScale = 32
	// speedNoise is in pixels a second.
	speedNoise = 4
)

func (o *observation) velocity() (vx, vy float32) {
	return float32(o.VX) / velocityScale, float32(o.VY) / velocityScale
}

func (o *observation) speed() float32 {
	vx, vy := o.velocity()
	return float32(math.Sqrt(float64(vx*vx + vy*vy)))
}

// heading returns the nearest of the headings, clockwise from the right, and
// whether the block moves fast enough to have one.
func (o *observation) heading() (heading int, ok bool) {
	const brisk = 8 // pixels a second
	vx, vy := o.velocity()
	if vx*vx+vy*vy < brisk*brisk {
		return 0, false
	}
	const slope = math.Sqrt2 - 1 // of the line halfway between two headings
	across, down := abs(vx), abs(vy)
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
		heading = (headings - heading) % headings
	}
	return heading, true
}

// logSpeed is softened near zero, where a measurement is mostly noise.
func (o *observation) logSpeed() float32 { return roughLog(o.speed() + speedNoise) }

// roughLog is within 0.006 of the natural logarithm, and much quicker. It
// takes the float's exponent, and fits a parabola to its mantissa.
func roughLog(x float32) float32 {
	const one = 1 << 23
	bits := math.Float32bits(x)
	fraction := float32(bits%one) / one
	return math.Ln2 * (float32(int32(bits/one)-127) + fraction + 0.3431*fraction*(1-fraction))
}

func (o *observation) bulk() float32 { return float32(o.Bulk) / bulkScale }

func (o *observation) flatness() float32 { return float32(o.Flatness) / math.MaxUint8 }

func (o *observation) weight() float32 { return float32(o.Weight) / math.MaxUint8 }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func round(x float32) int { return int(math.Round(float64(x))) }

func quantise(v float32) int16 {
	return int16(min(max(round(v*velocityScale), -math.MaxInt16), math.MaxInt16))
}
