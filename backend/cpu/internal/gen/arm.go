package main

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// arm writes NEON. While the machine runs, R0 is the instruction, R1 the first one, R2
// the operands, R3 the tile, R4 their number, R5 the turns left, R6 the constants and
// R7 the call. R8 and R9 point to A and B. Go's assembler lacks most vector arithmetic,
// so that is written as words.
type arm struct{ *file }

// encoding is an instruction on four 32-bit lanes, without its registers.
type encoding struct {
	name string
	bits uint32
}

var armOps = map[ir.Op]encoding{
	ir.FAdd: {"fadd", 0x4e20d400}, ir.FSub: {"fsub", 0x4ea0d400}, ir.FMul: {"fmul", 0x6e20dc00}, ir.FDiv: {"fdiv", 0x6e20fc00},
	ir.FMin: {"fmin", 0x4ea0f400}, ir.FMax: {"fmax", 0x4e20f400}, ir.FEq: {"fcmeq", 0x4e20e400},
	ir.Add: {"add", 0x4ea08400}, ir.Sub: {"sub", 0x6ea08400}, ir.Mul: {"mul", 0x4ea09c00}, ir.Eq: {"cmeq", 0x6ea08c00},
	ir.And: {"and", 0x4e201c00}, ir.Or: {"orr", 0x4ea01c00}, ir.Xor: {"eor", 0x6e201c00},
	ir.Both: {"and", 0x4e201c00}, ir.Either: {"orr", 0x4ea01c00},
	ir.UMin: {"umin", 0x6ea06c00}, ir.UMax: {"umax", 0x6ea06400}, ir.SMin: {"smin", 0x4ea06c00}, ir.SMax: {"smax", 0x4ea06400},
	ir.Shl: {"ushl", 0x6ea04400},

	// These take their operands the other way round.
	ir.FLt: {"fcmgt", 0x6ea0e400}, ir.FLe: {"fcmge", 0x6e20e400}, ir.ULt: {"cmhi", 0x6ea03400}, ir.SLt: {"cmgt", 0x4ea03400},
	// These shift right by a negative count.
	ir.UShr: {"ushl", 0x6ea04400}, ir.SShr: {"sshl", 0x4ea04400},

	ir.FNeg: {"fneg", 0x6ea0f800}, ir.FAbs: {"fabs", 0x4ea0f800}, ir.FSqrt: {"fsqrt", 0x6ea1f800}, ir.Not: {"not", 0x6e205800},
	ir.Floor: {"frintm", 0x4e219800}, ir.Round: {"frintn", 0x4e218800}, ir.FToS: {"fcvtzs", 0x4ea1b800}, ir.SToF: {"scvtf", 0x4e21d800},
}

var (
	armMulAdd    = encoding{"fmla", 0x4e20cc00}
	armSelect    = encoding{"bsl", 0x6e601c00}
	armNegate    = encoding{"neg", 0x6ea0b800}
	armMaxAcross = encoding{"umaxv", 0x6eb0a800}
	armWidenLow  = encoding{"fcvtl", 0x0e617800}
	armWidenHigh = encoding{"fcvtl2", 0x4e617800}
	armAddWide   = encoding{"fadd.2d", 0x4e60d400}
)

func (a arm) two(e encoding, dst, src int) {
	a.line("WORD $0x%08x // %s v%d, v%d", e.bits|uint32(src<<5|dst), e.name, dst, src)
}

func (a arm) three(e encoding, dst, first, second int) {
	a.line("WORD $0x%08x // %s v%d, v%d, v%d", e.bits|uint32(second<<16|first<<5|dst), e.name, dst, first, second)
}

func armPointer(of place) string { return map[place]string{inA: "R8", inB: "R9"}[of] }

// inRegister returns a register that holds o: its own, or one of the two spare ones.
func (a arm) inRegister(o operand, spare int) int {
	if o.where == register {
		return o.n
	}
	a.move(a.maxRegs-1-spare, o)
	return a.maxRegs - 1 - spare
}

func (a arm) enter() {
	a.function("·run"+a.name, 8)
	a.line("MOVD c+0(FP), R7")
	for r := range 6 {
		a.line("MOVD %d(R7), R%d", 8*r, r)
	}
	a.line("MOVD $constants<>(SB), R6")
	a.execute()
}

func (a arm) execute() {
	a.line("MOVD (R0), R10")
	a.line("JMP (R10)")
}

func (a arm) address(of place) {
	a.line("MOVWU %d(R0), R10", 4+4*int(of))
	a.line("ADD R2, R10")
	a.line("LDP (R10), (R11, R12)")
	a.line("MADD R3, R11, R12, %s", armPointer(of))
}

func (a arm) dispatch() {
	a.line("ADD $16, R0")
	a.execute()
}

func (a arm) move(dst int, src operand) {
	switch src.where {
	case register:
		a.three(armOps[ir.Or], dst, src.n, src.n)
	case constant:
		a.line("FMOVQ %d(R6), F%d", a.constantAt(src.bits), dst)
	default:
		a.line("FMOVQ %d(%s), F%d", src.n*a.bytes(), armPointer(src.where), dst)
	}
}

func (a arm) store(dst operand, src int) {
	a.line("FMOVQ F%d, %d(%s)", src, dst.n*a.bytes(), armPointer(dst.where))
}

func (a arm) broadcast(dst int, from place) { a.line("VLD1R (%s), [V%d.S4]", armPointer(from), dst) }

