//go:build !purego

#include "textflag.h"

// Go's assembler lacks these NEON instructions. Each takes register numbers, with the
// destination last. The suffix gives the destination's lanes.
#define OP3(code, m, n, d) WORD $(code | m<<16 | n<<5 | d)
#define OP2(code, n, d)    WORD $(code | n<<5 | d)
#define FSUB_S4(m, n, d)   OP3(0x4ea0d400, m, n, d) // d = n − m
#define FMAX_S4(m, n, d)   OP3(0x4e20f400, m, n, d)
#define FMIN_S4(m, n, d)   OP3(0x4ea0f400, m, n, d)
#define UABD_B16(m, n, d)  OP3(0x6e207400, m, n, d) // d = |n − m|
#define CMHI_B16(m, n, d)  OP3(0x6e203400, m, n, d) // d = n > m
#define UCVTF_S4(n, d)     OP2(0x6e21d800, n, d)    // integers to floats
#define FCVTNS_S4(n, d)    OP2(0x4e21a800, n, d)    // floats to the nearest integers
#define SQXTN_H4(n, d)     OP2(0x0e614800, n, d)    // narrow with saturation, to the low half
#define SQXTN2_H8(n, d)    OP2(0x4e614800, n, d)    // and to the high half
#define SQXTN_B8(n, d)     OP2(0x0e214800, n, d)
#define SQXTN2_B16(n, d)   OP2(0x4e214800, n, d)
#define UADALP_H8(n, d)    OP2(0x6e206800, n, d)    // d += sums of pairs of bytes
#define UADDLP_S4(n, d)    OP2(0x6e602800, n, d)    // d = sums of pairs of halfwords

// CLIP leaves x, clipped to V30 … V31, in c, and the rest in x as integers.
#define CLIP(x, c) \
	FMIN_S4(31, x, c); \
	FMAX_S4(30, c, c); \
	FSUB_S4(c, x, x);  \
	FCVTNS_S4(x, x)

// STORE_BLOCKS sums V4 and V5, which have four halfwords for each block, to four words at R0.
#define STORE_BLOCKS \
	UADDLP_S4(4, 4);           \
	UADDLP_S4(5, 5);           \
	VADDP  V5.S4, V4.S4, V4.S4; \
	VST1.P [V4.S4], 16(R0)

// func trackBytesKernel(e, z *uint8, basis *float32, strideBytes int, r, gain *float32, rank, groups int, limit float32)
TEXT ·trackBytesKernel(SB), NOSPLIT, $0-68
	MOVD  e+0(FP), R0
	MOVD  z+8(FP), R1
	MOVD  basis+16(FP), R2
	MOVD  strideBytes+24(FP), R3
	MOVD  r+32(FP), R4
	MOVD  gain+40(FP), R5
	MOVD  rank+48(FP), R6
	MOVD  groups+56(FP), R7
	FMOVS limit+64(FP), F31
	FNEGS F31, F30
	VDUP  V31.S[0], V31.S4
	VDUP  V30.S[0], V30.S4
	VMOVI $128, V29.B16
	LSL   $1, R7 // a step takes 16 pixels, which is half a group

step:
	// V0 to V3 take the pixels, and then their residuals.
	VLD1.P 16(R1), [V4.B16]
	VUXTL  V4.B8, V5.H8
	VUXTL2 V4.B16, V6.H8
	VUXTL  V5.H4, V0.S4
	VUXTL2 V5.H8, V1.S4
	VUXTL  V6.H4, V2.S4
	VUXTL2 V6.H8, V3.S4
	UCVTF_S4(0, 0)
	UCVTF_S4(1, 1)
	UCVTF_S4(2, 2)
	UCVTF_S4(3, 3)
	MOVD   R2, R8
	MOVD   R4, R9
	MOVD   R6, R10

subtract:
	VLD1    (R8), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1R.P 4(R9), [V8.S4]
	VFMLS   V8.S4, V4.S4, V0.S4
	VFMLS   V8.S4, V5.S4, V1.S4
	VFMLS   V8.S4, V6.S4, V2.S4
	VFMLS   V8.S4, V7.S4, V3.S4
	ADD     R3, R8
	SUBS    $1, R10
	BNE     subtract

	CLIP(0, 16)
	CLIP(1, 17)
	CLIP(2, 18)
	CLIP(3, 19)
	SQXTN_H4(0, 4)
	SQXTN2_H8(1, 4)
	SQXTN_H4(2, 5)
	SQXTN2_H8(3, 5)
	SQXTN_B8(4, 0)
	SQXTN2_B16(5, 0)
	VEOR   V29.B16, V0.B16, V0.B16 // adds the bias
	VST1.P [V0.B16], 16(R0)
	MOVD   R2, R8
	MOVD   R5, R9
	MOVD   R6, R10

