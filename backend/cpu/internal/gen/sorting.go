package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// splitter is an instruction set that can close the gaps between some lanes of a vector, as a quicksort needs.
type splitter interface {
	// split appends the keys of the first vector that are below those of the second at low, and the others
	// at high. It writes a whole vector at each, and adds the number of the former to lows.
	split(low, high, lows general)
}

func (w *writer) partition(s splitter) {
	const low, high, lows, vectors general = 2, 3, 4, 5
	const keys, pivot, bytesAhead = 0, 1, 2048
	var p handler.Partition
	w.begin("partition")
	w.fieldAddress(toA, unsafe.Offsetof(p.Pivot))
	w.broadcast(pivot, inA)
	w.field(toA, unsafe.Offsetof(p.From))
	w.field(low, unsafe.Offsetof(p.Low))
	w.field(high, unsafe.Offsetof(p.High))
	w.field(lows, unsafe.Offsetof(p.Lows))
	w.field(vectors, unsafe.Offsetof(p.Vectors))
	w.repeat(vectors, "vector", func() {
		w.prefetch(bytesAhead)
		w.move(keys, operand{where: inA})
		s.split(low, high, lows)
		w.advance(toA, w.bytes())
	})
	w.setField(unsafe.Offsetof(p.Lows), lows)
	w.end()
}

func (w *writer) network() {
	const vectors, comparators, count general = 2, 3, 4
	const first, second, lesser, greater = 0, 1, 2, 3
	var n handler.Network
	w.begin("network")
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
		w.binary(ir.UMin, lesser, reg(first), reg(second))
		w.binary(ir.UMax, greater, reg(first), reg(second))
		w.store(operand{where: inA}, lesser)
		w.store(operand{where: inB}, greater)
	})
	w.end()
}

func (x x86) split(low, high, lows general) {
	if x.is512 {
		x.line("VPCMPUD $1, Z1, Z0, K1")
		x.line("KNOTW K1, K2")
		x.line("VPCOMPRESSD.Z Z0, K1, Z2")
		x.line("VPCOMPRESSD.Z Z0, K2, Z3")
		x.line("KMOVW K1, R15")
	} else {
		x.binary(ir.UMax, 2, reg(0), reg(1))
		x.binary(ir.Eq, 2, reg(2), reg(0))
		x.line("VMOVMSKPS Y2, R15")
		x.line("LEAQ ·laneOrders(SB), BX")
		x.line("VPMOVZXBD (BX)(R15*8), Y3")
		x.line("XORL $255, R15")
		x.line("VPMOVZXBD (BX)(R15*8), Y2")
		x.line("VPERMD Y0, Y2, Y2")
		x.line("VPERMD Y0, Y3, Y3")
	}
	x.line("VMOVUPS %s, (%s)", x.vec(2), x86Generals[low])
	x.line("VMOVUPS %s, (%s)", x.vec(3), x86Generals[high])
	x.line("POPCNTL R15, R15")
	x.line("ADDQ R15, %s", x86Generals[lows])
	x.line("LEAQ (%s)(R15*4), %[1]s", x86Generals[low])
	x.line("NEGQ R15")
	x.line("LEAQ %d(%s)(R15*4), %[2]s", x.bytes(), x86Generals[high])
}
