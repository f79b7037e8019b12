package detect

import "math"

// An observation is what was measured of one moving block. It is small because
// the sample holds a great many.
type observation struct {
	Cell uint16
	// VX and VY are in 1/velocityScale pixels a second.
	VX, VY int16
	// Weight, out of 255, grows with the block's foreground and with how well
	// the motion explains it.
	Weight uint8
}

const velocityScale = 32

func (o observation) velocity() (vx, vy float32) {
	return float32(o.VX) / velocityScale, float32(o.VY) / velocityScale
}

func (o observation) speed() float32 {
	vx, vy := o.velocity()
	return float32(math.Sqrt(float64(vx*vx + vy*vy)))
}

// heading returns the nearest of the headings, clockwise from the right, and
// whether the block moves fast enough to have one.
func (o observation) heading() (heading int, ok bool) {
	const brisk = 8 // pixels a second
	vx, vy := o.velocity()
	if vx*vx+vy*vy < brisk*brisk {
		return 0, false
	}
	return (round(float32(math.Atan2(float64(vy), float64(vx))*headings/(2*math.Pi))) + headings) % headings, true
}

func (o observation) weight() float32 { return float32(o.Weight) / math.MaxUint8 }

func round(x float32) int { return int(math.Floor(float64(x) + 0.5)) }

func quantise(v float32) int16 {
	return int16(min(max(round(v*velocityScale), -math.MaxInt16), math.MaxInt16))
}
