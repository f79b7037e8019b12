//go:build !(amd64 || arm64) || purego

package simd

// With no kernels the compiler drops every call to the declarations below.
const (
	usePixelKernels  = false
	pixelKernelsName = ""
)

func trackBytesKernel(_, _ *uint8, _ *float32, _ int, _, _ *float32, _, _ int, _ float32) {}
func searchKernel(_, _ *uint8, _ int, _ *int32, _ int, _ *int32)                          {}
func blockSADKernel(_ *int32, _, _ *uint8, _, _ int)                                      {}
func blockCountKernel(_ *int32, _ *uint8, _, _ int, _ uint32)                             {}
