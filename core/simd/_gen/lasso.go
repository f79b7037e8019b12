package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func lassoSweep() {
	kernel("lassoSweepAVX2", "func(codes, targets, coupling, penalties *float32, atoms int, floor float32) float32")
	codes := integer("codes")
	targets := integer("targets")
	coupling := integer("coupling")
	penalties, atoms := integer("penalties"), integer("atoms")
	floor := broadcast("floor")
	origin := zero()
	largest := zero()
	stride, own := GP64(), clone(codes)
	MOVQ(U32(unroll*vectorBytes), stride)

	repeat("atom", clone(atoms), func() {
		u := loadUnrolled(targets)
		eachRow("other", codes, stride, coupling, atoms, func(row Register, c VecVirtual) {
			for i, v := range u {
				VFNMADD231PS(vector(row, i), c, v)
			}
		})
		high, low := YMM(), YMM()
		VBROADCASTSS(Mem{Base: penalties}, high)
		VSUBPS(high, origin, low)
		for i, v := range u {
			t := YMM()
			VMINPS(high, v, t)
			VMAXPS(low, t, t)
			VSUBPS(t, v, v)
			VMAXPS(floor, v, v)
			VSUBPS(vector(own, i), v, t)
			VMOVUPS(v, vector(own, i))
			VMAXPS(t, largest, largest)
			VSUBPS(t, origin, t)
			VMAXPS(t, largest, largest)
		}
		LEAQ(Mem{Base: coupling, Index: atoms, Scale: 4}, coupling)
		advance(unroll*vectorBytes, own, targets)
		advance(4, penalties)
	})

	result, t := XMM(), XMM()
	VEXTRACTF128(U8(1), largest, result)
	VMAXPS(largest.AsX(), result, result)
	for _, swap := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPERMILPS(swap, result, t)
		VMAXPS(t, result, result)
	}
	Store(result, ReturnIndex(0))
	finish()
}
