package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	windowSide = 16
	blockSide  = 8
)

// rowPairs loads a 16×16 window, two rows to a register.
func rowPairs(corner, stride Register, use func(pair int, v VecVirtual)) {
	row := clone(corner)
	for pair := range windowSide / 2 {
		v := YMM()
		VBROADCASTI128(Mem{Base: row}, v)
		VINSERTI128(U8(1), Mem{Base: row, Index: stride, Scale: 1}, v, v)
		LEAQ(Mem{Base: row, Index: stride, Scale: 2}, row)
		use(pair, v)
	}
}

func search() {
	kernel("searchKernel", "func(window, reference *uint8, stride int, offsets *int32, count int, costs *int32)")
	stride := integer("stride")
	var window [windowSide / 2]VecVirtual
	rowPairs(integer("window"), stride, func(pair int, v VecVirtual) { window[pair] = v })
	reference := integer("reference")
	offsets := integer("offsets")
	costs := integer("costs")

	repeat("candidate", integer("count"), func() {
		corner := GP64()
		sum := zero()
		t := XMM()
		MOVLQSX(Mem{Base: offsets}, corner)
		ADDQ(reference, corner)
		rowPairs(corner, stride, func(pair int, v VecVirtual) {
			VPSADBW(window[pair], v, v)
			VPADDD(v, sum, sum)
		})
		VEXTRACTI128(U8(1), sum, t)
		VPADDD(sum.AsX(), t, t)
		VPSRLDQ(U8(8), t, sum.AsX())
		VPADDD(sum.AsX(), t, t)
		VMOVD(t, Mem{Base: costs})
		advance(4, offsets, costs)
	})
	finish()
}

// sumBlocks adds up, over each 8×8 block of a strip, what row returns for
// every run of eight pixels. It does four blocks at a time.
func sumBlocks(sums, stride, groups Register, strips []Register, row func(at []Mem) VecVirtual) {
	repeat("group", groups, func() {
		sum, offset := zero(), GP64()
		XORQ(offset, offset)
		for range blockSide {
			at := make([]Mem, len(strips))
			for i, strip := range strips {
				at[i] = Mem{Base: strip, Index: offset, Scale: 1}
			}
			VPADDD(row(at), sum, sum)
			ADDQ(stride, offset)
		}
		high := XMM()
		VEXTRACTI128(U8(1), sum, high)
		VSHUFPS(U8(0b10_00_10_00), high, sum.AsX(), high)
		VMOVDQU(high, Mem{Base: sums})
		advance(vectorBytes, strips...)
		advance(16, sums)
	})
	finish()
}

func blockSAD() {
	kernel("blockSADKernel", "func(sums *int32, a, b *uint8, stride, groups int)")
	strips := []Register{integer("a"), integer("b")}
	sumBlocks(integer("sums"), integer("stride"), integer("groups"), strips, func(at []Mem) VecVirtual {
		v := YMM()
		VMOVDQU(at[0], v)
		VPSADBW(at[1], v, v)
		return v
	})
}

func blockCount() {
	kernel("blockCountKernel", "func(counts *int32, e *uint8, stride, groups int, level uint32)")
	level := broadcastByte(Load(Param("level"), GP32()))
	bias := constantByte(128)
	one := constantByte(1)
	origin := zero()
	strips := []Register{integer("e")}
	sumBlocks(integer("counts"), integer("stride"), integer("groups"), strips, func(at []Mem) VecVirtual {
		v := YMM()
		VPXOR(at[0], bias, v)
		VPABSB(v, v)
		VPSUBUSB(level, v, v)
		VPMINUB(one, v, v)
		VPSADBW(origin, v, v)
		return v
	})
}
