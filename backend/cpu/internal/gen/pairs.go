package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// block writes a routine for pairs. The sums stay in registers: for each of PairRows rows, a quarter of a tile.
type block struct {
	*writer
	differences, scores bool
}

// The registers after the sums hold a step of the panel, a row's value in every lane, and a difference.

func (w *writer) panelVectors() int { return w.vectors / 4 }
func (b block) sum(row, v int) int  { return row*b.panelVectors() + v }
func (b block) panel(v int) int     { return b.sum(handler.PairRows, v) }
func (b block) value() int          { return b.panel(b.panelVectors()) }
func (b block) gap() int            { return b.value() + 1 }

func (b block) write(name string) {
	const rows, laterRows, rowStep, depthStep, left, ahead, aheadStep, spare general = 2, 3, 4, 5, 6, 7, 8, 9
	const half = handler.PairRows / 2
	var p handler.Pairs
	b.begin(name)
	b.field(toA, unsafe.Offsetof(p.Panel))
	b.field(rows, unsafe.Offsetof(p.Rows))
	b.field(rowStep, unsafe.Offsetof(p.RowStep))
	b.field(depthStep, unsafe.Offsetof(p.DepthStep))
	b.field(left, unsafe.Offsetof(p.Depth))
	if b.scores {
		b.field(ahead, unsafe.Offsetof(p.Ahead))
		b.field(aheadStep, unsafe.Offsetof(p.AheadStep))
	}
	b.field(laterRows, unsafe.Offsetof(p.Rows))
	for range half {
		b.add(laterRows, rowStep)
	}
	for v := range b.panel(0) {
		b.binary(ir.Xor, v, reg(v), reg(v))
	}
	b.repeat(left, "step", func() {
		for v := range b.panelVectors() {
			b.move(b.panel(v), operand{where: inA, n: v})
		}
		for row := range handler.PairRows {
			b.broadcastStepped(b.value(), rows+general(row/half), rowStep, row%half)
			b.addTerms(row)
		}
		if b.scores {
			b.prefetchFar(ahead)
			b.add(ahead, aheadStep)
		}
		b.advance(toA, b.panelVectors()*b.bytes())
		b.add(rows, depthStep)
		b.add(laterRows, depthStep)
	})
	if b.scores {
		b.score()
	}
	b.storeSums(spare)
	b.end()
}

// addTerms adds to the sums of the row whose value is in hand.
func (b block) addTerms(row int) {
	for v := range b.panelVectors() {
		x, y := reg(b.panel(v)), reg(b.value())
		if b.differences {
			b.binary(ir.FSub, b.gap(), x, y)
			x, y = reg(b.gap()), reg(b.gap())
		}
		b.addMul(b.sum(row, v), x, y)
	}
}

// score turns the sums into scores.
func (b block) score() {
	var p handler.Pairs
	sign, offset, lowest := b.value(), b.gap(), b.panel
	b.fieldAddress(toA, unsafe.Offsetof(p.Sign))
	b.broadcast(sign, inA)
	b.field(toA, unsafe.Offsetof(p.Offsets))
	b.field(toB, unsafe.Offsetof(p.Lowest))
	for v := range b.panelVectors() {
		b.move(lowest(v), operand{where: inB, n: v})
	}
	for row := range handler.PairRows {
		b.broadcast(offset, inA)
		b.advance(toA, 4)
		for v := range b.panelVectors() {
			b.mulAdd(b.sum(row, v), reg(sign), reg(offset))
			b.lower(lowest(v), b.sum(row, v))
		}
	}
	for v := range b.panelVectors() {
		b.store(operand{where: inB, n: v}, lowest(v))
	}
}

func (b block) storeSums(step general) {
	var p handler.Pairs
	b.field(toB, unsafe.Offsetof(p.Sums))
	b.field(step, unsafe.Offsetof(p.SumStep))
	for row := range handler.PairRows {
		for v := range b.panelVectors() {
			b.store(operand{where: inB, n: v}, b.sum(row, v))
		}
		b.add(toB, step)
	}
}
