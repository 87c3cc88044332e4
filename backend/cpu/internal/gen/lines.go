package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// linesAhead is how many bytes ahead the routines for lines ask for memory.
const linesAhead = 4096

// writeLineRoutines lists those that fold in a table, and writes one function that jumps to any of them.
func writeLineRoutines(set isa, f *file) {
	floats, doubles := &writer{set, f}, &writer{set.on(handler.Double), f}
	floats.copyLines("copyLines", false)
	floats.copyLines("spreadLines", true)
	doubles.copyLines("doubleSpreadLines", true)
	set.jumpToCode("runFolding")

	var symbols []string
	start := func(w *writer, name string) *writer {
		set.beginCode(name + "<>")
		symbols = append(symbols, name+"<>(SB)")
		return w
	}
	start(floats, "weigh").foldAlong(ir.FAdd, true)
	start(floats, "weigh_within").foldWithin(ir.FAdd, 1, true)
	start(doubles, "weigh_double").foldAlong(ir.FAdd, true)
	start(doubles, "weigh_within_double").foldWithin(ir.FAdd, 2, true)
	for _, h := range handler.Folds() {
		w := &writer{set.on(h.Format), f}
		start(w, "along_"+h.String()).foldAlong(h.Op, false)
		start(w, "within_"+h.String()).foldWithin(h.Op, h.Format.Words(), false)
	}
	f.data("·lineCode"+f.name, symbols)
}

func (w *writer) copyLines(name string, spreads bool) {
	const from, to, fromStep, toStep, lines, vectors general = 2, 3, 4, 5, 6, 7
	var c handler.Copying
	w.begin(name)
	w.field(from, unsafe.Offsetof(c.From))
	w.field(to, unsafe.Offsetof(c.To))
	w.field(fromStep, unsafe.Offsetof(c.FromStep))
	w.field(toStep, unsafe.Offsetof(c.ToStep))
	w.field(lines, unsafe.Offsetof(c.Lines))
	w.repeat(lines, "line", func() {
		w.copyGeneral(toA, from)
		w.copyGeneral(toB, to)
		w.field(vectors, unsafe.Offsetof(c.Vectors))
		if spreads {
			w.broadcast(0, inA)
		}
		w.repeatBriefly(vectors, "vector", func() {
			if !spreads {
				w.prefetch(linesAhead)
				w.move(0, operand{where: inA})
				w.advance(toA, w.bytes())
			}
			w.store(operand{where: inB}, 0)
			w.advance(toB, w.bytes())
		})
		w.add(from, fromStep)
		w.add(to, toStep)
	})
	w.end()
}

// maskAndIdentity reads those of a Folding into two registers.
func (w *writer) maskAndIdentity(mask, identity int) {
	var a handler.Folding
	w.field(toA, unsafe.Offsetof(a.Mask))
	w.move(mask, operand{where: inA})
	w.field(toA, unsafe.Offsetof(a.Identity))
	w.move(identity, operand{where: inA})
}

// foldAlong goes through memory in order. Its chains are short, so the processor has several under way at once.
func (w *writer) foldAlong(op ir.Op, isWeighted bool) {
	const line, weights, to, lines, chains, terms, spare general = 2, 3, 4, 5, 6, 7, 8
	const total, chain, value, mask, identity = 0, 1, 2, 3, 4
	var a handler.Folding
	addField := func(dst general, offset uintptr) {
		w.field(spare, offset)
		w.add(dst, spare)
	}
	startLine := func() {
		w.copyGeneral(toA, line)
		if isWeighted {
			w.copyGeneral(toB, weights)
		}
	}
	w.maskAndIdentity(mask, identity)
	w.field(line, unsafe.Offsetof(a.From))
	w.field(weights, unsafe.Offsetof(a.Weights))
	w.field(to, unsafe.Offsetof(a.To))
	w.field(lines, unsafe.Offsetof(a.Lines))
	w.repeat(lines, "line", func() {
		startLine()
		addField(toA, unsafe.Offsetof(a.Last))
		w.move(value, operand{where: inA})
		if isWeighted {
			w.add(toB, spare)
			w.binary(ir.FMul, value, reg(value), operand{where: inB})
		}
		w.move(total, reg(mask))
		w.choose(total, reg(value), reg(identity))

		startLine()
		w.field(chains, unsafe.Offsetof(a.Chains))
		w.field(terms, unsafe.Offsetof(a.FirstChain))
		w.repeatBriefly(chains, "chain", func() {
			w.move(chain, reg(identity))
			w.repeatBriefly(terms, "term", func() {
				w.prefetch(linesAhead)
				if isWeighted {
					w.move(value, operand{where: inA})
					w.addMul(chain, reg(value), operand{where: inB})
					w.advance(toB, w.bytes())
				} else {
					w.binary(op, chain, reg(chain), operand{where: inA})
				}
				w.advance(toA, w.bytes())
			})
			w.binary(op, total, reg(total), reg(chain))
			w.field(terms, unsafe.Offsetof(a.Chain))
		})

		w.copyGeneral(toA, to)
		w.store(operand{where: inA}, total)
		w.advance(to, w.bytes())
		addField(line, unsafe.Offsetof(a.LineStep))
		if isWeighted {
			addField(weights, unsafe.Offsetof(a.WeightLineStep))
		}
	})
	w.end()
}

// foldWithin merges two vectors into one, in which each has half as many lanes: first within quads, and then across.
func (w *writer) foldWithin(op ir.Op, valueWords int, isWeighted bool) {
	const step, groups, weights, weightStep general = 2, 3, 4, 5
	mask, identity, other := w.free(0), w.free(1), w.free(2)
	var a handler.Folding
	merge := func(dst, first, second int, split func(dst, a, b, half int)) {
		split(other, first, second, 1)
		split(dst, first, second, 0)
		w.binary(op, dst, reg(dst), reg(other))
	}
	w.maskAndIdentity(mask, identity)
	w.field(toA, unsafe.Offsetof(a.From))
	w.field(toB, unsafe.Offsetof(a.To))
	w.field(step, unsafe.Offsetof(a.LineStep))
	w.field(groups, unsafe.Offsetof(a.Lines))
	if isWeighted {
		w.field(weights, unsafe.Offsetof(a.Weights))
		w.field(weightStep, unsafe.Offsetof(a.WeightLineStep))
	}
	lanes, side := w.words/valueWords, handler.QuadWords/valueWords
	w.repeat(groups, "group", func() {
		for v := range lanes {
			w.prefetch(linesAhead)
			if isWeighted {
				w.moveFrom(v, weights)
				w.binary(ir.FMul, v, reg(v), operand{where: inA})
				w.binary(ir.And, v, reg(v), reg(mask))
				w.add(weights, weightStep)
			} else {
				w.move(v, reg(mask))
				w.choose(v, operand{where: inA}, reg(identity))
			}
			w.add(toA, step)
		}
		for gap := side / 2; gap > 0; gap /= 2 {
			for v := range lanes {
				if v%side < gap {
					merge(v, v, v+gap, w.interleave)
				}
			}
		}
		for gap := side; gap < lanes; gap *= 2 {
			for v := 0; v < lanes; v += 2 * gap {
				merge(v, v, v+gap, w.alternateQuads)
			}
		}
		w.store(operand{where: inB}, 0)
		w.advance(toB, w.bytes())
	})
	w.end()
}
