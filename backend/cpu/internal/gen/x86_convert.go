package main

import (
	"math"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// convert writes the primitives that give another type than they take.
func (x x86) convert(op ir.Op, dst, src int) {
	widen := func(instruction string) { x.line("%s %s, %s", instruction, x.half(dst), x.vec(dst)) }
	narrow := func(instruction string) {
		x.line("%s%s %s, %s", instruction, x.pick("Y", ""), x.vec(src), x.half(dst))
		x.twice(dst, dst)
	}
	switch {
	case op == ir.SToF:
		x.two("VCVTDQ2PS", dst, src)
	case op == ir.FToS && x.format == handler.Double && x.is512:
		x.two("VCVTTPD2QQ", dst, src)
		x.unary(ir.Low, dst, dst)
	case op == ir.FToS && x.format == handler.Double:
		narrow("VCVTTPD2DQ")
	case op == ir.FToS:
		x.two("VCVTTPS2DQ", dst, src)
	case op == ir.Narrow:
		narrow("VCVTPD2PS")
	case op == ir.Widen:
		x.once(dst, src)
		widen("VCVTPS2PD")
	case op == ir.SToD && x.is512:
		x.two("VPSRAQ $32,", dst, src)
		x.two("VCVTQQ2PD", dst, dst)
	case op == ir.SToD:
		x.once(dst, src)
		widen("VCVTDQ2PD")
	case op == ir.FromHalf && x.is512:
		x.line("VPMOVDW %s, %s", x.vec(src), x.half(dst))
		widen("VCVTPH2PS")
	case op == ir.FromHalf:
		x.three("VPACKUSDW", dst, reg(src), reg(src))
		x.two("VPERMQ $8,", dst, dst)
		widen("VCVTPH2PS")
	case op == ir.ToHalf:
		x.line("VCVTPS2PH $0, %s, %s", x.vec(src), x.half(dst))
		widen("VPMOVZXWD")
	case op == ir.Low:
		x.two("VMOVSLDUP", dst, src)
	case op == ir.High:
		x.two("VMOVSHDUP", dst, src)
	default:
		panic("gen: no instruction for " + op.String())
	}
}

// once puts the values that src holds twice side by side, in the lower half of dst. And twice undoes that.
func (x x86) once(dst, src int) {
	if x.is512 {
		x.line("VPMOVQD %s, %s", x.vec(src), x.half(dst))
		return
	}
	x.two("VPSHUFD $8,", dst, src)
	x.two("VPERMQ $8,", dst, dst)
}

func (x x86) twice(dst, src int) {
	x.line("VPMOVZXDQ %s, %s", x.half(src), x.vec(dst))
	x.unary(ir.Low, dst, dst)
}

// join takes the even words of low and the odd ones of high. One of them is dst.
func (x x86) join(dst int, low, high operand) {
	other, mask, blend := high, splatPair(0, math.MaxUint32), "VPBLENDD $0xaa,"
	if high == reg(dst) {
		other, mask, blend = low, splatPair(math.MaxUint32, 0), "VPBLENDD $0x55,"
	}
	if x.is512 {
		x.three("VPTERNLOGD $0xb8,", dst, mask, other)
	} else {
		x.three(blend, dst, reg(dst), other)
	}
}

// mulHigh multiplies the even words, and the odd ones. One of a and b is dst.
func (x x86) mulHigh(dst int, a, b operand) {
	if b == reg(dst) {
		b = a
	}
	odd, oddOfB := x.maxRegs-2, x.maxRegs-1
	x.unary(ir.High, odd, dst)
	x.unary(ir.High, oddOfB, x.inRegister(b))
	x.three("VPMULUDQ", odd, reg(odd), reg(oddOfB))
	x.three("VPMULUDQ", dst, reg(dst), b)
	x.unary(ir.High, dst, dst)
	x.join(dst, reg(dst), reg(odd))
}

// narrow puts in order what the instruction takes in turn from each quad of a and of b.
func (x x86) narrow(dst, a, b, bytes int) {
	instruction := "VPACKUSDW"
	if bytes == 1 {
		instruction = "VPACKUSWB"
	}
	x.three(instruction, dst, reg(a), reg(b))
	x.evenPairsFirst(dst)
}

// evenPairsFirst moves the first half of each quad to the first half of the vector.
func (x x86) evenPairsFirst(dst int) {
	if !x.is512 {
		x.two("VPERMQ $0xd8,", dst, dst)
		return
	}
	order := x.maxRegs - 1
	x.line("VMOVUPS %s, %s", x.table(func(k int) int { return k%8/2*4 + k/8*2 + k%2 }), x.vec(order))
	x.three("VPERMD", dst, reg(order), reg(dst))
}
