package main

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// state returns a vector of the state of a Fold or a Prefix.
func state(vector int) operand { return operand{where: inA, n: vector} }

// tree combines the vectors of the accumulator in the first free register, and leaves them as they are.
func (w *writer) tree(op ir.Op) {
	for half, from := w.vectors/2, 0; half > 0; half, from = half/2, w.free(0) {
		for v := range half {
			w.binary(op, w.free(v), reg(from+v), reg(from+v+half))
		}
	}
}

func (w *writer) fold(h handler.Handler) {
	w.tree(h.Op)
	switch x := w.free(0); {
	case h.Compensates():
		w.addExactly(x)
		w.binary(ir.FAdd, x, reg(x), state(handler.Lost))
		w.store(state(handler.Lost), x)
	case h.Op == ir.FAdd:
		w.addWidened(x)
	default:
		w.binary(h.Op, x, reg(x), state(handler.Total))
		w.store(state(handler.Total), x)
	}
}

// addExactly adds x to the total, and leaves in x what rounding took. That is NaN if the total is not finite.
func (w *writer) addExactly(x int) {
	total, sum, ofX := w.free(2), w.free(3), w.free(4)
	w.move(total, state(handler.Total))
	w.binary(ir.FAdd, sum, reg(total), reg(x))
	w.store(state(handler.Total), sum)
	w.binary(ir.FSub, ofX, reg(sum), reg(total))
	w.binary(ir.FSub, x, reg(x), reg(ofX))
	w.binary(ir.FSub, sum, reg(sum), reg(ofX))
	w.binary(ir.FSub, total, reg(total), reg(sum))
	w.binary(ir.FAdd, x, reg(x), reg(total))
}

// prefix scans each vector by doubling.
func (w *writer) prefix(h handler.Handler) {
	op := h.Op
	identity, shifted, carry := w.free(0), w.free(1), w.free(2)
	w.move(identity, state(handler.Identity))
	w.move(carry, state(handler.Total))
	for words := h.Format.Words(); words < w.words; words *= 2 {
		for v := range w.vectors {
			w.shiftIn(shifted, v, identity, words)
			w.binary(op, v, reg(v), reg(shifted))
		}
	}
	// The carry joins last, so that it is rounded once for each tile and not for each vector.
	total := identity
	if h.Compensates() {
		w.move(total, state(handler.Lost))
	}
	for v := range w.vectors {
		w.lastLane(shifted, v)
		w.binary(op, v, reg(v), reg(total))
		w.binary(op, total, reg(total), reg(shifted))
		w.binary(op, v, reg(v), reg(carry))
	}
	if !h.Compensates() {
		w.binary(op, carry, reg(carry), reg(total))
		w.store(state(handler.Total), carry)
		return
	}
	lost, isNumber := total, shifted
	w.addExactly(lost)
	w.binary(ir.FEq, isNumber, reg(lost), reg(lost))
	w.binary(ir.And, lost, reg(lost), reg(isNumber))
	w.store(state(handler.Lost), lost)
}
