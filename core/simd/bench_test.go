package simd

import (
	"math/rand/v2"
	"testing"
)

// The benchmarks take one frame's worth of work, for a kernel and for its twin.
const benchWidth, benchHeight = 360, 240

func noise() []uint8 {
	pix := make([]uint8, benchWidth*benchHeight)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pix)
	return pix
}

func benchmarkBoth(b *testing.B, chosen, twin func()) {
	for name, run := range map[string]func(){"chosen": chosen, "twin": twin} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}

func BenchmarkTrackBytes(b *testing.B) {
	z, e := noise(), noise()
	basis := make([]float32, 2*len(z))
	r, gain := []float32{1, 0.1}, []float32{0.5, 0.05}
	benchmarkBoth(b, func() { TrackBytes(e, z, basis, r, gain, 6) }, func() {
		trackBytesGo(e, z, basis, len(z), r, gain, 6)
	})
}

func BenchmarkSearch(b *testing.B) {
	pix := noise()
	offsets, costs := make([]int32, 2000), make([]int32, 2000)
	for i := range offsets {
		offsets[i] = int32(i)
	}
	benchmarkBoth(b, func() { Search(costs, pix, pix, benchWidth, offsets) }, func() {
		searchGo(costs, pix, pix, benchWidth, offsets)
	})
}

func eachStrip(visit func(sums []int32, strip []uint8)) func() {
	pix, sums := noise(), make([]int32, benchWidth/BlockSide)
	return func() {
		for y := 0; y < benchHeight; y += BlockSide {
			visit(sums, pix[y*benchWidth:])
		}
	}
}

func BenchmarkBlockSAD(b *testing.B) {
	other := noise()[1:]
	benchmarkBoth(b, eachStrip(func(sums []int32, strip []uint8) { BlockSAD(sums, strip, other, benchWidth) }),
		eachStrip(func(sums []int32, strip []uint8) { blockSADGo(sums, strip, other, benchWidth) }))
}

func BenchmarkBlockCount(b *testing.B) {
	benchmarkBoth(b, eachStrip(func(sums []int32, strip []uint8) { BlockCount(sums, strip, benchWidth, 9) }),
		eachStrip(func(sums []int32, strip []uint8) { blockCountGo(sums, strip, benchWidth, 9) }))
}
