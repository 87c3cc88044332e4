package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// weighAlong goes through memory in order. Its chains are short, so the processor has several under way at once.
func (w *writer) weighAlong(name string, valueWords int) {
	const line, weights, weightStep, sums, lines, chains, terms, spare general = 2, 3, 4, 5, 6, 7, 8, 9
	const total, chain, value, zero, mask = 0, 1, 2, 3, 4
	const bytesAhead = 4096
	var a handler.Weighing
	addField := func(dst general, offset uintptr) {
		w.field(spare, offset)
		w.add(dst, spare)
	}
	w.begin(name)
	w.field(toA, unsafe.Offsetof(a.LastMask))
	w.move(mask, operand{where: inA})
	w.binary(ir.Xor, zero, reg(zero), reg(zero))
	w.field(line, unsafe.Offsetof(a.From))
	w.field(weights, unsafe.Offsetof(a.Weights))
	w.field(weightStep, unsafe.Offsetof(a.WeightStep))
	w.field(sums, unsafe.Offsetof(a.Sums))
	w.field(lines, unsafe.Offsetof(a.Lines))
	w.repeat(lines, "line", func() {
		w.field(toA, unsafe.Offsetof(a.Last))
		w.add(toA, line)
		w.field(toB, unsafe.Offsetof(a.LastWeight))
		w.add(toB, weights)
		w.move(total, operand{where: inA})
		w.binary(ir.FMul, total, reg(total), operand{where: inB})
		w.binary(ir.And, total, reg(total), reg(mask))

		w.copyGeneral(toA, line)
		w.copyGeneral(toB, weights)
		w.field(chains, unsafe.Offsetof(a.Chains))
		w.field(terms, unsafe.Offsetof(a.FirstChain))
		w.repeat(chains, "chain", func() {
			w.move(chain, reg(zero))
			w.repeat(terms, "term", func() {
				w.prefetch(bytesAhead)
				w.move(value, operand{where: inA})
				w.addMul(chain, reg(value), operand{where: inB})
				w.advance(toA, w.bytes())
				w.add(toB, weightStep)
			})
			w.binary(ir.FAdd, total, reg(total), reg(chain))
			w.field(terms, unsafe.Offsetof(a.Chain))
		})

		for words := valueWords; words < w.words; words *= 2 {
			w.shiftIn(value, total, zero, words)
			w.binary(ir.FAdd, total, reg(total), reg(value))
		}
		w.lastLane(total, total)
		w.copyGeneral(toA, sums)
		w.store(operand{where: inA}, total)
		w.advance(sums, 4*valueWords)
		addField(line, unsafe.Offsetof(a.LineStep))
		addField(weights, unsafe.Offsetof(a.WeightLineStep))
	})
	w.end()
}

// weighAcross takes one chain of lines, a vector of each at a time.
func (w *writer) weighAcross(name string) {
	const column, lineStep, weightStep, sums, vectors, lines, ahead, aheadStep general = 2, 3, 4, 5, 6, 7, 8, 9
	const chain, weight = 0, 1
	var a handler.Weighing
	w.begin(name)
	w.field(column, unsafe.Offsetof(a.From))
	w.field(lineStep, unsafe.Offsetof(a.LineStep))
	w.field(weightStep, unsafe.Offsetof(a.WeightLineStep))
	w.field(sums, unsafe.Offsetof(a.Sums))
	w.field(vectors, unsafe.Offsetof(a.Vectors))
	w.field(ahead, unsafe.Offsetof(a.Ahead))
	w.field(aheadStep, unsafe.Offsetof(a.AheadStep))
	w.repeat(vectors, "vector", func() {
		w.copyGeneral(toA, column)
		w.field(toB, unsafe.Offsetof(a.Weights))
		w.field(lines, unsafe.Offsetof(a.Lines))
		w.binary(ir.Xor, chain, reg(chain), reg(chain))
		w.repeat(lines, "line", func() {
			w.prefetchFar(ahead)
			w.broadcast(weight, inB)
			w.addMul(chain, reg(weight), operand{where: inA})
			w.add(toA, lineStep)
			w.add(toB, weightStep)
			w.add(ahead, aheadStep)
		})
		w.copyGeneral(toA, sums)
		w.binary(ir.FAdd, chain, reg(chain), operand{where: inA})
		w.store(operand{where: inA}, chain)
		w.advance(sums, w.bytes())
		w.advance(column, w.bytes())
	})
	w.end()
}
