package main

import (
	"fmt"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func (x x86) stream() {
	x.line("TESTQ $%d, AX", x.bytes()-1)
	x.line("JNE unaligned")
	for v := range x.vectors {
		x.line("VMOVNTPS %s, %s", x.vec(v), x.spell(operand{where: inA, n: v}))
	}
	x.endStream()
	x.label("unaligned")
	for v := range x.vectors {
		x.store(operand{where: inA, n: v}, v)
	}
}

// endStream makes what went past the caches visible after the last tile, and goes on.
func (x x86) endStream() {
	x.line("LEAQ 1(CX), BX")
	x.line("CMPQ BX, DX")
	x.line("JLT more")
	x.line("SFENCE")
	x.label("more")
	x.dispatch()
}

// ask takes a quarter of a tile to the second cache.
func (x x86) ask() {
	bytes := x.vectors * x.bytes() / 4
	x.line("MOVQ 72(R8), BX")
	x.line("MOVQ (BX), AX")
	x.line("CMPQ AX, 8(BX)")
	x.line("JCC asked")
	for offset := 0; offset < bytes; offset += cacheLine {
		x.line("PREFETCHT1 %d(AX)", offset)
	}
	x.line("ADDQ $%d, AX", bytes)
	x.line("MOVQ AX, (BX)")
	x.label("asked")
}

func (x x86) gatherFirst() {
	x.line("VMOVD X0, R13")
	x.broadcastAt(0, "(AX)(R13*4)")
}

// gatherNear serves each vector whose indices lie within a vector's length from its first, as those do that are equal
// or follow each other, with one load and a permutation. They lie above the first, or else below. At the first other
// vector it goes to that one's label.
func (x x86) gatherNear(below int, orElse func(v int) string) {
	gaps, tooFar := x.vectors, x.vectors+1
	x.line("MOVL (BX), R15")
	x.line("SUBQ $%d, R15", x.words-1)
	x.line("JLT far0")
	x.move(tooFar, splat(^uint32(x.words-1)))
	for v := range x.vectors {
		x.line("VMOVD X%d, R13", v)
		x.line("VPBROADCASTD X%d, %s", v, x.vec(gaps))
		x.binary(ir.Sub, gaps, reg(v), reg(gaps))
		if below > 0 {
			x.line("SUBL $%d, R13", below)
			x.binary(ir.Add, gaps, reg(gaps), splat(uint32(below)))
		}
		if x.is512 {
			x.line("VPTESTMD %s, %s, K1", x.vec(tooFar), x.vec(gaps))
			x.line("KORTESTW K1, K1")
		} else {
			x.line("VPTEST %s, %s", x.vec(tooFar), x.vec(gaps))
		}
		x.line("JNE %s", orElse(v))
		x.line("CMPQ R13, R15")
		x.line("JHI far%d", v)
		x.line("VPERMD (AX)(R13*4), %s, %s", x.vec(gaps), x.vec(v))
	}
	x.dispatch()
}

func (x x86) gather() {
	got, mask := x.vectors, x.vectors+1
	far := func(v int) string { return fmt.Sprint("far", v) }
	instruction, scale, indices, values := "VPGATHERDD", 4, x.vec, x.vec
	switch x.format {
	case handler.Twice:
		indices, values = x.half, x.half
	case handler.Double:
		instruction, scale, indices = "VPGATHERDQ", 8, x.half
	default:
		x.gatherNear(0, func(v int) string {
			if v == 0 {
				return "descending"
			}
			return far(v)
		})
		x.label("descending")
		x.gatherNear(x.words-1, far)
	}
	for v := range x.vectors {
		if x.format == handler.Single {
			x.label(far(v))
		} else {
			x.once(v, v)
		}
		x.binary(ir.Xor, got, reg(got), reg(got))
		if x.is512 {
			x.line("KXNORW K0, K0, K1")
			x.line("%s (AX)(%s*%d), K1, %s", instruction, indices(v), scale, values(got))
		} else {
			x.binary(ir.Eq, mask, reg(mask), reg(mask))
			x.line("%s %s, (AX)(%s*%d), %s", instruction, values(mask), indices(v), scale, values(got))
		}
		if x.format == handler.Twice {
			x.twice(v, got)
		} else {
			x.move(v, reg(got))
		}
	}
}

// compress keeps its place in the step of operand B, as a number of bytes.
func (x x86) compress() {
	packed, kept := x.vec(x.vectors), x.vec(x.vectors)
	x.line("MOVL 12(SI), R12")
	x.line("MOVQ 8(DI)(R12*1), BX")
	x.line("ADDQ (DI)(R12*1), BX")
	x.line("LEAQ ·laneOrders(SB), R15")
	for v := range x.vectors {
		values, mask := x.spell(operand{where: inA, n: v}), v
		if x.format == handler.Twice {
			mask, kept = x.vectors+1, x.half(x.vectors)
			x.binary(ir.And, mask, reg(v), splatPair(ir.True, 0))
		}
		if x.is512 {
			x.line("VPMOVD2M Z%d, K1", mask)
			x.line("VMOVUPS %s, %s", values, packed)
			x.line("VPCOMPRESSD %s, K1, %[1]s", packed)
			x.line("KMOVW K1, R13")
		} else {
			x.line("VMOVMSKPS Y%d, R13", mask)
			x.line("VPMOVZXBD (R15)(R13*8), %s", packed)
			x.line("VPERMD %s, %s, %[2]s", values, packed)
		}
		x.line("VMOVUPS %s, (BX)", kept)
		x.line("POPCNTL R13, R13")
		x.line("LEAQ (BX)(R13*4), BX")
	}
	x.line("SUBQ (DI)(R12*1), BX")
	x.line("MOVQ BX, 8(DI)(R12*1)")
}

// askForShare asks for the memory that a Pick is to fetch.
func (x x86) askForShare() {
	const linesPerTurn = 4
	x.line("MOVQ %d(BX), R13", shuffleFetchFrom)
	x.line("CMPQ R13, %d(BX)", shuffleFetchTo)
	x.line("JGE asked")
	x.label("ask")
	for line := range linesPerTurn {
		x.line("PREFETCHT0 %d(AX)(R13*1)", line*cacheLine)
	}
	x.line("ADDQ $%d, R13", linesPerTurn*cacheLine)
	x.line("CMPQ R13, %d(BX)", shuffleFetchTo)
	x.line("JLT ask")
	x.label("asked")
}

// startPicking prepares for a walk over the operand, or for a shuffle.
func (x x86) startPicking() {
	x.askForShare()
	x.line("MOVQ %d(BX), R12", shuffleMoves)
	x.line("MOVQ %d(BX), R13", shuffleFromStep)
	x.line("MOVQ AX, R15")
}

func (x x86) pickHalves() {
	x.startPicking()
	x.line("CMPQ %d(BX), $2", shuffleNarrow)
	x.line("JNE shuffled")
	x.walk(func(vector, at string) { x.line("VCVTPH2PS %s, %s", at, vector) })
	x.dispatch()
	x.label("shuffled")
	x.shuffle("AX")
	for v := range x.vectors {
		x.unary(ir.FromHalf, v, v)
	}
}

func (x x86) roundHalves() {
	for v := range x.vectors {
		x.line("VCVTPS2PH $0, %s, %d(AX)", x.vec(v), v*x.bytes()/2)
	}
}

func (x x86) pickLanes() {
	x.startPicking()
	x.line("CMPQ %d(BX), $1", shuffleNarrow)
	x.line("JLT shuffled")
	x.line("JGT halves")
	x.walk(func(vector, at string) { x.line("VPMOVZXBD %s, %s", at, vector) })
	x.dispatch()
	x.label("halves")
	x.walk(func(vector, at string) { x.line("VPMOVZXWD %s, %s", at, vector) })
	x.dispatch()
	x.label("shuffled")
	x.shuffle("AX")
}

// walk visits each vector of the accumulator with an address: from R15 on, in steps of R13.
func (x x86) walk(visit func(vector, at string)) {
	for v := 0; v < x.vectors; v += 2 {
		visit(x.vec(v), "(R15)")
		visit(x.vec(v+1), "(R15)(R13*1)")
		x.line("LEAQ (R15)(R13*2), R15")
	}
}

// shuffle fills the accumulator from the memory at source. R12 points to its first move, and then past its last.
func (x x86) shuffle(source string) {
	words, bytes, taken := x.vec(x.vectors), x.vec(x.vectors+1), x.vec(x.vectors+2)
	for v := range x.vectors {
		x.binary(ir.Xor, v, reg(v), reg(v))
	}
	x.line("MOVQ %d(BX), R13", shuffleFromStep)
	x.label("move")
	x.line("MOVQ %d(R12), R15", moveFrom)
	x.line("ADDQ %s, R15", source)
	x.line("VMOVUPS %d(R12), %s", moveWords, words)
	x.line("VMOVUPS %d(R12), %s", moveBytes, bytes)
	x.line("CMPL %d(R12), $0", moveKeepsWords)
	x.line("JEQ bytes")
	if x.is512 {
		x.line("VPMOVD2M %s, K1", bytes)
		x.line("KNOTW K1, K1")
		x.walk(func(vector, at string) { x.line("VPERMD %s, %s, K1, %s", at, words, vector) })
	} else {
		x.walk(func(vector, at string) {
			x.line("VPERMD %s, %s, %s", at, words, taken)
			x.line("VBLENDVPS %s, %s, %s, %[2]s", bytes, vector, taken)
		})
	}
	x.line("JMP moved")
	x.label("bytes")
	x.walk(func(vector, at string) {
		x.line("VPERMD %s, %s, %s", at, words, taken)
		x.line("VPSHUFB %s, %s, %[2]s", bytes, taken)
		x.line("VORPS %s, %s, %[2]s", taken, vector)
	})
	x.label("moved")
	x.line("ADDQ $%d, R12", moveSize)
	x.line("CMPL %d(R12), $0", moveIsLast-moveSize)
	x.line("JEQ move")
}

func (x x86) packItems() {
	x.line("CMPQ %d(BX), $0", shuffleDirect)
	x.line("CMOVQEQ %d(BX), AX", shuffleItems)
	x.line("MOVQ AX, %d(BX)", shuffleTarget)
	x.line("MOVQ %d(BX), AX", shuffleParts)
	x.line("MOVQ %d(BX), R12", shuffleMoves)
	x.label("part")
	x.shuffle(fmt.Sprintf("%d(BX)", shuffleFields))
	x.line("MOVQ %d(BX), R15", shuffleTarget)
	x.line("ADDQ %d(R12), R15", moveTo-moveSize)
	x.line("MOVQ %d(BX), R13", shuffleToStep)
	x.walk(func(vector, at string) { x.line("VMOVUPS %s, %s", vector, at) })
	x.line("DECQ AX")
	x.line("JNE part")
	x.line("CMPQ %d(BX), $0", shuffleDirect)
	x.line("JEQ staged")
	x.dispatch()

	x.label("staged")
	x.address(inA)
	x.line("MOVQ %d(BX), R15", shuffleItems)
	x.line("XORL R13, R13")
	x.line("CMPQ %d(BX), $0", shuffleStreams)
	x.line("JEQ cached")
	x.line("TESTQ $%d, AX", x.bytes()-1)
	x.line("JNE cached")
	x.copyItems("streamed", "VMOVNTPS")
	x.endStream()
	x.copyItems("cached", "VMOVUPS")
}

func (x x86) copyItems(label, store string) {
	x.label(label)
	x.line("VMOVUPS (R15)(R13*1), %s", x.vec(0))
	x.line("%s %s, (AX)(R13*1)", store, x.vec(0))
	x.line("ADDQ $%d, R13", x.bytes())
	x.line("CMPQ R13, %d(BX)", shuffleItemBytes)
	x.line("JLT %s", label)
}
