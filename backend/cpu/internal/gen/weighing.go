package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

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
		w.field(toA, unsafe.Offsetof(a.AheadVectorStep))
		w.add(ahead, toA)
		w.copyGeneral(toA, sums)
		w.binary(ir.FAdd, chain, reg(chain), operand{where: inA})
		w.store(operand{where: inA}, chain)
		w.advance(sums, w.bytes())
		w.advance(column, w.bytes())
	})
	w.end()
}
