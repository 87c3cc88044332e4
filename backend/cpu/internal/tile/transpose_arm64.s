//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R3 and R4 are the strides of dst and src. A square goes from R9 to R7.

#define START \
	MOVD s+0(FP), R0; \
	MOVD squares_dst(R0), R1; \
	MOVD squares_src(R0), R2; \
	MOVD squares_dstStride(R0), R3; \
	MOVD squares_srcStride(R0), R4; \
	MOVD squares_down(R0), R5

// func transposeWords(s *squares)
TEXT ·transposeWords(SB), NOSPLIT, $0-8
	START

down:
	MOVD R1, R7
	MOVD R2, R8
	MOVD squares_across(R0), R6

across:
	MOVD   R8, R9
	VLD1.P (R9)(R4), [V0.S4]
	VLD1.P (R9)(R4), [V1.S4]
	VLD1.P (R9)(R4), [V2.S4]
	VLD1.P (R9)(R4), [V3.S4]
	VZIP1  V1.S4, V0.S4, V4.S4
	VZIP2  V1.S4, V0.S4, V5.S4
	VZIP1  V3.S4, V2.S4, V6.S4
	VZIP2  V3.S4, V2.S4, V7.S4
	VZIP1  V6.D2, V4.D2, V0.D2
	VZIP2  V6.D2, V4.D2, V1.D2
	VZIP1  V7.D2, V5.D2, V2.D2
	VZIP2  V7.D2, V5.D2, V3.D2
	VST1.P [V0.S4], (R7)(R3)
	VST1.P [V1.S4], (R7)(R3)
	VST1.P [V2.S4], (R7)(R3)
	VST1.P [V3.S4], (R7)(R3)
	ADD    $16, R8
	SUB    $1, R6
	CBNZ   R6, across
	ADD    $16, R1
	ADD    R4<<2, R2
	SUB    $1, R5
	CBNZ   R5, down
	RET

// func transposePairs(s *squares)
TEXT ·transposePairs(SB), NOSPLIT, $0-8
	START

down:
	MOVD R1, R7
	MOVD R2, R8
	MOVD squares_across(R0), R6

across:
	MOVD   R8, R9
	VLD1.P (R9)(R4), [V0.D2]
	VLD1.P (R9)(R4), [V1.D2]
	VZIP1  V1.D2, V0.D2, V2.D2
	VZIP2  V1.D2, V0.D2, V3.D2
	VST1.P [V2.D2], (R7)(R3)
	VST1.P [V3.D2], (R7)(R3)
	ADD    $16, R8
	SUB    $1, R6
	CBNZ   R6, across
	ADD    $16, R1
	ADD    R4<<1, R2
	SUB    $1, R5
	CBNZ   R5, down
	RET
