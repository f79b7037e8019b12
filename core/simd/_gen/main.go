// Command _gen writes the AVX2 kernels of package simd. Run `make generate`.
//
// A kernel trusts its arguments: the exported wrappers check the bounds, and
// give what does not fill a whole register to the Go twins.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes  = 32
	vectorFloats = 8
	// unroll is how many independent registers hide the latency of an FMA.
	unroll = 4
)

func main() {
	ConstraintExpr("amd64,!purego")
	track("trackAVX2", floatSamples{})
	track("trackBytesKernel", byteSamples{})
	combine()
	dot()
	addScaled()
	weightedDot()
	huberWeights()
	lassoSweep()
	search()
	blockSAD()
	blockCount()
	Generate()
}

func kernel(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

// integer loads an integer or pointer parameter.
func integer(name string) Register { return Load(Param(name), GP64()) }

// broadcast loads a float32 parameter into every lane.
func broadcast(name string) VecVirtual {
	v := YMM()
	VBROADCASTSS(Load(Param(name), XMM()), v)
	return v
}

// broadcastByte puts the low byte of a 32-bit register into every lane.
func broadcastByte(from Register) VecVirtual {
	v := YMM()
	VMOVD(from, v.AsX())
	VPBROADCASTB(v.AsX(), v)
	return v
}

func constantByte(value uint8) VecVirtual {
	r := GP32()
	MOVL(U32(value), r)
	return broadcastByte(r)
}

func clone(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func zero() VecVirtual {
	v := YMM()
	VPXOR(v, v, v)
	return v
}

// vector addresses the i-th whole register's worth of memory after base.
func vector(base Register, i int) Mem { return Mem{Base: base, Disp: i * vectorBytes} }

// repeat emits a loop that counts n, which must be positive, down to zero.
func repeat(label string, n Register, body func()) {
	Label(label)
	body()
	DECQ(n)
	JNZ(LabelRef(label))
}

// unrolled makes one register for each unrolled step.
func unrolled(step func(i int) VecVirtual) []VecVirtual {
	vs := make([]VecVirtual, unroll)
	for i := range vs {
		vs[i] = step(i)
	}
	return vs
}

func loadUnrolled(base Register) []VecVirtual {
	return unrolled(func(i int) VecVirtual {
		v := YMM()
		VMOVUPS(vector(base, i), v)
		return v
	})
}

func advance(bytes int, pointers ...Register) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

// eachRow walks count rows of a matrix beside one coefficient for each.
func eachRow(label string, rows, strideBytes, coefficients, count Register, body func(row Register, c VecVirtual)) {
	row, next := clone(rows), clone(coefficients)
	repeat(label, clone(count), func() {
		c := YMM()
		VBROADCASTSS(Mem{Base: next}, c)
		body(row, c)
		ADDQ(strideBytes, row)
		advance(4, next)
	})
}
