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
	if form != handler.Scalar {
		return func(v int) operand { return operand{where: of, n: v} }
	}
	scalar := w.free(int(of - inA))
	w.broadcast(scalar, of)
	return func(int) operand { return reg(scalar) }
}

func (w *writer) handler(h handler.Handler) {
	if h.Kind == handler.Horner {
		w.horner()
		return
	}
	a, b := w.operand(inA, h.A), w.operand(inB, h.B)
	switch {
	case h.Op == ir.Exp2:
		w.exp2()
	case h.Op == ir.Log2:
		w.log2()
	case h.Op == ir.Power:
		w.power()
	case h.Op == ir.Exponent:
		w.exponent()
	case h.Kind == handler.Gather && h.Uniform:
		w.gatherFirst()
	case h.Kind == handler.Fold:
		w.fold(h)
	case h.Kind == handler.StoreBytes:
		w.storeNarrow(1)
	case h.Kind == handler.StoreHalves:
		w.storeNarrow(2)
	case h.Kind == handler.Prefix:
		w.prefix(h)
	case h.Kind == handler.JumpIfNone || h.Kind == handler.JumpIfAll:
		w.jump(h)
	case !w.eachVector(h, a, b):
		w.special(h)
	}
	if h.IsLast {
		w.special(handler.Handler{Kind: handler.Next})
	} else {
		w.dispatch()
	}
}

// horner keeps as much of A in registers as fits, beside the addend and the two spare ones.
func (w *writer) horner() {
	addend := w.free(0)
	factors := make([]operand, w.vectors)
	w.address(inA)
	for v := range factors {
		factors[v] = operand{where: inA, n: v}
		if held := w.free(1 + v); held < w.maxRegs-2 {
			w.move(held, factors[v])
			factors[v] = reg(held)
		}
	}
	w.noteHandler()
	w.label("term")
	w.address(inB)
	w.broadcast(addend, inB)
	for v, factor := range factors {
		w.mulAdd(v, factor, reg(addend))
	}
	w.repeatIfNoted("term")
}

// eachVector writes h, if it treats each vector of the accumulator by itself.
func (w *writer) eachVector(h handler.Handler, a, b func(v int) operand) bool {
	vectors := w.vectors
	if h.Uniform {
		vectors = 1
	}
	for v := range vectors {
		switch h.Kind {
		case handler.Load, handler.Fetch:
			w.move(v, a(v))
		case handler.Store, handler.Put:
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
		case handler.KeepIf:
			w.keep(v, a(v), reg(v), b(v))
		case handler.KeepUnless:
			w.keep(v, a(v), b(v), reg(v))
		case handler.Update:
			w.move(w.free(0), a(v))
			w.choose(w.free(0), b(v), reg(v))
			w.store(b(v), w.free(0))
		default:
			return false
		}
		if h.Kind == handler.Fetch || h.Kind == handler.Put {
			w.askAhead(v)
		}
	}
	return true
}

// askAhead asks for what lies some way after a vector of A, once for each line.
func (w *writer) askAhead(v int) {
	if v*w.bytes()%cacheLine == 0 {
		w.prefetch(v*w.bytes() + prefetchDistance)
	}
}

func (w *writer) keep(dst int, mask, yes, no operand) {
	w.move(w.free(0), mask)
	w.choose(w.free(0), yes, no)
	w.move(dst, reg(w.free(0)))
}

// storeNarrow halves the size of the values until they have so many bytes.
func (w *writer) storeNarrow(bytes int) {
	vectors, from := w.vectors, 0
	for size := 2; size >= bytes; size, from = size/2, w.free(0) {
		vectors /= 2
		for v := range vectors {
			w.narrow(w.free(v), from+2*v, from+2*v+1, size)
		}
	}
	for v := range vectors {
		w.store(operand{where: inA, n: v}, w.free(v))
	}
}

func (w *writer) jump(h handler.Handler) {
	op := ir.Or
	if h.Kind == handler.JumpIfAll {
		op = ir.And
	}
	if h.Uniform {
		w.move(w.free(0), reg(0))
	} else {
		w.tree(op)
	}
	if h.Kind == handler.JumpIfAll {
		w.unary(ir.Not, w.free(0), w.free(0))
	}
	w.jumpIfAny(w.free(0), "stay")
	w.special(h)
	w.label("stay")
}
