package main

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func (a arm) gatherFirst() {
	a.line("VMOV V0.S[0], R10")
	a.line("MOVWU (R8)(R10<<2), R10")
	a.line("VDUP R10, V0.S4")
}

func (a arm) gather() {
	for v := range a.vectors {
		for word := 0; word < a.words; word += a.format.Words() {
			a.line("VMOV V%d.S[%d], R10", v, word)
			if a.format == handler.Double {
				a.line("MOVD (R8)(R10<<3), R10")
				a.line("VMOV R10, V%d.D[%d]", v, word/2)
			} else {
				a.line("MOVWU (R8)(R10<<2), R10")
				a.line("VMOV R10, V%d.S[%d]", v, word)
			}
		}
		if a.format == handler.Twice {
			a.unary(ir.Low, v, v)
		}
	}
}

// compress keeps its place in the step of operand B, as a number of bytes.
func (a arm) compress() {
	load, store, size := "MOVWU", "MOVW", 4
	if a.format == handler.Double {
		load, store, size = "MOVD", "MOVD", 8
	}
	a.line("MOVWU 12(R0), R13")
	a.line("ADD R2, R13")
	a.line("LDP (R13), (R9, R12)")
	for word := 0; word < a.vectors*a.words; word += a.format.Words() {
		a.line("%s %d(R8), R11", load, 4*word)
		a.line("%s R11, (R9)(R12)", store)
		a.line("VMOV V%d.S[%d], R10", word/a.words, word%a.words)
		a.line("AND $%d, R10", size)
		a.line("ADD R10, R12")
	}
	a.line("MOVD R12, 8(R13)")
}

func (a arm) pickLanes() {
	a.line("MOVD %d(R9), R12", shuffleMoves)
	a.shuffle("R8")
}

func (a arm) pickHalves() {
	a.pickLanes()
	for v := range a.vectors {
		a.unary(ir.FromHalf, v, v)
	}
}

func (a arm) roundHalves() {
	rounded := a.vectors
	for v := range a.vectors {
		a.two(armToHalves, rounded, v)
		a.line("FMOVD F%d, %d(R8)", rounded, v*a.bytes()/2)
	}
}

// shuffle fills the accumulator from the memory at source. R12 points to its first move, and then past its last.
func (a arm) shuffle(source string) {
	words, bytes, loaded := a.vectors, a.vectors+1, a.vectors+2
	for v := range a.vectors {
		a.binary(ir.Xor, v, reg(v), reg(v))
	}
	a.line("MOVD %d(R9), R13", shuffleFromStep)
	a.label("move")
	a.line("MOVD %d(R12), R10", moveFrom)
	a.line("ADD %s, R10", source)
	// NEON takes any byte of a vector at once, so the two halves of the move become one table.
	a.line("FMOVQ %d(R12), F%d", moveWords, words)
	a.line("FMOVQ %d(R12), F%d", moveBytes, bytes)
	a.binary(ir.Mul, words, reg(words), splat(0x04040404))
	a.binary(ir.Add, words, reg(words), splat(0x03020100))
	a.three(armLookUp, bytes, words, bytes)
	for v := range a.vectors {
		a.line("VLD1.P (R10)(R13), [V%d.B16]", loaded)
		a.three(armLookUp, v, loaded, bytes)
	}
	a.line("MOVWU %d(R12), R11", moveIsLast)
	a.line("ADD $%d, R12", moveSize)
	a.line("CBZW R11, move")
}

func (a arm) packItems() {
	a.line("MOVD %d(R9), R14", shuffleParts)
	a.line("MOVD %d(R9), R15", shuffleFields)
	a.line("MOVD %d(R9), R12", shuffleMoves)
	a.label("part")
	a.shuffle("R15")
	a.line("MOVD %d(R9), R10", shuffleItems)
	a.line("MOVD %d(R12), R11", moveTo-moveSize)
	a.line("ADD R11, R10")
	a.line("MOVD %d(R9), R13", shuffleToStep)
	for v := range a.vectors {
		a.line("VST1.P [V%d.B16], (R10)(R13)", v)
	}
	a.line("SUBS $1, R14")
	a.line("BNE part")

	a.line("MOVD %d(R9), R10", shuffleItems)
	a.line("MOVD %d(R9), R13", shuffleItemBytes)
	a.label("copy")
	a.line("FMOVQ.P %d(R10), F0", a.bytes())
	a.line("FMOVQ.P F0, %d(R8)", a.bytes())
	a.line("SUBS $%d, R13", a.bytes())
	a.line("BNE copy")
}
