//go:build !amd64 || purego

package simd

// With no such kernels the compiler drops every call to the declarations below.
const useAVX2 = false

func trackAVX2(_, _, _ *float32, _ int, _, _ *float32, _, _ int, _ float32) {}
func combineAVX2(_, _ *float32, _ int, _ *float32, _, _ int)                {}
func dotAVX2(_, _ *float32, _ int) float32                                  { return 0 }
func addScaledAVX2(_, _ *float32, _ int, _ float32)                         {}
func weightedDotAVX2(_, _, _ *float32, _ int) float32                       { return 0 }
func huberWeightsAVX2(_, _ *float32, _ int, _ float32)                      {}
func lassoSweepAVX2(_, _, _, _ *float32, _ int, _ float32) float32          { return 0 }
