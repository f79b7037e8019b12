//go:build !purego

package simd

import "golang.org/x/sys/cpu"

const pixelKernelsName = "avx2"

var (
	useAVX2         = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	usePixelKernels = useAVX2
)
