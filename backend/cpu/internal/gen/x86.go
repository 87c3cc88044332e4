package main

import (
	"fmt"
	"math"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// x86 writes AVX2 or AVX-512. While the machine runs, SI is the instruction, R10 the
// first one, DI the operands, CX the tile, DX their number, R8 the call, R9 the turns
// left and R11 the constants. AX and BX point to A and B.
type x86 struct {
	*file
	is512  bool
	format handler.Format
}

// x86Floats holds the instructions that end in PS for Floats and in PD for Doubles.
var x86Floats = map[ir.Op]string{
	ir.FAdd: "VADD", ir.FSub: "VSUB", ir.FMul: "VMUL", ir.FDiv: "VDIV", ir.FMin: "VMIN", ir.FMax: "VMAX",
}

var x86Words = map[ir.Op]string{
	ir.Add: "VPADDD", ir.Sub: "VPSUBD", ir.Mul: "VPMULLD", ir.And: "VANDPS", ir.Or: "VORPS", ir.Xor: "VXORPS",
	ir.Shl: "VPSLLVD", ir.UShr: "VPSRLVD", ir.SShr: "VPSRAVD", ir.Both: "VANDPS", ir.Either: "VORPS",
	ir.UMin: "VPMINUD", ir.UMax: "VPMAXUD", ir.SMin: "VPMINSD", ir.SMax: "VPMAXSD",
}

var x86Shifts = map[ir.Op]string{ir.Shl: "VPSLLD", ir.UShr: "VPSRLD", ir.SShr: "VPSRAD"}

// x86Predicates holds the immediate of each comparison of floats.
var x86Predicates = map[ir.Op]int{ir.FEq: 0, ir.IsNaN: 3, ir.FLt: 17, ir.FLe: 18}

const x86IsNumber = 7

func (x x86) on(format handler.Format) isa {
	x.format = format
	return x
}

func (x x86) pick(avx2, avx512 string) string {
	if x.is512 {
		return avx512
	}
	return avx2
}

func (x x86) byFormat(single, double string) string {
	if x.format == handler.Double {
		return double
	}
	return single
}

func (x x86) float(instruction string) string { return instruction + x.byFormat("PS", "PD") }

// half names the lower half of a vector.
func (x x86) half(n int) string { return fmt.Sprint(x.pick("X", "Y"), n) }

func (x x86) vec(n int) string { return fmt.Sprint(x.pick("Y", "Z"), n) }

func (x x86) spell(o operand) string {
	switch o.where {
	case register:
		return x.vec(o.n)
	case constant:
		return fmt.Sprintf("%d(R11)", x.constantAt(o.bits))
	}
	return fmt.Sprintf("%d(%s)", o.n*x.bytes(), x86Pointer(o.where))
}

func x86Pointer(of place) string { return map[place]string{inA: "AX", inB: "BX"}[of] }

// inRegister returns a register that holds o.
func (x x86) inRegister(o operand) int {
	if o.where == register {
		return o.n
	}
	x.move(x.maxRegs-1, o)
	return x.maxRegs - 1
}

func (x x86) enter() {
	x.function("·run"+x.name, 8)
	x.line("MOVQ c+0(FP), R8")
	for k, r := range []string{"SI", "R10", "DI", "CX", "DX", "R9"} {
		x.line("MOVQ %d(R8), %s", 8*k, r)
	}
	x.findConstants()
	x.line("STMXCSR 48(R8)")
	x.line("MOVL 48(R8), AX")
	x.line("CMPB 64(R8), $0")
	x.line("JNE flush")
	x.line("TESTL $%#x, AX", handler.SubnormalFlags)
	x.line("JNE clear")
	x.line("JMP (SI)")
	x.label("flush")
	x.line("ORL $0x8040, AX // subnormals count as zero, since they can take a hundred cycles")
	x.label("clear")
	x.line("ANDL $~%#x, AX", handler.SubnormalFlags)
	x.line("MOVL AX, 52(R8)")
	x.line("LDMXCSR 52(R8)")
	x.line("JMP (SI)")
}

func (x x86) findConstants() {
	x.line("LEAQ constants<>(SB), R11")
	x.line("ADDQ $%d, R11", x.bytes()-1)
	x.line("ANDQ $%d, R11", -x.bytes())
}

func (x x86) leave() {
	x.line("MOVQ CX, 24(R8)")
	x.line("SUBQ R10, SI")
	x.line("MOVQ SI, 56(R8)")
	x.line("VZEROUPPER")
	x.line("CMPB 64(R8), $0")
	x.line("JNE restore")
	x.line("STMXCSR 68(R8)")
	x.line("RET")
	x.label("restore")
	x.line("LDMXCSR 48(R8)")
	x.line("RET")
}

func (x x86) address(of place) {
	x.line("MOVL %d(SI), R12", 4+4*int(of))
	x.line("MOVQ 8(DI)(R12*1), %s", x86Pointer(of))
	x.line("IMULQ CX, %s", x86Pointer(of))
	x.line("ADDQ (DI)(R12*1), %s", x86Pointer(of))
}

func (x x86) dispatch() {
	x.line("ADDQ $16, SI")
	x.line("JMP (SI)")
}

func (x x86) noteHandler() { x.line("MOVQ (SI), R13") }

func (x x86) repeatIfNoted(label string) {
	x.line("ADDQ $16, SI")
	x.line("CMPQ R13, -16(SI)")
	x.line("JEQ %s", label)
	x.line("JMP (SI)")
}

func (x x86) move(dst int, src operand)     { x.line("VMOVUPS %s, %s", x.spell(src), x.vec(dst)) }
func (x x86) store(dst operand, src int)    { x.line("VMOVUPS %s, %s", x.vec(src), x.spell(dst)) }
func (x x86) broadcast(dst int, from place) { x.broadcastAt(dst, "("+x86Pointer(from)+")") }

func (x x86) broadcastAt(dst int, address string) {
	x.line("%s %s, %s", x.byFormat("VBROADCASTSS", "VBROADCASTSD"), address, x.vec(dst))
}

func (x x86) prefetch(offset int) { x.line("PREFETCHT0 %d(AX)", offset) }

func (x x86) three(instruction string, dst int, a, b operand) {
	first := x.inRegister(a)
	x.line("%s %s, %s, %s", instruction, x.spell(b), x.vec(first), x.vec(dst))
}

func (x x86) compare(instruction string, dst int, a, b operand) {
	if !x.is512 {
		x.three(instruction, dst, a, b)
		return
	}
	first := x.inRegister(a)
	x.line("%s %s, %s, K1", instruction, x.spell(b), x.vec(first))
	x.line("%s K1, %s", x.byFormat("VPMOVM2D", "VPMOVM2Q"), x.vec(dst))
}

func (x x86) compareFloats(op ir.Op, dst int, a, b operand) {
	x.compare(fmt.Sprintf("%s $%d,", x.float("VCMP"), x86Predicates[op]), dst, a, b)
}

func (x x86) two(instruction string, dst, src int) {
	x.line("%s %s, %s", instruction, x.vec(src), x.vec(dst))
}

func (x x86) unary(op ir.Op, dst, src int) {
	sign := splat(signBit)
	if x.format == handler.Double {
		sign = splatPair(0, signBit)
	}
	round := x.float(x.pick("VROUND", "VRNDSCALE"))
	switch op {
	case ir.FNeg:
		x.binary(ir.Xor, dst, reg(src), sign)
	case ir.FAbs:
		x.binary(ir.And, dst, reg(src), operand{where: constant, bits: ^sign.bits})
	case ir.Not:
		x.binary(ir.Xor, dst, reg(src), splat(math.MaxUint32))
	case ir.IsNaN:
		x.compareFloats(op, dst, reg(src), reg(src))
	case ir.FSqrt:
		x.two(x.float("VSQRT"), dst, src)
	case ir.Floor:
		x.two(round+" $9,", dst, src)
	case ir.Round:
		x.two(round+" $8,", dst, src)
	default:
		x.convert(op, dst, src)
	}
}

func (x x86) binary(op ir.Op, dst int, a, b operand) {
	spare := x.maxRegs - 2
	switch {
	case op == ir.FEq || op == ir.FLt || op == ir.FLe:
		x.compareFloats(op, dst, a, b)
	case b.where == constant && x86Shifts[op] != "": // this form needs no load
		x.line("%s $%d, %s, %s", x86Shifts[op], uint32(b.bits), x.spell(a), x.vec(dst))
	case op == ir.Eq:
		x.compare("VPCMPEQD", dst, a, b)
	case op == ir.SLt:
		x.compare("VPCMPGTD", dst, b, a)
	case op == ir.ULt && x.is512:
		x.compare("VPCMPUD $1,", dst, a, b)
	case op == ir.ULt:
		x.binary(ir.UMax, spare, a, b)
		x.binary(ir.Eq, dst, reg(spare), a)
		x.unary(ir.Not, dst, dst)
	// These instructions give their second operand if either is NaN.
	case (op == ir.FMin || op == ir.FMax) && x.is512 && (a == reg(dst) || b != reg(dst)):
		if a != reg(dst) {
			x.move(dst, a)
		}
		x.line("%s $%d, %s, %[3]s, K1", x.float("VCMP"), x86IsNumber, x.vec(dst))
		x.line("%s %s, %s, K1, %[3]s", x.float(x86Floats[op]), x.spell(b), x.vec(dst))
	case op == ir.FMin || op == ir.FMax:
		x.compareFloats(ir.IsNaN, spare, a, a)
		x.three(x.float(x86Floats[op]), dst, a, b)
		x.binary(ir.Or, dst, reg(dst), reg(spare))
	case op == ir.Join:
		x.join(dst, a, b)
	case op == ir.MulHigh:
		x.mulHigh(dst, a, b)
	case x86Floats[op] != "":
		x.three(x.float(x86Floats[op]), dst, a, b)
	default:
		x.three(x86Words[op], dst, a, b)
	}
}

func (x x86) limit(op ir.Op, dst, bound int) {
	x.three(x.float(x86Floats[op]), dst, reg(bound), reg(dst))
}

func (x x86) mulAdd(dst int, a, b operand) {
	if a.where != register && b.where == register {
		x.three(x.float("VFMADD132"), dst, b, a)
	} else {
		x.three(x.float("VFMADD213"), dst, a, b)
	}
}

func (x x86) addMul(dst int, a, b operand) { x.three(x.float("VFMADD231"), dst, b, a) }

func (x x86) choose(mask int, yes, no operand) {
	if x.is512 {
		x.three("VPTERNLOGD $0xac,", mask, no, yes)
	} else {
		x.three("VBLENDVPS "+x.vec(mask)+",", mask, no, yes)
	}
}

func (x x86) shiftIn(dst, src, fill, words int) {
	if x.is512 {
		x.three(fmt.Sprintf("VALIGND $%d,", x.words-words), dst, reg(src), reg(fill))
		return
	}
	x.line("VINSERTF128 $1, X%d, Y%d, Y%d", src, fill, dst)
	if words < x.words/2 {
		x.three(fmt.Sprintf("VPALIGNR $%d,", 16-4*words), dst, reg(src), reg(dst))
	}
}

func (x x86) lastLane(dst, src int) {
	x.three("VPERMPS", dst, splatPair(uint32(x.words-x.format.Words()), uint32(x.words-1)), reg(src))
}

func (x x86) jumpIfAny(mask int, label string) {
	if x.is512 {
		x.line("VPTESTMD Z%d, Z%[1]d, K1", mask)
		x.line("KORTESTW K1, K1")
	} else {
		x.line("VTESTPS Y%d, Y%[1]d", mask)
	}
	x.line("JNE %s", label)
}

func (x x86) addWidened(src int) {
	half, low, high := x.pick("X", "Y"), x.vec(src), x.vec(src+1)
	x.line("%s $1, %s, %s%d", x.pick("VEXTRACTF128", "VEXTRACTF64X4"), low, half, src+1)
	if x.is512 {
		x.line("VCVTPS2PD %s%d, %s", half, src, low)
		x.line("VCVTPS2PD %s%d, %s", half, src+1, high)
		x.line("VADDPD %s, %s, %[2]s", high, low)
	} else { // whose tile has had one rounding fewer
		x.line("VADDPS X%d, X%d, X%[2]d", src+1, src)
		x.line("VCVTPS2PD X%d, %s", src, low)
	}
	x.line("VADDPD (AX), %s, %[1]s", low)
	x.line("VMOVUPS %s, (AX)", low)
}

func (x x86) target() {
	x.line("MOVL 8(SI), SI")
	x.line("ADDQ R10, SI")
}

func (x x86) special(h handler.Handler) {
	switch h.Kind {
	case handler.Stream:
		x.stream()
	case handler.Ask:
		x.ask()
	case handler.Pick:
		x.pickLanes()
	case handler.PickHalves:
		x.pickHalves()
	case handler.RoundHalves:
		x.roundHalves()
	case handler.Pack:
		x.packItems()
	case handler.Gather:
		x.gather()
	case handler.Compress:
		x.compress()
	case handler.Count:
		x.line("MOVL 4(AX), BX")
		x.line("IMULL CX, BX")
		x.line("ADDL (AX), BX")
		x.line("VMOVD BX, X0")
		x.line("VPBROADCASTD X0, %s", x.vec(0))
		for v := 1; v < x.vectors; v++ {
			x.move(v, reg(0))
		}
	case handler.Halt:
		x.line("MOVQ CX, 80(R8)")
		x.leave()
	case handler.Repeat:
		x.target()
		x.line("DECQ R9")
		x.pauseOr("JEQ")
	case handler.Next:
		x.line("MOVQ R10, SI")
		x.line("INCQ CX")
		x.line("CMPQ CX, DX")
		x.pauseOr("JGE")
	default:
		x.target()
		x.line("JMP (SI)")
	}
}

func (x x86) pauseOr(jump string) {
	x.line("%s pause", jump)
	x.line("JMP (SI)")
	x.label("pause")
	x.leave()
}
