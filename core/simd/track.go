package simd

import "math"

// Bias is the byte that stands for zero in a signed 8-bit residual.
const Bias = 128

// Track is the subspace tracker's one pass over a sample z. The basis has
// len(r) rows of len(z) values. With x = z − basisᵀr, and c that residual
// clipped to ±limit, it sets
//
//	e = x − c
//	basis += gain·cᵀ
func Track(e, z, basis, r, gain []float32, limit float32) {
	m := len(z)
	_ = e[m-1]
	_ = basis[len(r)*m-1]
	_ = gain[len(r)-1]
	done := accelerated(m, Lanes)
	if done > 0 {
		trackAVX2(&e[0], &z[0], &basis[0], 4*m, &r[0], &gain[0], len(r), done/Lanes, limit)
	}
	trackGo(e[done:], z[done:], basis[done:], m, r, gain, limit)
}

// TrackBytes is [Track] for pixels. It rounds e, saturates it and adds [Bias].
func TrackBytes(e, z []uint8, basis, r, gain []float32, limit float32) {
	m := len(z)
	_ = e[m-1]
	_ = basis[len(r)*m-1]
	_ = gain[len(r)-1]
	var done int
	if usePixelKernels && m >= Lanes {
		done = m - m%Lanes
		trackBytesKernel(&e[0], &z[0], &basis[0], 4*m, &r[0], &gain[0], len(r), done/Lanes, limit)
	}
	trackBytesGo(e[done:], z[done:], basis[done:], m, r, gain, limit)
}

func trackGo(e, z, basis []float32, stride int, r, gain []float32, limit float32) {
	for i, x := range z {
		e[i] = trackOne(x, basis[i:], stride, r, gain, limit)
	}
}

func trackBytesGo(e, z []uint8, basis []float32, stride int, r, gain []float32, limit float32) {
	if len(r) == 2 {
		trackTwoRows(e, z, basis[:len(z)], basis[stride:][:len(z)], [2]float32(r), [2]float32(gain), limit)
		return
	}
	for i, x := range z {
		e[i] = biased(trackOne(float32(x), basis[i:], stride, r, gain, limit))
	}
}

// trackTwoRows is for the detector's own rank. It keeps the coefficients in registers.
func trackTwoRows(e, z []uint8, first, second []float32, r, gain [2]float32, limit float32) {
	e, first = e[:len(z)], first[:len(z)]
	second = second[:len(z)]
	r0, r1 := r[0], r[1]
	gain0, gain1 := gain[0], gain[1]
	for i, pixel := range z {
		a, b := first[i], second[i]
		x := pixelValues[pixel] - r0*a - r1*b
		e[i] = Bias
		if x > limit || x < -limit { // true of few pixels
			clipped := clamp(x, -limit, limit)
			e[i] = biased(x - clipped)
			x = clipped
		}
		first[i], second[i] = a+gain0*x, b+gain1*x
	}
}

// pixelValues is quicker than converting, which makes each pixel wait for the last.
var pixelValues = func() (values [256]float32) {
	for i := range values {
		values[i] = float32(i)
	}
	return values
}()

// biased rounds a residual to the nearest even, saturates it and adds [Bias].
func biased(x float32) uint8 {
	// From 2²³ on a float32 has no fraction, so the sum's low bits are the rounded value.
	return uint8(math.Float32bits(clamp(x, -Bias, Bias-1) + (1<<23 + Bias)))
}

func trackOne(x float32, column []float32, stride int, r, gain []float32, limit float32) float32 {
	for j, c := range r {
		x -= c * column[j*stride]
	}
	clipped := clamp(x, -limit, limit)
	for j := range r {
		column[j*stride] += gain[j] * clipped
	}
	return x - clipped
}

// clamp is quicker than the min and max built-ins, which take care over NaN.
func clamp(x, low, high float32) float32 {
	switch {
	case x < low:
		return low
	case x > high:
		return high
	}
	return x
}