// prefetch is left to the processor, since its gain has not been measured here.
func (a arm) prefetch(int) {}

func (a arm) unary(op ir.Op, dst, src int) {
	if op == ir.IsNaN {
		a.three(armOps[ir.FEq], dst, src, src)
		op, src = ir.Not, dst
	}
	a.two(armOps[op], dst, src)
}

func (a arm) binary(op ir.Op, dst int, x, y operand) {
	first, second := a.inRegister(x, 0), a.inRegister(y, 1)
	switch op {
	case ir.FLt, ir.FLe, ir.ULt, ir.SLt:
		first, second = second, first
	case ir.UShr, ir.SShr:
		a.two(armNegate, a.maxRegs-2, second)
		second = a.maxRegs - 2
	}
	a.three(armOps[op], dst, first, second)
}

func (a arm) limit(op ir.Op, dst, bound int) { a.three(armOps[op], dst, dst, bound) }

func (a arm) mulAdd(dst int, x, y operand) {
	sum := a.maxRegs - 2
	a.move(sum, y)
	a.three(armMulAdd, sum, dst, a.inRegister(x, 0))
	a.move(dst, reg(sum))
}

func (a arm) addMul(dst int, x, y operand) {
	a.three(armMulAdd, dst, a.inRegister(x, 0), a.inRegister(y, 1))
}

func (a arm) choose(mask int, yes, no operand) {
	a.three(armSelect, mask, a.inRegister(yes, 0), a.inRegister(no, 1))
}

func (a arm) shiftIn(dst, src, fill, lanes int) {
	a.line("VEXT $%d, V%d.B16, V%d.B16, V%d.B16", 16-4*lanes, src, fill, dst)
}

func (a arm) lastLane(dst, src int) { a.line("VDUP V%d.S[3], V%d.S4", src, dst) }

func (a arm) jumpIfAny(mask int, label string) {
	a.two(armMaxAcross, mask, mask)
	a.line("VMOV V%d.S[0], R10", mask)
	a.line("CBNZW R10, %s", label)
}

func (a arm) addWide(src int) {
	a.two(armWidenHigh, src+1, src)
	a.two(armWidenLow, src, src)
	a.three(armAddWide, src, src, src+1)
	a.three(armAddWide, src, src, a.inRegister(operand{where: inA}, 0))
	a.store(operand{where: inA}, src)
}

func (a arm) target() {
	a.line("MOVWU 8(R0), R0")
	a.line("ADD R1, R0")
}

func (a arm) eachLane(do func(v, lane int)) {
	for k := range a.vectors * a.lanes {
		do(k/a.lanes, k%a.lanes)
	}
}

func (a arm) special(h handler.Handler) {
	switch h.Kind {
	case handler.Stream:
		for v := range a.vectors {
			a.store(operand{where: inA, n: v}, v)
		}
	case handler.Gather:
		a.eachLane(func(v, lane int) {
			a.line("VMOV V%d.S[%d], R10", v, lane)
			a.line("MOVWU (R8)(R10<<2), R10")
			a.line("VMOV R10, V%d.S[%d]", v, lane)
		})
	case handler.Compress:
		a.compress()
	case handler.Count:
		a.line("LDPW (R8), (R10, R11)")
		a.line("MADDW R3, R10, R11, R10")
		for v := range a.vectors {
			a.line("VDUP R10, V%d.S4", v)
		}
	case handler.Repeat:
		a.target()
		a.line("SUBS $1, R5")
		a.pauseOr("BEQ")
	case handler.Next:
		a.line("MOVD R1, R0")
		a.line("ADD $1, R3")
		a.line("CMP R4, R3")
		a.pauseOr("BGE")
	default:
		a.target()
		a.execute()
	}
}

func (a arm) pauseOr(branch string) {
	a.line("%s pause", branch)
	a.execute()
	a.label("pause")
	a.line("MOVD R3, 24(R7)")
	a.line("SUB R1, R0")
	a.line("MOVD R0, 56(R7)")
	a.line("RET")
}

func (a arm) compress() {
	a.line("MOVWU 12(R0), R13")
	a.line("ADD R2, R13")
	a.line("LDP (R13), (R9, R12)")
	a.eachLane(func(v, lane int) {
		a.line("MOVWU %d(R8), R11", 4*(v*a.lanes+lane))
		a.line("MOVW R11, (R9)(R12)")
		a.line("VMOV V%d.S[%d], R10", v, lane)
		a.line("AND $4, R10")
		a.line("ADD R10, R12")
	})
	a.line("MOVD R12, 8(R13)")
}

func (a arm) pairs(name string, differences bool) {
	b := newBlock(a, a.vectors, differences)
	a.function(name, 8)
	a.line("MOVD p+0(FP), R7")
	for k, r := range []string{"R8", "R0", "R1", "R2", "R3", "R9", "R4"} {
		a.line("MOVD %d(R7), %s", 8*k, r)
	}
	b.clearSums()
	a.label("step")
	b.loadPanel()
	a.line("MOVD R0, R5")
	for row := range handler.PairRows {
		a.line("VLD1R (R5), [V%d.S4]", b.word)
		a.line("ADD R1, R5")
		b.addTerms(row)
	}
	a.line("ADD $%d, R8", b.width*a.bytes())
	a.line("ADD R2, R0")
	a.line("SUBS $1, R3")
	a.line("BNE step")
	for row := range handler.PairRows {
		b.storeSums(row)
		a.line("ADD R4, R9")
	}
	a.line("RET")
}
