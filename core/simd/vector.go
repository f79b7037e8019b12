package simd

// Combine adds a weighted sum of rows, which start stride apart, to dst:
//
//	dst[i] += Σₖ coefficients[k]·rows[k·stride+i]
func Combine(dst, rows []float32, stride int, coefficients []float32) {
	if len(dst) == 0 || len(coefficients) == 0 {
		return
	}
	_ = rows[(len(coefficients)-1)*stride:][len(dst)-1]
	done := accelerated(len(dst), Lanes)
	if done > 0 {
		combineAVX2(&dst[0], &rows[0], 4*stride, &coefficients[0], len(coefficients), done/Lanes)
	}
	if done < len(dst) {
		combineGo(dst[done:], rows[done:], stride, coefficients)
	}
}

func combineGo(dst, rows []float32, stride int, coefficients []float32) {
	for k, c := range coefficients {
		for i, x := range rows[k*stride:][:len(dst)] {
			dst[i] += c * x
		}
	}
}

// WeightedDot returns Σᵢ w[i]·a[i]·b[i].
func WeightedDot(w, a, b []float32) float32 {
	a, b = a[:len(w)], b[:len(w)]
	done := accelerated(len(w), Lanes)
	sum := weightedDotGo(w[done:], a[done:], b[done:])
	if done > 0 {
		sum += weightedDotAVX2(&w[0], &a[0], &b[0], done/Lanes)
	}
	return sum
}

func weightedDotGo(w, a, b []float32) float32 {
	var sum float64 // a single float32 sum would be far coarser than the kernel's 32
	for i := range w {
		sum += float64(w[i] * a[i] * b[i])
	}
	return float32(sum)
}

// HuberWeights sets w[i] = min(1, limit/|residual[i]|), for a positive limit.
// The two slices may be the same.
func HuberWeights(w, residual []float32, limit float32) {
	residual = residual[:len(w)]
	done := accelerated(len(w), Lanes)
	if done > 0 {
		huberWeightsAVX2(&w[0], &residual[0], done/Lanes, limit)
	}
	huberWeightsGo(w[done:], residual[done:], limit)
}

func huberWeightsGo(w, residual []float32, limit float32) {
	for i, x := range residual {
		w[i] = limit / max(x, -x, limit)
	}
}

// quad is the number of floats that the kernels for short vectors take at a time.
const quad = 4

// Dot returns Σᵢ a[i]·b[i].
func Dot(a, b []float32) float32 {
	b = b[:len(a)]
	done := accelerated(len(a), quad)
	sum := dotGo(a[done:], b[done:])
	if done > 0 {
		sum += dotAVX2(&a[0], &b[0], done)
	}
	return sum
}

func dotGo(a, b []float32) float32 {
	var sum float64
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return float32(sum)
}

// AddScaled adds c·x to dst.
func AddScaled(dst []float32, c float32, x []float32) {
	x = x[:len(dst)]
	done := accelerated(len(dst), quad)
	if done > 0 {
		addScaledAVX2(&dst[0], &x[0], done, c)
	}
	for i := done; i < len(dst); i++ {
		dst[i] += c * x[i]
	}
}
