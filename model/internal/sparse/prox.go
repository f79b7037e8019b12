package sparse

import (
	"math"

	"github.com/oddcam/oddcam/core"
)

// ShrinkGroup applies the proximal operator of t‖·‖₂ to v: it shortens v by t,
// or to nothing. It returns the length that v had.
func ShrinkGroup(v []float32, t float32) float32 {
	norm := core.Norm(v)
	if norm <= t {
		clear(v)
	} else {
		core.Scale(v, 1-t/norm)
	}
	return norm
}

// ProjectBall moves v to the nearest point of the unit ball.
func ProjectBall(v []float32) {
	if norm := core.Norm(v); norm > 1 {
		core.Scale(v, 1/norm)
	}
}

// IsZero reports whether every element of a is zero.
func IsZero(a []float32) bool {
	var bits uint32
	for ; len(a) >= 4; a = a[4:] { // the compiler does not unroll
		bits |= math.Float32bits(a[0]) | math.Float32bits(a[1]) | math.Float32bits(a[2]) | math.Float32bits(a[3])
	}
	for _, x := range a {
		bits |= math.Float32bits(x)
	}
	return bits<<1 == 0 // whatever the signs
}
