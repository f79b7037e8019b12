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
	done := accelerated(m, Lanes)
	if done > 0 {
		trackBytesAVX2(&e[0], &z[0], &basis[0], 4*m, &r[0], &gain[0], len(r), done/Lanes, limit)
	}
	trackBytesGo(e[done:], z[done:], basis[done:], m, r, gain, limit)
}

func trackGo(e, z, basis []float32, stride int, r, gain []float32, limit float32) {
	for i, x := range z {
		e[i] = trackOne(x, basis[i:], stride, r, gain, limit)
	}
}

func trackBytesGo(e, z []uint8, basis []float32, stride int, r, gain []float32, limit float32) {
	for i, x := range z {
		sparse := trackOne(float32(x), basis[i:], stride, r, gain, limit)
		e[i] = uint8(math.RoundToEven(float64(clamp(sparse, -Bias, Bias-1))) + Bias)
	}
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
