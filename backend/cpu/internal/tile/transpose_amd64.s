//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R8 and R9 are the strides of dst and src, and R10 and R11 three times those. A square goes from SI to DI.

#define START \
	MOVQ s+0(FP), AX; \
	MOVQ squares_dst(AX), R12; \
	MOVQ squares_src(AX), R13; \
	MOVQ squares_dstStride(AX), R8; \
	MOVQ squares_srcStride(AX), R9; \
	MOVQ squares_down(AX), DX; \
	LEAQ (R8)(R8*2), R10; \
	LEAQ (R9)(R9*2), R11

// FOUR turns four words of eight rows, which start at SI and BX, into four rows at DI.
#define FOUR(at) \
	VMOVUPS     at(SI), X0; \
	VMOVUPS     at(SI)(R9*1), X1; \
	VMOVUPS     at(SI)(R9*2), X2; \
	VMOVUPS     at(SI)(R11*1), X3; \
	VINSERTF128 $1, at(BX), Y0, Y0; \
	VINSERTF128 $1, at(BX)(R9*1), Y1, Y1; \
	VINSERTF128 $1, at(BX)(R9*2), Y2, Y2; \
	VINSERTF128 $1, at(BX)(R11*1), Y3, Y3; \
	VPUNPCKLDQ  Y1, Y0, Y4; \
	VPUNPCKHDQ  Y1, Y0, Y5; \
	VPUNPCKLDQ  Y3, Y2, Y6; \
	VPUNPCKHDQ  Y3, Y2, Y7; \
	VPUNPCKLQDQ Y6, Y4, Y0; \
	VPUNPCKHQDQ Y6, Y4, Y1; \
	VPUNPCKLQDQ Y7, Y5, Y2; \
	VPUNPCKHQDQ Y7, Y5, Y3; \
	VMOVUPS     Y0, (DI); \
	VMOVUPS     Y1, (DI)(R8*1); \
	VMOVUPS     Y2, (DI)(R8*2); \
	VMOVUPS     Y3, (DI)(R10*1); \
	LEAQ        (DI)(R8*4), DI

// func transposeWords(s *squares)
TEXT ·transposeWords(SB), NOSPLIT, $0-8
	START

down:
	MOVQ R12, DI
	MOVQ R13, SI
	MOVQ squares_across(AX), CX

across:
	LEAQ (SI)(R9*4), BX
	FOUR(0)
	FOUR(16)
	ADDQ $32, SI
	DECQ CX
	JNZ  across
	ADDQ $32, R12
	LEAQ (R13)(R9*8), R13
	DECQ DX
	JNZ  down
	VZEROUPPER
	RET

// TWO turns two pairs of four rows, which start at SI, into two rows at DI.
#define TWO(at) \
	VMOVUPS     at(SI), X0; \
	VMOVUPS     at(SI)(R9*1), X1; \
	VINSERTF128 $1, at(SI)(R9*2), Y0, Y0; \
	VINSERTF128 $1, at(SI)(R11*1), Y1, Y1; \
	VPUNPCKLQDQ Y1, Y0, Y2; \
	VPUNPCKHQDQ Y1, Y0, Y3; \
	VMOVUPS     Y2, (DI); \
	VMOVUPS     Y3, (DI)(R8*1); \
	LEAQ        (DI)(R8*2), DI

// func transposePairs(s *squares)
TEXT ·transposePairs(SB), NOSPLIT, $0-8
	START

down:
	MOVQ R12, DI
	MOVQ R13, SI
	MOVQ squares_across(AX), CX

across:
	TWO(0)
	TWO(16)
	ADDQ $32, SI
	DECQ CX
	JNZ  across
	ADDQ $32, R12
	LEAQ (R13)(R9*4), R13
	DECQ DX
	JNZ  down
	VZEROUPPER
	RET
