package main

import (
	"fmt"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// weighAcross takes one chain of lines, a few vectors of each at a time, or else one.
func (w *writer) weighAcross(name string) {
	w.begin(name)
	for _, width := range []int{handler.WeighedVectors, 1} {
		w.field(toA, unsafe.Offsetof(handler.Weighing{}.Width))
		w.when(toA, width, fmt.Sprint("other", width), func() { w.weighStrips(width) })
	}
	w.end()
}

// weighStrips has a chain in a register for each vector of a strip.
func (w *writer) weighStrips(width int) {
	const column, lineStep, weightStep, sums, strips, lines, ahead, aheadStep general = 2, 3, 4, 5, 6, 7, 8, 9
	var a handler.Weighing
	weight := width
	w.field(column, unsafe.Offsetof(a.From))
	w.field(lineStep, unsafe.Offsetof(a.LineStep))
	w.field(weightStep, unsafe.Offsetof(a.WeightLineStep))
	w.field(sums, unsafe.Offsetof(a.Sums))
	w.field(strips, unsafe.Offsetof(a.Strips))
	w.field(ahead, unsafe.Offsetof(a.Ahead))
	w.field(aheadStep, unsafe.Offsetof(a.AheadStep))
	w.repeat(strips, fmt.Sprint("strip", width), func() {
		w.copyGeneral(toA, column)
		w.field(toB, unsafe.Offsetof(a.Weights))
		w.field(lines, unsafe.Offsetof(a.Lines))
		for v := range width {
			w.binary(ir.Xor, v, reg(v), reg(v))
		}
		w.repeat(lines, fmt.Sprint("line", width), func() {
			for offset := 0; offset < width*w.bytes(); offset += cacheLine {
				w.prefetchFar(ahead, offset)
			}
			w.broadcast(weight, inB)
			for v := range width {
				w.addMul(v, reg(weight), operand{where: inA, n: v})
			}
			w.add(toA, lineStep)
			w.add(toB, weightStep)
			w.add(ahead, aheadStep)
		})
		w.field(toA, unsafe.Offsetof(a.AheadStripStep))
		w.add(ahead, toA)
		w.copyGeneral(toA, sums)
		for v := range width {
			w.binary(ir.FAdd, v, reg(v), operand{where: inA, n: v})
			w.store(operand{where: inA, n: v}, v)
		}
		w.advance(sums, width*w.bytes())
		w.advance(column, width*w.bytes())
	})
}
