//go:build !purego

package simd

// Every 64-bit Arm processor has NEON.
const (
	usePixelKernels  = true
	pixelKernelsName = "neon"
)

//go:noescape
func trackBytesKernel(e, z *uint8, basis *float32, strideBytes int, r, gain *float32, rank, groups int, limit float32)

//go:noescape
func searchKernel(window, reference *uint8, stride int, offsets *int32, count int, costs *int32)

//go:noescape
func blockSADKernel(sums *int32, a, b *uint8, stride, groups int)

//go:noescape
func blockCountKernel(counts *int32, e *uint8, stride, groups int, level uint32)
