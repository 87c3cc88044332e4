package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// general is one of ten registers for addresses and counts. The first two point to A and B.
type general int

const toA, toB general = 0, 1

// routineISA is what routines need beside the instructions of the machine. Each takes a pointer to its arguments.
type routineISA interface {
	begin(name string)
	// jumpToCode writes a routine whose first argument is the address of another. That one starts with beginCode.
	jumpToCode(name string)
	beginCode(symbol string)
	end()
	field(dst general, offset uintptr)
	fieldAddress(dst general, offset uintptr)
	setField(offset uintptr, src general)
	load(dst, at general)
	copyGeneral(dst, src general)
	add(dst, src general)
	advance(dst general, bytes int)
	// repeat counts down to 0, from at least 1.
	repeat(count general, label string, body func())
	// when skips the body, to a label after it, unless a register has a value.
	when(at general, value int, label string, body func())
	// repeatBriefly is for a loop that may have too few turns to repay aligning it.
	repeatBriefly(count general, label string, body func())

	// prefetchFar asks for a line that will not be needed soon, some bytes after a place.
	prefetchFar(at general, offset int)
	// prefetchBeyond asks for the line that lies a distance and some bytes after A.
	prefetchBeyond(distance general, offset int)
	moveFrom(dst int, at general)
	// loadMasked and storeMasked touch only the words of memory for which a vector is true, and the others load as 0.
	// useMask names the field that points to that vector. A store may change the last register.
	useMask(field uintptr)
	loadMasked(dst int, src operand)
	storeMasked(dst operand, src int)
	// widen reads half a vector of floats from A.
	widen(dst int)
	// broadcastStepped reads at most two steps after a place.
	broadcastStepped(dst int, at, step general, steps int)
	// loadQuad fills a quad of dst from the words of A at which an entry of a table points. The first comes first.
	loadQuad(dst, quad int, table general, entry int)
	// interleave takes values from a and b in turn, out of the first or the second half of each quad.
	interleave(dst, a, b, half int)
	// alternateQuads takes every other quad of a and then of b, from the first or the second on.
	alternateQuads(dst, a, b, first int)
	// lower sets dst to src where that is less.
	lower(dst, src int)
	// mark writes to B a bit for each lane of the first vectors, which is set unless that is above its limit. The
	// limits lie in as many registers after them.
	mark(vectors int)
}

func writeRoutines(set isa, f *file) {
	floats, doubles := &writer{set, f}, &writer{set.on(handler.Double), f}
	block{writer: floats}.write("products")
	block{writer: floats, differences: true}.write("differences")
	block{writer: floats, scores: true}.write("productScores")
	block{writer: floats, differences: true, scores: true}.write("differenceScores")
	block{writer: floats, integers: true}.write("integerProducts")
	block{writer: doubles}.write("doubleProducts")
	block{writer: doubles, differences: true}.write("doubleDifferences")
	floats.transpose("transpose", 1)
	doubles.transpose("doubleTranspose", 2)
	floats.centre()
	floats.sift()
	doubles.addLines()
	floats.addWords()
	writeLineRoutines(set, f)
	floats.weighAcross("weighAcross")
	doubles.weighAcross("doubleWeighAcross")
	floats.partition("partition")
	doubles.partition("longPartition")
	floats.network("network")
	doubles.network("longNetwork")
}

func (w *writer) transpose(name string, valueWords int) {
	const starts, toStep, left, from, to, groups, groupStep general = 2, 3, 4, 5, 6, 7, 8
	var t handler.Transposition
	w.begin(name)
	w.field(from, unsafe.Offsetof(t.From))
	w.field(to, unsafe.Offsetof(t.To))
	w.field(starts, unsafe.Offsetof(t.Starts))
	w.field(toStep, unsafe.Offsetof(t.ToStep))
	w.field(groups, unsafe.Offsetof(t.Groups))
	w.field(groupStep, unsafe.Offsetof(t.GroupStep))
	side := handler.QuadWords / valueWords
	quad := func() {
		for line := range w.words / valueWords {
			w.loadQuad(line%side, line/side, starts, line)
		}
		// Each round of a perfect shuffle fills the next registers.
		first := 0
		for rounds := side / 2; rounds > 0; rounds-- {
			for v := range side {
				w.interleave(first+side+v, first+v/2, first+v/2+side/2, v%2)
			}
			first += side
		}
		for v := range side {
			w.store(operand{where: inB}, first+v)
			w.add(toB, toStep)
		}
		w.advance(toA, 4*handler.QuadWords)
	}
	w.repeat(groups, "group", func() {
		w.copyGeneral(toA, from)
		w.copyGeneral(toB, to)
		w.field(left, unsafe.Offsetof(t.Quads))
		w.repeatBriefly(left, "quad", quad)
		w.add(from, groupStep)
		w.advance(to, w.bytes())
	})
	w.end()
}

