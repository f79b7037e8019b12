package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func combine() {
	kernel("combineAVX2", "func(dst, rows *float32, strideBytes int, coefficients *float32, count, groups int)")
	dst := integer("dst")
	rows := integer("rows")
	stride := integer("strideBytes")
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
	w := integer("w")
	a := integer("a")
	b := integer("b")
	sums := unrolled(func(int) VecVirtual { return zero() })

	repeat("group", integer("groups"), func() {
		for i, v := range loadUnrolled(w) {
			VMULPS(vector(a, i), v, v)
			VFMADD231PS(vector(b, i), v, sums[i])
		}
		advance(unroll*vectorBytes, w, a, b)
	})
	total := XMM()
	fold(sums, total)
	returnSum(total)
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

// wideThenNarrow emits two loops over n floats, a multiple of four: one with
// whole unrolled steps, and one for what is left.
func wideThenNarrow(n Register, pointers []Register, wide, between, narrow func()) {
	loop := func(name string, floats int, body func()) {
		Label(name)
		CMPQ(n, U8(floats))
		JL(LabelRef(name + "Done"))
		body()
		advance(4*floats, pointers...)
		SUBQ(U8(floats), n)
		JMP(LabelRef(name))
		Label(name + "Done")
	}
	loop("wide", unroll*vectorFloats, wide)
	between()
	loop("narrow", 4, narrow)
}

func dot() {
	kernel("dotAVX2", "func(a, b *float32, n int) float32")
	a := integer("a")
	b := integer("b")
	total := XMM()
	sums := unrolled(func(int) VecVirtual { return zero() })
	wideThenNarrow(integer("n"), []Register{a, b}, func() {
		for i, v := range loadUnrolled(a) {
			VFMADD231PS(vector(b, i), v, sums[i])
		}
	}, func() { fold(sums, total) }, func() {
		v := XMM()
		VMOVUPS(Mem{Base: a}, v)
		VFMADD231PS(Mem{Base: b}, v, total)
	})
	returnSum(total)
}

func addScaled() {
	kernel("addScaledAVX2", "func(dst, x *float32, n int, c float32)")
	dst := integer("dst")
	x := integer("x")
	c := broadcast("c")
	wideThenNarrow(integer("n"), []Register{dst, x}, func() {
		for i, v := range loadUnrolled(dst) {
			VFMADD231PS(vector(x, i), c, v)
			VMOVUPS(v, vector(dst, i))
		}
	}, func() {}, func() {
		v := XMM()
		VMOVUPS(Mem{Base: dst}, v)
		VFMADD231PS(Mem{Base: x}, c.AsX(), v)
		VMOVUPS(v, Mem{Base: dst})
	})
	finish()
}

// fold adds some registers into the four lanes of total.
func fold(sums []VecVirtual, total VecVirtual) {
	for _, sum := range sums[1:] {
		VADDPS(sum, sums[0], sums[0])
	}
	VEXTRACTF128(U8(1), sums[0], total)
	VADDPS(sums[0].AsX(), total, total)
}

func returnSum(total VecVirtual) {
	VHADDPS(total, total, total)
	VHADDPS(total, total, total)
	Store(total, ReturnIndex(0))
	finish()
}
