package scene

import (
	"image"
	"math"
	"math/bits"

	"github.com/oddcam/oddcam/core"
	"github.com/oddcam/oddcam/core/simd"
	"github.com/oddcam/oddcam/model/detect/internal/scalar"
	"github.com/oddcam/oddcam/model/detect/internal/sense/light"
)

const (
	side   = core.BlockSide
	pixels = side * side
	// A look's contrast is drawn in as it nears fullContrast, so that harsh light counts for
	// little more than soft. It is in logarithms of brightness.
	fullContrast = 0.2
	// An atom has stepsPerUnit of its own to one of a look's.
	stepsPerUnit = 256
)

// A look is a block as it is compared: the logarithm of its brightness, with a mean
// of zero. So exposure does not change it.
type look [pixels]float32

// A mask has a bit for each pixel of a block that is ignored.
type mask uint64

// read makes l the look of a block of a picture.
func (l *look) read(p plane, corner image.Point, masked mask) {
	for y := range side {
		for x, level := range p.pix[(corner.Y+y)*p.size.X+corner.X:][:side] {
			l[y*side+x] = light.Logarithms[level]
		}
	}
	l.centre(masked)
	core.Scale(l[:], fullContrast/scalar.Sqrt(core.Dot(l[:], l[:])/pixels+fullContrast*fullContrast))
}

// centre takes off the mean of the pixels that are not masked, and makes the others zero.
func (l *look) centre(masked mask) {
	l.hide(masked)
	mean := scalar.Sum(l[:]) / float32(max(pixels-bits.OnesCount64(uint64(masked)), 1))
	for i := range l {
		l[i] -= mean
	}
	l.hide(masked)
}

func (l *look) hide(masked mask) {
	for ; masked != 0; masked &= masked - 1 {
		l[bits.TrailingZeros64(uint64(masked))] = 0
	}
}

// A packed look has a byte for each pixel.
type packed [pixels]uint8

func (l *look) pack() (p packed) {
	for i, x := range l {
		p[i] = uint8(scalar.Clamp(stepsPerUnit*x+simd.Bias+0.5, 0, math.MaxUint8))
	}
	return p
}

// distance returns the sum of absolute differences.
func (p *packed) distance(other *packed) int32 {
	var sum [1]int32
	simd.BlockSAD(sum[:], p[:], other[:], side)
	return sum[0]
}
