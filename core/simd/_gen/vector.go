package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func combine() {
	kernel("combineAVX2", "func(dst, rows *float32, strideBytes int, coefficients *float32, count, groups int)")
	dst, rows, stride := integer("dst"), integer("rows"), integer("strideBytes")
	coefficients, count := integer("coefficients"), integer("count")

	repeat("group", integer("groups"), func() {
		sums := loadUnrolled(dst)
		eachRow("row", rows, stride, coefficients, count, func(row Register, c VecVirtual) {
			for i, sum := range sums {
				VFMADD231PS(vector(row, i), c, sum)
			}
		})
		for i, sum := range sums {
			VMOVUPS(sum, vector(dst, i))
		}
		advance(unroll*vectorBytes, dst, rows)
	})
	finish()
}

func weightedDot() {
	kernel("weightedDotAVX2", "func(w, a, b *float32, groups int) float32")
	w, a, b := integer("w"), integer("a"), integer("b")
	sums := unrolled(func(int) VecVirtual { return zero() })

	repeat("group", integer("groups"), func() {
		for i, v := range loadUnrolled(w) {
			VMULPS(vector(a, i), v, v)
			VFMADD231PS(vector(b, i), v, sums[i])
		}
		advance(unroll*vectorBytes, w, a, b)
	})
	for _, sum := range sums[1:] {
		VADDPS(sum, sums[0], sums[0])
	}
	total := XMM()
	VEXTRACTF128(U8(1), sums[0], total)
	VADDPS(sums[0].AsX(), total, total)
	VHADDPS(total, total, total)
	VHADDPS(total, total, total)
	Store(total, ReturnIndex(0))
	finish()
}

func huberWeights() {
	kernel("huberWeightsAVX2", "func(w, residual *float32, groups int, limit float32)")
	w, residual := integer("w"), integer("residual")
	limit, origin := broadcast("limit"), zero()

	repeat("group", integer("groups"), func() {
		for i, v := range loadUnrolled(residual) {
			negated := YMM()
			VSUBPS(v, origin, negated)
			VMAXPS(negated, v, v)
			VMAXPS(limit, v, v)
			VDIVPS(v, limit, v)
			VMOVUPS(v, vector(w, i))
		}
		advance(unroll*vectorBytes, w, residual)
	})
	finish()
}
