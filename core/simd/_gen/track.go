package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// samples is how the tracker pass reads z and writes e.
type samples interface {
	goType() string
	size() int
	load(from Register) []VecVirtual
	// storer emits its set-up, and returns what emits each store.
	storer() func(e []VecVirtual, to Register)
}

func track(name string, s samples) {
	kernel(name, fmt.Sprintf(
		"func(e, z *%s, basis *float32, strideBytes int, r, gain *float32, rank, groups int, limit float32)", s.goType()))
	e := integer("e")
	z := integer("z")
	basis := integer("basis")
	stride := integer("strideBytes")
	r := integer("r")
	gain := integer("gain")
	rank := integer("rank")
	high, low := broadcast("limit"), zero()
	VSUBPS(high, low, low)
	store := s.storer()

	repeat("group", integer("groups"), func() {
		residual := s.load(z)
		eachRow("project", basis, stride, r, rank, func(row Register, c VecVirtual) {
			for i, v := range residual {
				VFNMADD231PS(vector(row, i), c, v)
			}
		})
		clipped := unrolled(func(i int) VecVirtual {
			v := YMM()
			VMINPS(high, residual[i], v)
			VMAXPS(low, v, v)
			VSUBPS(v, residual[i], residual[i])
			return v
		})
		store(residual, e)
		eachRow("update", basis, stride, gain, rank, func(row Register, c VecVirtual) {
			for i, v := range loadUnrolled(row) {
				VFMADD231PS(clipped[i], c, v)
				VMOVUPS(v, vector(row, i))
			}
		})
		advance(unroll*vectorBytes, basis)
		advance(unroll*vectorFloats*s.size(), e, z)
	})
	finish()
}

type floatSamples struct{}

func (floatSamples) goType() string                  { return "float32" }
func (floatSamples) size() int                       { return 4 }
func (floatSamples) load(from Register) []VecVirtual { return loadUnrolled(from) }

func (floatSamples) storer() func([]VecVirtual, Register) {
	return func(e []VecVirtual, to Register) {
		for i, v := range e {
			VMOVUPS(v, vector(to, i))
		}
	}
}

type byteSamples struct{}

func (byteSamples) goType() string { return "uint8" }
func (byteSamples) size() int      { return 1 }

func (byteSamples) load(from Register) []VecVirtual {
	return unrolled(func(i int) VecVirtual {
		v := YMM()
		VPMOVZXBD(Mem{Base: from, Disp: i * vectorFloats}, v)
		VCVTDQ2PS(v, v)
		return v
	})
}

func (byteSamples) storer() func([]VecVirtual, Register) {
	// Packing works within each half of a register; this order undoes that.
	table := GLOBL("packOrder", RODATA|NOPTR)
	for i, from := range []uint32{0, 4, 1, 5, 2, 6, 3, 7} {
		DATA(4*i, U32(from))
	}
	order, bias := YMM(), constantByte(128)
	VMOVDQU(table, order)

	return func(e []VecVirtual, to Register) {
		for _, v := range e {
			VCVTPS2DQ(v, v)
		}
		VPACKSSDW(e[1], e[0], e[0])
		VPACKSSDW(e[3], e[2], e[2])
		VPACKSSWB(e[2], e[0], e[0])
		VPERMD(e[0], order, e[0])
		VPXOR(bias, e[0], e[0])
		VMOVDQU(e[0], Mem{Base: to})
	}
}
