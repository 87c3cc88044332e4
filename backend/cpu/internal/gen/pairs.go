package main

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// block writes the arithmetic of a kernel for pairs. An instruction set adds the loop and the addressing.
// The sums stay in registers: for each of PairRows rows, a quarter of a tile.
type block struct {
	isa
	differences bool
	width       int // in vectors
	// The registers after the sums hold a step of the panel, a row's value in every lane, and a difference.
	panel, value, gap int
}

func newBlock(set isa, vectors int, differences bool) block {
	width := vectors / 4
	panel := handler.PairRows * width
	value := panel + width
	return block{isa: set, differences: differences, width: width, panel: panel, value: value, gap: value + 1}
}

func (b block) clearSums() {
	for v := range b.panel {
		b.binary(ir.Xor, v, reg(v), reg(v))
	}
}

// loadPanel reads from A.
func (b block) loadPanel() {
	for v := range b.width {
		b.move(b.panel+v, operand{where: inA, n: v})
	}
}

// addTerms adds to the sums of the row whose value is in hand.
func (b block) addTerms(row int) {
	for v := range b.width {
		x, y := reg(b.panel+v), reg(b.value)
		if b.differences {
			b.binary(ir.FSub, b.gap, x, y)
			x, y = reg(b.gap), reg(b.gap)
		}
		b.addMul(row*b.width+v, x, y)
	}
}

// storeSums writes those of a row to B.
func (b block) storeSums(row int) {
	for v := range b.width {
		b.store(operand{where: inB, n: v}, row*b.width+v)
	}
}
