package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// sortingISA is what a quicksort needs. Keys are unsigned, and in the format of Doubles they have two words.
type sortingISA interface {
	// split appends the keys of the first vector that are below those of the second at low, and the others
	// at high. It writes a whole vector at each, and leaves the next four registers changed.
	split(low, high general)
	// order puts the lesser keys of the first two vectors in the third, and the greater in the fourth.
	order()
}

func (w *writer) partition(name string) {
	const low, high, vectors general = 2, 3, 4
	const keys, pivot, bytesAhead = 0, 1, 2048
	var p handler.Partition
	w.begin(name)
	w.fieldAddress(toA, unsafe.Offsetof(p.Pivot))
	w.broadcast(pivot, inA)
	w.field(toA, unsafe.Offsetof(p.From))
	w.field(low, unsafe.Offsetof(p.Low))
	w.field(high, unsafe.Offsetof(p.High))
	w.field(vectors, unsafe.Offsetof(p.Vectors))
	w.repeat(vectors, "vector", func() {
		w.prefetch(bytesAhead)
		w.move(keys, operand{where: inA})
		w.split(low, high)
		w.advance(toA, w.bytes())
	})
	w.setField(unsafe.Offsetof(p.LowEnd), low)
	w.end()
}

func (w *writer) network(name string) {
	const vectors, comparators, count general = 2, 3, 4
	const first, second, lesser, greater = 0, 1, 2, 3
	var n handler.Network
	w.begin(name)
	w.field(vectors, unsafe.Offsetof(n.Vectors))
	w.field(comparators, unsafe.Offsetof(n.Comparators))
	w.field(count, unsafe.Offsetof(n.Count))
	w.repeat(count, "comparator", func() {
		for _, pointer := range []general{toA, toB} {
			w.load(pointer, comparators)
			w.add(pointer, vectors)
			w.advance(comparators, 8)
		}
		w.move(first, operand{where: inA})
		w.move(second, operand{where: inB})
		w.order()
		w.store(operand{where: inA}, lesser)
		w.store(operand{where: inB}, greater)
	})
	w.end()
}

// aboveLong compares keys of two words on AVX2, which has only a signed instruction. It changes two more registers.
func (x x86) aboveLong(dst, a, b int) {
	sign := splatPair(0, 1<<31)
	x.binary(ir.Xor, 4, reg(a), sign)
	x.binary(ir.Xor, 5, reg(b), sign)
	x.three("VPCMPGTQ", dst, reg(4), reg(5))
}

func (x x86) order() {
	if x.format == handler.Double && !x.is512 {
		x.aboveLong(3, 0, 1)
		x.line("VBLENDVPD Y3, Y1, Y0, Y2")
		x.line("VBLENDVPD Y3, Y0, Y1, Y3")
		return
	}
	x.three("VPMINU"+x.byFormat("D", "Q"), 2, reg(0), reg(1))
	x.three("VPMAXU"+x.byFormat("D", "Q"), 3, reg(0), reg(1))
}

func (x x86) split(low, high general) {
	laneBytes := 4
	if size := x.byFormat("D", "Q"); x.is512 {
		x.line("VPCMPU%s $1, Z1, Z0, K1", size)
		x.line("KNOTW K1, K2")
		x.line("VPCOMPRESS%s.Z Z0, K1, Z2", size)
		x.line("VPCOMPRESS%s.Z Z0, K2, Z3", size)
		x.line("KMOVW K1, R15")
		if x.format == handler.Double {
			laneBytes = 8
		}
	} else {
		x.markWordsBelow()
		x.line("LEAQ ·laneOrders(SB), BX")
		x.line("VPMOVZXBD (BX)(R15*8), Y2")
		x.line("VPMOVZXBD 2048(BX)(R15*8), Y3")
		x.line("VPERMD Y0, Y2, Y2")
		x.line("VPERMD Y0, Y3, Y3")
	}
	x.line("VMOVUPS %s, (%s)", x.vec(2), x86Generals[low])
	x.line("VMOVUPS %s, (%s)", x.vec(3), x86Generals[high])
	x.line("POPCNTL R15, R15")
	x.line("LEAQ (%s)(R15*%d), %[1]s", x86Generals[low], laneBytes)
	x.line("NEGQ R15")
	x.line("LEAQ %d(%s)(R15*%d), %[2]s", x.bytes(), x86Generals[high], laneBytes)
}

// markWordsBelow sets a bit of R15 for each word of the keys that are below the pivot.
func (x x86) markWordsBelow() {
	if x.format == handler.Double {
		x.aboveLong(2, 1, 0)
		x.line("VMOVMSKPS Y2, R15")
		return
	}
	x.binary(ir.UMax, 2, reg(0), reg(1))
	x.binary(ir.Eq, 2, reg(2), reg(0))
	x.line("VMOVMSKPS Y2, R15")
	x.line("XORL $255, R15")
}

var (
	armAddAcross = encoding{"addv", 0x4eb1b800}
	armPickBytes = encoding{"tbl", 0x4e000000}
)

func (a arm) above(dst, first, second int) { a.three(a.float(armOps[ir.ULt]), dst, first, second) }

func (a arm) order() {
	if a.format != handler.Double {
		a.binary(ir.UMin, 2, reg(0), reg(1))
		a.binary(ir.UMax, 3, reg(0), reg(1))
		return
	}
	a.above(2, 0, 1)
	a.move(3, reg(2))
	a.choose(2, reg(1), reg(0))
	a.choose(3, reg(0), reg(1))
}

// split finds the entry of byteOrders by adding up a weight for each word that is below the pivot.
// The low byte of that sum is the number of their bytes.
func (a arm) split(low, high general) {
	a.above(2, 1, 0)
	a.line("MOVD $·splitWeights(SB), R10")
	a.line("FMOVQ (R10), F3")
	a.binary(ir.And, 2, reg(2), reg(3))
	a.two(armAddAcross, 2, 2)
	a.line("FMOVS F2, R9")
	a.line("MOVD $·byteOrders(SB), R10")
	a.line("ADD R9>>8, R10")
	a.line("FLDPQ (R10), (F2, F3)")
	a.three(armPickBytes, 2, 0, 2)
	a.three(armPickBytes, 3, 0, 3)
	a.line("FMOVQ F2, (%s)", armGenerals[low])
	a.line("FMOVQ F3, (%s)", armGenerals[high])
	a.line("AND $255, R9")
	a.line("ADD R9, %s", armGenerals[low])
	a.line("ADD $16, %s", armGenerals[high])
	a.line("SUB R9, %s", armGenerals[high])
}
