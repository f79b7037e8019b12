// Package scalar holds the float32 arithmetic that the detector's parts share.
package scalar

import (
	"math"
	"time"
)

// Negligible is where a decaying value is cut to zero, since a subnormal number
// is slow. It also keeps divisors from zero.
const Negligible = 1e-6

// Abs returns |x|.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Sqrt returns √x.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Round returns the nearest integer.
func Round(x float32) int { return int(math.Round(float64(x))) }

// Clamp is quicker than min and max, which have to mind NaNs.
func Clamp(x, low, high float32) float32 {
	if x < low {
		return low
	} else if x > high {
		return high
	}
	return x
}

// Ramp rises from 0 to 1 as x goes from low to high.
func Ramp(x, low, high float32) float32 { return Clamp((x-low)/(high-low), 0, 1) }

// Sum adds values up.
func Sum(values []float32) (total float32) {
	for _, x := range values {
		total += x
	}
	return total
}

// Flush returns zero for anything below [Negligible]. It works on the bits, which
// the compiler selects without a branch: one here could not be predicted.
func Flush(x float32) float32 {
	bits := math.Float32bits(x)
	if x < Negligible {
		bits = 0
	}
	return math.Float32frombits(bits)
}

// Decay returns how much is left after a time, for a time constant.
func Decay(elapsed, constant time.Duration) float32 {
	return float32(math.Exp(-float64(elapsed) / float64(constant)))
}

// RoughLog is within 0.006 of the natural logarithm, and much quicker. It takes
// the float's exponent, and fits a parabola to its mantissa.
func RoughLog(x float32) float32 {
	const one = 1 << 23
	bits := math.Float32bits(x)
	fraction := float32(bits%one) / one
	return math.Ln2 * (float32(int32(bits/one)-127) + fraction + 0.3431*fraction*(1-fraction))
}
