package main

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

const (
	cacheLine        = 64
	prefetchDistance = 2048
)

// writer writes handlers for any instruction set.
type writer struct {
	isa
	*file
}

// free returns a register beside the accumulator.
func (w *writer) free(k int) int { return w.vectors + k }

// operand prepares A or B, and returns its part for each vector of the accumulator.
func (w *writer) operand(of place, form handler.Form) func(v int) operand {
	if form != handler.None {
		w.address(of)
	}
	if form != handler.Word {
		return func(v int) operand { return operand{where: of, n: v} }
	}
	word := w.free(int(of - inA))
	w.broadcast(word, of)
	return func(int) operand { return reg(word) }
}

func (w *writer) handler(h handler.Handler) {
	a, b := w.operand(inA, h.A), w.operand(inB, h.B)
	switch {
	case h.Op == ir.Exp2:
		w.exp2()
	case h.Op == ir.Log2:
		w.log2()
	case h.Kind == handler.Fold:
		w.fold(h.Op)
	case h.Kind == handler.Prefix:
		w.prefix(h.Op)
	case h.Kind == handler.JumpIfNone || h.Kind == handler.JumpIfAll:
		w.jump(h)
	case !w.eachVector(h, a, b):
		w.special(h)
	}
	w.dispatch()
}

// eachVector writes h, if it treats each vector of the accumulator by itself.
func (w *writer) eachVector(h handler.Handler, a, b func(v int) operand) bool {
	for v := range w.vectors {
		switch h.Kind {
		case handler.Load, handler.Fetch:
			w.move(v, a(v))
			if h.Kind == handler.Fetch && v*w.bytes()%cacheLine == 0 {
				w.prefetch(v*w.bytes() + prefetchDistance)
			}
		case handler.Store:
			w.store(a(v), v)
		case handler.Unary:
			w.unary(h.Op, v, v)
		case handler.Binary:
			w.binary(h.Op, v, reg(v), a(v))
		case handler.Reversed:
			w.binary(h.Op, v, a(v), reg(v))
		case handler.Square:
			w.binary(ir.FMul, v, reg(v), reg(v))
		case handler.MulAdd:
			w.mulAdd(v, a(v), b(v))
		case handler.AddMul:
			w.addMul(v, a(v), b(v))
		case handler.SquareAdd:
			w.mulAdd(v, reg(v), a(v))
		case handler.Select:
			w.choose(v, a(v), b(v))
		case handler.Update:
			w.move(w.free(0), a(v))
			w.choose(w.free(0), b(v), reg(v))
			w.store(b(v), w.free(0))
		default:
			return false
		}
	}
	return true
}

// tree combines count registers from first on, into the first.
func (w *writer) tree(op ir.Op, first, count int) {
	for half := count / 2; half > 0; half /= 2 {
		for v := first; v < first+half; v++ {
			w.binary(op, v, reg(v), reg(v+half))
		}
	}
}

func (w *writer) fold(op ir.Op) {
	w.tree(op, 0, w.vectors)
	if op == ir.FAdd {
		w.addWide(0)
		return
	}
	w.binary(op, 0, reg(0), operand{where: inA})
	w.store(operand{where: inA}, 0)
}

// prefix scans each vector by doubling.
func (w *writer) prefix(op ir.Op) {
	identity, shifted, carry := w.free(0), w.free(1), w.free(2)
	w.move(identity, operand{where: inA, n: 1})
	w.move(carry, operand{where: inA})
	for lanes := 1; lanes < w.lanes; lanes *= 2 {
		for v := range w.vectors {
			w.shiftIn(shifted, v, identity, lanes)
			w.binary(op, v, reg(v), reg(shifted))
		}
	}
	// The carry joins last, so that it is rounded once for each tile and not for each vector.
	total := identity
	for v := range w.vectors {
		w.lastLane(shifted, v)
		w.binary(op, v, reg(v), reg(total))
		w.binary(op, total, reg(total), reg(shifted))
		w.binary(op, v, reg(v), reg(carry))
	}
	w.binary(op, carry, reg(carry), reg(total))
	w.store(operand{where: inA}, carry)
}

func (w *writer) jump(h handler.Handler) {
	op, half := ir.Or, w.vectors/2
	if h.Kind == handler.JumpIfAll {
		op = ir.And
	}
	for v := range half {
		w.binary(op, w.free(v), reg(v), reg(v+half))
	}
	w.tree(op, w.free(0), half)
	if h.Kind == handler.JumpIfAll {
		w.unary(ir.Not, w.free(0), w.free(0))
	}
	w.jumpIfAny(w.free(0), "stay")
	w.special(h)
	w.label("stay")
}
