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
	// A packed look has stepsPerUnit of its own to one of a look's.
	stepsPerUnit = 256
)

// A look is the vector of a block: its pixels, or what the network makes of them.
type look [pixels]float32

// A packed look has a byte for each number.
type packed [pixels]uint8

// A mask has a bit for each number of a look that is ignored.
type mask uint64

const wholly = ^mask(0)

// lookAt returns a block of a picture as it is compared: the logarithm of its brightness, with a mean
// of zero. So exposure does not change it.
func lookAt(picture *image.Gray, corner image.Point) packed {
	var l look
	for y := range side {
		for x, level := range picture.Pix[(corner.Y+y)*picture.Stride+corner.X:][:side] {
			l[y*side+x] = light.Logarithms[level]
		}
	}
	l.centre(0)
	return l.pack(fullContrast / scalar.Sqrt(core.Dot(l[:], l[:])/pixels+fullContrast*fullContrast))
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

func (l *look) pack(gain float32) (p packed) {
	for i, x := range l {
		p[i] = uint8(scalar.Clamp(gain*stepsPerUnit*x+simd.Bias+0.5, 0, math.MaxUint8))
	}
	return p
}

// unpacked holds the number that each byte stands for.
var unpacked = func() (numbers [math.MaxUint8 + 1]float32) {
	for level := range numbers {
		numbers[level] = float32(level-simd.Bias) / stepsPerUnit
	}
	return numbers
}()

func (l *look) unpack(p *packed, masked mask) {
	for i, level := range p {
		l[i] = unpacked[level]
	}
	if masked != 0 {
		l.centre(masked)
	}
}

// unpackRows makes some looks the rows of a matrix.
func unpackRows(m *core.Matrix, looks []packed, masked mask) *core.Matrix {
	m.Reset(len(looks), pixels)
	for row := range looks {
		(*look)(m.Row(row)).unpack(&looks[row], masked)
	}
	return m
}

// distance returns the sum of absolute differences.
func (p *packed) distance(other *packed) int32 {
	var sum [1]int32
	simd.BlockSAD(sum[:], p[:], other[:], side)
	return sum[0]
}
