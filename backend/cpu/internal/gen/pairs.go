package main

import (
	"fmt"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// block writes a routine for pairs. The sums stay in registers: for each of PairRows rows, up to a quarter of a tile.
type block struct {
	*writer
	differences, scores, integers bool
	// A routine has a loop for each width of panel, whose last vector may be ragged.
	width    int
	isRagged bool
}

// The registers after the sums hold a step of the panel, a row's value in every lane, and a difference.

func (w *writer) panelVectors() int { return w.vectors / 4 }
func (b block) sum(row, v int) int  { return row*b.width + v }
func (b block) panel(v int) int     { return b.sum(handler.PairRows, v) }
func (b block) value() int          { return b.panel(b.width) }
func (b block) gap() int            { return b.value() + 1 }

// A row is reached from the first of its half of the block. Outside the inner loop, left and panelStep are free.
const (
	rows general = iota + 2
	laterRows
	rowStep
	depthStep
	left
	ahead
	aheadStep
	panelStep
)

const halfBlock = handler.PairRows / 2

var pairs handler.Pairs // for the offsets of its fields

func (b block) write(name string) {
	b.begin(name)
	b.field(rows, unsafe.Offsetof(pairs.Rows))
	b.field(laterRows, unsafe.Offsetof(pairs.LaterRows))
	b.add(laterRows, rows)
	b.field(rowStep, unsafe.Offsetof(pairs.RowStep))
	b.field(depthStep, unsafe.Offsetof(pairs.DepthStep))
	b.field(ahead, unsafe.Offsetof(pairs.Ahead))
	b.field(aheadStep, unsafe.Offsetof(pairs.AheadStep))
	b.field(left, unsafe.Offsetof(pairs.Form))
	for b.width = b.panelVectors(); b.width > 0; b.width-- {
		for _, b.isRagged = range []bool{false, true} {
			if !b.isRagged || !b.scores {
				b.when(left, handler.FormOf(b.width, b.isRagged), b.named("other"), b.eachBlock)
			}
		}
	}
	b.end()
}

// named returns a label of the present loop.
func (b block) named(name string) string {
	return fmt.Sprint(name, handler.FormOf(b.width, b.isRagged))
}

func (b block) eachBlock() {
	if b.isRagged {
		b.useMask(unsafe.Offsetof(pairs.LastMask))
	}
	b.field(left, unsafe.Offsetof(pairs.Blocks))
	b.repeat(left, b.named("block"), func() {
		b.setField(unsafe.Offsetof(pairs.Blocks), left)
		for v := range b.panel(0) {
			b.binary(ir.Xor, v, reg(v), reg(v))
		}
		if !b.scores && !b.integers {
			b.ifContinued(b.loadVector)
		}
		b.addSteps()
		b.finish()
		b.eachSum(b.storeVector)
		b.moveField(unsafe.Offsetof(pairs.SumsDone), unsafe.Offsetof(pairs.BlockSums))
		b.field(left, unsafe.Offsetof(pairs.BlockRows))
		b.add(rows, left)
		b.add(laterRows, left)
		b.field(left, unsafe.Offsetof(pairs.Blocks))
	})
	b.end()
}

// moveField adds one field to another.
func (b block) moveField(moved, by uintptr) {
	b.field(left, moved)
	b.field(panelStep, by)
	b.add(left, panelStep)
	b.setField(moved, left)
}

func (b block) addSteps() {
	const lineBytes = 64
	b.field(toA, unsafe.Offsetof(pairs.Panel))
	b.field(toB, unsafe.Offsetof(pairs.PanelAhead))
	b.field(panelStep, unsafe.Offsetof(pairs.PanelStep))
	b.field(left, unsafe.Offsetof(pairs.Depth))
	b.repeat(left, b.named("step"), func() {
		for v := range b.width {
			b.loadVector(b.panel(v), operand{where: inA, n: v})
		}
		for row := range handler.PairRows {
			b.broadcastStepped(b.value(), rows+general(row/halfBlock), rowStep, row%halfBlock)
			b.addTerms(row)
			if offset := row * lineBytes; offset < b.width*b.bytes() && !b.scores {
				b.prefetchBeyond(toB, offset)
			}
		}
		b.prefetchFar(ahead, 0)
		b.add(ahead, aheadStep)
		b.add(toA, panelStep)
		b.add(rows, depthStep)
		b.add(laterRows, depthStep)
	})
}

// addTerms adds to the sums of the row whose value is in hand.
func (b block) addTerms(row int) {
	for v := range b.width {
		x, y := reg(b.panel(v)), reg(b.value())
		if b.differences {
			b.binary(ir.FSub, b.gap(), x, y)
			x, y = reg(b.gap()), reg(b.gap())
		}
		b.addMul(b.sum(row, v), x, y)
	}
}

// finish turns the sums into what is stored.
func (b block) finish() {
	switch {
	case b.scores:
		b.score()
	case b.integers:
		for v := range b.panel(0) {
			b.unary(ir.FToS, v, v)
		}
		b.ifContinued(func(sum int, earlier operand) {
			b.loadVector(b.value(), earlier)
			b.binary(ir.Add, sum, reg(sum), reg(b.value()))
		})
	}
}

func (b block) score() {
	sign, offset, lowest := b.value(), b.gap(), b.panel
	b.fieldAddress(toA, unsafe.Offsetof(pairs.Sign))
	b.broadcast(sign, inA)
	b.field(toA, unsafe.Offsetof(pairs.Offsets))
	b.field(left, unsafe.Offsetof(pairs.OffsetsDone))
	b.add(toA, left)
	b.advance(left, 4*handler.PairRows)
	b.setField(unsafe.Offsetof(pairs.OffsetsDone), left)
	b.field(toB, unsafe.Offsetof(pairs.Lowest))
	for v := range b.width {
		b.move(lowest(v), operand{where: inB, n: v})
	}
	for row := range handler.PairRows {
		b.broadcast(offset, inA)
		b.advance(toA, 4)
		for v := range b.width {
			b.mulAdd(b.sum(row, v), reg(sign), reg(offset))
			b.lower(lowest(v), b.sum(row, v))
		}
	}
	for v := range b.width {
		b.store(operand{where: inB, n: v}, lowest(v))
	}
}

func (b block) ifContinued(visit func(sum int, at operand)) {
	b.field(left, unsafe.Offsetof(pairs.Continues))
	b.when(left, 1, b.named("fresh"), func() { b.eachSum(visit) })
}

// eachSum visits each register of sums, with its place in memory.
func (b block) eachSum(visit func(sum int, at operand)) {
	const sumStep = panelStep
	b.field(toB, unsafe.Offsetof(pairs.Sums))
	b.field(left, unsafe.Offsetof(pairs.SumsDone))
	b.add(toB, left)
	b.field(toA, unsafe.Offsetof(pairs.LaterSums))
	b.add(toA, toB)
	b.field(sumStep, unsafe.Offsetof(pairs.SumStep))
	for row := range handler.PairRows {
		switch {
		case row == halfBlock:
			b.copyGeneral(toB, toA)
		case row > 0:
			b.add(toB, sumStep)
		}
		for v := range b.width {
			visit(b.sum(row, v), operand{where: inB, n: v})
		}
	}
}

func (b block) isMasked(at operand) bool { return b.isRagged && at.n == b.width-1 }

func (b block) loadVector(dst int, at operand) {
	if b.isMasked(at) {
		b.loadMasked(dst, at)
	} else {
		b.move(dst, at)
	}
}

func (b block) storeVector(src int, at operand) {
	if b.isMasked(at) {
		b.storeMasked(at, src)
	} else {
		b.store(at, src)
	}
}
