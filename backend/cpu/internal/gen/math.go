package main

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Minimax fits, lowest power first.
var (
	// exp2Terms is (2^f - 1) / f from 0 to 1. The error in 2^f is 1e-7.
	exp2Terms = []float32{0.693151312, 0.24016445, 0.0557999132, 0.00901703022, 0.00186713011}
	// log2Terms is log2(1 + f) / f from sqrt(1/2) - 1 to sqrt(2) - 1, within 2e-7.
	log2Terms = []float32{
		1.44269496, -0.721352788, 0.480923242, -0.360239639, 0.28709871, -0.248876889, 0.234042296, -0.145811516,
	}
)

const (
	mantissaBits   = 23
	smallestNormal = 1 << mantissaBits
	infinity       = 0x7f800000
	signBit        = 1 << 31

	doubleBias = 1023
	// highMantissaBits are those in the high word of a Double.
	highMantissaBits = 20
)

func float(f float32) operand { return splat(math.Float32bits(f)) }

// lane is a vector of the accumulator with two free registers.
type lane struct{ x, exponent, poly int }

// batch is some vectors whose instructions are interleaved, which hides their latency.
type batch []lane

func (b batch) each(step func(l lane)) {
	for _, l := range b {
		step(l)
	}
}

func (w *writer) batches() (all []batch) {
	size := min(w.vectors/2, w.words) // NEON needs its last two registers for the constants
	for first := 0; first < w.vectors; first += size {
		var b batch
		for k := range size {
			b = append(b, lane{first + k, w.free(2 * k), w.free(2*k + 1)})
		}
		all = append(all, b)
	}
	return all
}

func (w *writer) polynomial(b batch, terms []float32) {
	b.each(func(l lane) { w.move(l.poly, float(terms[len(terms)-1])) })
	for _, term := range slices.Backward(terms[:len(terms)-1]) {
		b.each(func(l lane) { w.mulAdd(l.poly, reg(l.x), float(term)) })
	}
}

// exp2 builds 2^floor(x) from its bits. At the two limits that is 0 and infinity.
func (w *writer) exp2() {
	if x, ok := w.isa.(x86); ok && x.is512 {
		w.scaledExp2(x)
		return
	}
	for _, b := range w.batches() {
		lowest, highest := b[0].poly, b[1].poly
		w.move(lowest, float(-127))
		w.move(highest, float(128))
		b.each(func(l lane) { w.limit(ir.FMax, l.x, lowest) })
		b.each(func(l lane) { w.limit(ir.FMin, l.x, highest) })
		b.each(func(l lane) { w.unary(ir.Floor, l.exponent, l.x) })
		b.each(func(l lane) { w.binary(ir.FSub, l.x, reg(l.x), reg(l.exponent)) })
		b.each(func(l lane) { w.binary(ir.FAdd, l.exponent, reg(l.exponent), float(smallestNormal+127)) })
		b.each(func(l lane) { w.binary(ir.Shl, l.exponent, reg(l.exponent), splat(mantissaBits)) })
		w.polynomial(b, append([]float32{1}, exp2Terms...))
		b.each(func(l lane) { w.binary(ir.FMul, l.x, reg(l.poly), reg(l.exponent)) })
	}
}

// scaledExp2 uses the instructions that AVX-512 has for the fraction and for the power of two.
func (w *writer) scaledExp2(x x86) {
	for _, b := range w.batches() {
		fractions := slices.Clone(b)
		for k, l := range b {
			fractions[k].x = l.exponent
			w.line("VREDUCEPS $9, %s, %s", x.vec(l.x), x.vec(l.exponent))
		}
		w.polynomial(fractions, append([]float32{1}, exp2Terms...))
		b.each(func(l lane) { x.three("VSCALEFPS", l.x, reg(l.poly), reg(l.x)) })
	}
}

// log2 takes a slower path for a tile with a lane that is not positive, normal and finite.
func (w *writer) log2() {
	lowest, highest := w.free(0), w.free(1)
	w.binary(ir.SMin, lowest, reg(0), reg(1))
	w.binary(ir.SMax, highest, reg(0), reg(1))
	for v := 2; v < w.vectors; v++ {
		w.binary(ir.SMin, lowest, reg(lowest), reg(v))
		w.binary(ir.SMax, highest, reg(highest), reg(v))
	}
	w.binary(ir.SLt, lowest, reg(lowest), splat(smallestNormal))
	w.binary(ir.SLt, highest, splat(infinity-1), reg(highest))
	w.binary(ir.Or, lowest, reg(lowest), reg(highest))
	w.jumpIfAny(lowest, "special")
	for _, b := range w.batches() {
		w.ordinaryLog2(b)
	}
	w.dispatch()

	w.label("special")
	for v := range w.vectors {
		x, mask := w.free(2), w.free(3)
		replace := func(with operand) {
			w.choose(mask, with, reg(v))
			w.move(v, reg(mask))
		}
		w.move(x, reg(v))
		w.ordinaryLog2(batch{{v, w.free(0), w.free(1)}})
		w.binary(ir.ULt, mask, splat(infinity), reg(x)) // negative or NaN
		w.binary(ir.Or, v, reg(v), reg(mask))
		w.binary(ir.Eq, mask, reg(x), splat(infinity))
		replace(splat(infinity))
		w.binary(ir.And, mask, reg(x), splat(infinity))
		w.binary(ir.Eq, mask, reg(mask), splat(0))
		replace(splat(signBit | infinity))
	}
}

func (w *writer) ordinaryLog2(b batch) {
	b.each(func(l lane) { w.binary(ir.Sub, l.poly, reg(l.x), float(math.Sqrt2/2)) })
	b.each(func(l lane) { w.binary(ir.SShr, l.exponent, reg(l.poly), splat(mantissaBits)) })
	b.each(func(l lane) { w.binary(ir.And, l.poly, reg(l.poly), splat(signBit|infinity)) })
	b.each(func(l lane) { w.binary(ir.Sub, l.x, reg(l.x), reg(l.poly)) })
	b.each(func(l lane) { w.binary(ir.FSub, l.x, reg(l.x), float(1)) })
	b.each(func(l lane) { w.unary(ir.SToF, l.exponent, l.exponent) })
	w.polynomial(b, log2Terms)
	b.each(func(l lane) { w.mulAdd(l.x, reg(l.poly), reg(l.exponent)) })
}

func (w *writer) power() {
	for v := range w.vectors {
		w.binary(ir.Add, v, reg(v), splat(doubleBias))
		w.binary(ir.Shl, v, reg(v), splat(highMantissaBits))
		w.binary(ir.And, v, reg(v), splatPair(0, math.MaxUint32))
	}
}

func (w *writer) exponent() {
	for v := range w.vectors {
		w.unary(ir.High, v, v)
		w.binary(ir.And, v, reg(v), splat(signBit-1))
		w.binary(ir.UShr, v, reg(v), splat(highMantissaBits))
		w.binary(ir.Sub, v, reg(v), splat(doubleBias))
	}
}
