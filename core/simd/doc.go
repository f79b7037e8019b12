// Package simd holds the loops that run for every pixel or block. It serves oddcam's own
// packages, and may change in any release.
//
// Each has an AVX2/FMA kernel, chosen at run time. Those for pixels, which are most of a
// frame's work, have a NEON one too. Each has a twin in plain Go that
// serves other processors and the elements left over after the last whole
// register. The purego build tag leaves only the twins. The two agree exactly
// on integers, and up to rounding on floats.
//
// A slice that is too short panics, as indexing it would.
package simd

// Lanes is how many float32 values a kernel takes in one step.
const Lanes = 32

// Path names the implementation in use: "avx2", "neon" or "go".
func Path() string {
	if usePixelKernels {
		return pixelKernelsName
	}
	return "go"
}

// accelerated returns how many of n elements a kernel takes, in steps of size.
func accelerated(n, size int) int {
	if !useAVX2 {
		return 0
	}
	return n - n%size
}