update:
	VLD1    (R8), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1R.P 4(R9), [V8.S4]
	VFMLA   V8.S4, V16.S4, V4.S4
	VFMLA   V8.S4, V17.S4, V5.S4
	VFMLA   V8.S4, V18.S4, V6.S4
	VFMLA   V8.S4, V19.S4, V7.S4
	VST1    [V4.S4, V5.S4, V6.S4, V7.S4], (R8)
	ADD     R3, R8
	SUBS    $1, R10
	BNE     update

	ADD  $64, R2
	SUBS $1, R7
	BNE  step
	RET

// LOAD_ROW loads the next row of the window. COMPARE_ROWS adds the differences of the next
// two rows of the reference to two sums, so that neither waits for the other.
#define LOAD_ROW(v) VLD1.P (R0)(R2), [v.B16]
#define COMPARE_ROWS(a, b) \
	VLD1.P (R6)(R2), [V0.B16]; \
	VLD1.P (R6)(R2), [V1.B16]; \
	UABD_B16(a, 0, 0);         \
	UABD_B16(b, 1, 1);         \
	UADALP_H8(0, 4);           \
	UADALP_H8(1, 5)

// func searchKernel(window, reference *uint8, stride int, offsets *int32, count int, costs *int32)
TEXT ·searchKernel(SB), NOSPLIT, $0-48
	MOVD window+0(FP), R0
	MOVD reference+8(FP), R1
	MOVD stride+16(FP), R2
	MOVD offsets+24(FP), R3
	MOVD count+32(FP), R4
	MOVD costs+40(FP), R5
	LOAD_ROW(V16); LOAD_ROW(V17); LOAD_ROW(V18); LOAD_ROW(V19)
	LOAD_ROW(V20); LOAD_ROW(V21); LOAD_ROW(V22); LOAD_ROW(V23)
	LOAD_ROW(V24); LOAD_ROW(V25); LOAD_ROW(V26); LOAD_ROW(V27)
	LOAD_ROW(V28); LOAD_ROW(V29); LOAD_ROW(V30); LOAD_ROW(V31)

offset:
	MOVW.P  4(R3), R6
	ADD     R1, R6
	VMOVI   $0, V4.B16
	VMOVI   $0, V5.B16
	COMPARE_ROWS(16, 17); COMPARE_ROWS(18, 19); COMPARE_ROWS(20, 21); COMPARE_ROWS(22, 23)
	COMPARE_ROWS(24, 25); COMPARE_ROWS(26, 27); COMPARE_ROWS(28, 29); COMPARE_ROWS(30, 31)
	VADD    V5.H8, V4.H8, V4.H8
	VUADDLV V4.H8, V4
	FMOVS.P F4, 4(R5)
	SUBS    $1, R4
	BNE     offset
	RET

// func blockSADKernel(sums *int32, a, b *uint8, stride, groups int)
TEXT ·blockSADKernel(SB), NOSPLIT, $0-40
	MOVD sums+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD stride+24(FP), R3
	MOVD groups+32(FP), R4

group:
	MOVD  R1, R5
	MOVD  R2, R6
	MOVD  $8, R7
	VMOVI $0, V4.B16
	VMOVI $0, V5.B16

row:
	VLD1.P (R5)(R3), [V0.B16, V1.B16]
	VLD1.P (R6)(R3), [V2.B16, V3.B16]
	UABD_B16(2, 0, 0)
	UABD_B16(3, 1, 1)
	UADALP_H8(0, 4)
	UADALP_H8(1, 5)
	SUBS   $1, R7
	BNE    row

	STORE_BLOCKS
	ADD  $32, R1
	ADD  $32, R2
	SUBS $1, R4
	BNE  group
	RET

// func blockCountKernel(counts *int32, e *uint8, stride, groups int, level uint32)
TEXT ·blockCountKernel(SB), NOSPLIT, $0-36
	MOVD  counts+0(FP), R0
	MOVD  e+8(FP), R1
	MOVD  stride+16(FP), R3
	MOVD  groups+24(FP), R4
	MOVWU level+32(FP), R2
	VDUP  R2, V3.B16
	VMOVI $128, V2.B16

group:
	MOVD  R1, R5
	MOVD  $8, R7
	VMOVI $0, V4.B16
	VMOVI $0, V5.B16

row:
	VLD1.P (R5)(R3), [V0.B16, V1.B16]
	UABD_B16(2, 0, 0)
	UABD_B16(2, 1, 1)
	CMHI_B16(3, 0, 0)
	CMHI_B16(3, 1, 1)
	VUSHR  $7, V0.B16, V0.B16
	VUSHR  $7, V1.B16, V1.B16
	UADALP_H8(0, 4)
	UADALP_H8(1, 5)
	SUBS   $1, R7
	BNE    row

	STORE_BLOCKS
	ADD  $32, R1
	SUBS $1, R4
	BNE  group
	RET