func (w *writer) centre() {
	const line, fromStep, lines, vectors, centre, norms general = 2, 3, 4, 5, 6, 7
	const value, middle, norm, zero, mask = 0, 1, 2, 3, 4
	var c handler.Centring
	w.begin("centre")
	w.field(toA, unsafe.Offsetof(c.LastMask))
	w.move(mask, operand{where: inA})
	w.field(line, unsafe.Offsetof(c.From))
	w.field(fromStep, unsafe.Offsetof(c.FromStep))
	w.field(toB, unsafe.Offsetof(c.To))
	w.field(lines, unsafe.Offsetof(c.Lines))
	w.field(norms, unsafe.Offsetof(c.Norms))
	w.binary(ir.Xor, zero, reg(zero), reg(zero))
	w.repeat(lines, "line", func() {
		w.copyGeneral(toA, line)
		w.field(centre, unsafe.Offsetof(c.Centre))
		w.field(vectors, unsafe.Offsetof(c.Vectors))
		w.move(norm, reg(zero))
		w.move(value, reg(zero))
		// Each turn adds the square of the turn before, so that the last can be masked first.
		w.repeat(vectors, "vector", func() {
			w.addMul(norm, reg(value), reg(value))
			w.move(value, operand{where: inA})
			w.moveFrom(middle, centre)
			w.binary(ir.FSub, value, reg(value), reg(middle))
			w.store(operand{where: inB}, value)
			for _, pointer := range []general{toA, toB, centre} {
				w.advance(pointer, w.bytes())
			}
		})
		w.binary(ir.And, value, reg(value), reg(mask))
		w.addMul(norm, reg(value), reg(value))
		for words := 1; words < w.words; words *= 2 {
			w.shiftIn(value, norm, zero, words)
			w.binary(ir.FAdd, norm, reg(norm), reg(value))
		}
		w.lastLane(norm, norm)
		w.copyGeneral(toA, norms)
		w.store(operand{where: inA}, norm)
		w.advance(norms, 4)
		w.add(line, fromStep)
	})
	w.end()
}

func (w *writer) sift() {
	const runs general = 2
	var s handler.Sifting
	width := w.panelVectors()
	w.begin("sift")
	w.field(toA, unsafe.Offsetof(s.Limits))
	for v := range width {
		w.move(width+v, operand{where: inA, n: v})
	}
	w.field(toA, unsafe.Offsetof(s.Scores))
	w.field(toB, unsafe.Offsetof(s.Marks))
	w.field(runs, unsafe.Offsetof(s.Runs))
	w.repeat(runs, "run", func() {
		for v := range width {
			w.move(v, operand{where: inA, n: v})
		}
		w.mark(width)
		w.advance(toA, width*w.bytes())
		w.advance(toB, width*w.words/8)
	})
	w.end()
}

func (w *writer) addLines() {
	const line, fromStep, sums, starts, lines, vectors general = 2, 3, 4, 5, 6, 7
	const bytesAhead = 4096
	var a handler.Adding
	w.begin("addLines")
	w.field(line, unsafe.Offsetof(a.From))
	w.field(fromStep, unsafe.Offsetof(a.FromStep))
	w.field(sums, unsafe.Offsetof(a.Sums))
	w.field(starts, unsafe.Offsetof(a.Starts))
	w.field(lines, unsafe.Offsetof(a.Lines))
	w.repeat(lines, "line", func() {
		w.copyGeneral(toA, line)
		w.load(toB, starts)
		w.add(toB, sums)
		w.field(vectors, unsafe.Offsetof(a.Vectors))
		w.repeat(vectors, "vector", func() {
			w.prefetch(bytesAhead)
			w.widen(0)
			w.binary(ir.FAdd, 0, reg(0), operand{where: inB})
			w.store(operand{where: inB}, 0)
			w.advance(toA, w.bytes()/2)
			w.advance(toB, w.bytes())
		})
		w.add(line, fromStep)
		w.advance(starts, 8)
	})
	w.end()
}

func (w *writer) addWords() {
	const sums, starts, vectors general = 2, 3, 4
	const value, high, kept, set, keptHigh = 0, 1, 2, 3, 4
	var a handler.WordAdding
	w.begin("addWords")
	for k, field := range []uintptr{unsafe.Offsetof(a.Kept), unsafe.Offsetof(a.Set), unsafe.Offsetof(a.KeptHigh)} {
		w.field(toA, field)
		w.move(kept+k, operand{where: inA})
	}
	w.field(toA, unsafe.Offsetof(a.From))
	w.field(sums, unsafe.Offsetof(a.Sums))
	w.field(starts, unsafe.Offsetof(a.Starts))
	w.field(vectors, unsafe.Offsetof(a.Vectors))
	w.repeat(vectors, "vector", func() {
		w.load(toB, starts)
		w.add(toB, sums)
		w.binary(ir.And, value, reg(kept), operand{where: inA})
		w.binary(ir.Or, value, reg(value), reg(set))
		w.binary(ir.SShr, high, reg(value), splat(16))
		w.binary(ir.And, high, reg(high), reg(keptHigh))
		for n, addend := range []int{value, high} {
			w.binary(ir.Add, addend, reg(addend), operand{where: inB, n: n})
			w.store(operand{where: inB, n: n}, addend)
		}
		w.advance(toA, w.bytes())
		w.advance(starts, 8)
	})
	w.end()
}
