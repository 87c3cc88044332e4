package main

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// arm writes NEON. While the machine runs, R0 is the instruction, R1 the first one, R2
// the operands, R3 the tile, R4 their number, R5 the turns left, R6 the constants and
// R7 the call. R8 and R9 point to A and B. Go's assembler lacks most vector arithmetic,
// so that is written as words.
type arm struct {
	*file
	format handler.Format
}

// encoding is an instruction on four 32-bit lanes, without its registers.
type encoding struct {
	name string
	bits uint32
}

// armDoubleBit turns an instruction on four Floats into one on two Doubles.
const armDoubleBit = 1 << 22

var armOps = map[ir.Op]encoding{
	ir.FAdd: {"fadd", 0x4e20d400}, ir.FSub: {"fsub", 0x4ea0d400}, ir.FMul: {"fmul", 0x6e20dc00},
	ir.FDiv: {"fdiv", 0x6e20fc00}, ir.FMin: {"fmin", 0x4ea0f400}, ir.FMax: {"fmax", 0x4e20f400},
	ir.FEq: {"fcmeq", 0x4e20e400}, ir.Eq: {"cmeq", 0x6ea08c00},
	ir.Add: {"add", 0x4ea08400}, ir.Sub: {"sub", 0x6ea08400}, ir.Mul: {"mul", 0x4ea09c00},
	ir.And: {"and", 0x4e201c00}, ir.Or: {"orr", 0x4ea01c00}, ir.Xor: {"eor", 0x6e201c00},
	ir.Both: {"and", 0x4e201c00}, ir.Either: {"orr", 0x4ea01c00},
	ir.UMin: {"umin", 0x6ea06c00}, ir.UMax: {"umax", 0x6ea06400},
	ir.SMin: {"smin", 0x4ea06c00}, ir.SMax: {"smax", 0x4ea06400},
	ir.Shl: {"ushl", 0x6ea04400}, ir.Join: {"trn1", 0x4e802800},

	// These take their operands the other way round.
	ir.FLt: {"fcmgt", 0x6ea0e400}, ir.FLe: {"fcmge", 0x6e20e400},
	ir.ULt: {"cmhi", 0x6ea03400}, ir.SLt: {"cmgt", 0x4ea03400},
	// These shift right by a negative count.
	ir.UShr: {"ushl", 0x6ea04400}, ir.SShr: {"sshl", 0x4ea04400},

	ir.FNeg: {"fneg", 0x6ea0f800}, ir.FAbs: {"fabs", 0x4ea0f800}, ir.FSqrt: {"fsqrt", 0x6ea1f800},
	ir.Floor: {"frintm", 0x4e219800}, ir.Round: {"frintn", 0x4e218800}, ir.Not: {"not", 0x6e205800},
	ir.FToS: {"fcvtzs", 0x4ea1b800}, ir.SToF: {"scvtf", 0x4e21d800},
}

var (
	armMulAdd      = encoding{"fmla", 0x4e20cc00}
	armSelect      = encoding{"bsl", 0x6e601c00}
	armNegate      = encoding{"neg", 0x6ea0b800}
	armMaxAcross   = encoding{"umaxv", 0x6eb0a800}
	armWidenLow    = encoding{"fcvtl", 0x0e617800}
	armWidenHigh   = encoding{"fcvtl2", 0x4e617800}
	armWidenHalves = encoding{"fcvtl.4s", 0x0e217800}
	armNarrow      = encoding{"fcvtn", 0x0e616800}
	armToHalves    = encoding{"fcvtn.4h", 0x0e216800}
	armHalfWords   = encoding{"uxtl.4s", 0x2f10a400}
	armLowWords    = encoding{"xtn.2s", 0x0ea12800}
	armLowHalves   = encoding{"xtn.4h", 0x0e612800}
	armSignedHigh  = encoding{"sshr.2d #32", 0x4f600400}
	armZip         = encoding{"zip1", 0x4e803800}
	armOddPairs    = encoding{"trn2", 0x4e806800}
	armOddWords    = encoding{"uzp2", 0x4e805800}
	armEvenHalves  = encoding{"uzp1.8h", 0x4e401800}
	armMulLow      = encoding{"umull", 0x2ea0c000}
	armMulHigh     = encoding{"umull2", 0x6ea0c000}
	armLookUp      = encoding{"tbx", 0x4e001000}
)

func (e encoding) double() encoding { return encoding{e.name + ".2d", e.bits | armDoubleBit} }

func (a arm) on(format handler.Format) isa {
	a.format = format
	return a
}

func (a arm) float(e encoding) encoding {
	if a.format == handler.Double {
		return e.double()
	}
	return e
}

func (a arm) encode(op ir.Op) encoding {
	e, ok := armOps[op]
	if !ok {
		panic("gen: no instruction for " + op.String())
	}
	if op.On(ir.Double) != nil {
		return a.float(e)
	}
	return e
}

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

func (a arm) noteHandler() { a.line("MOVD (R0), R13") }

func (a arm) repeatIfNoted(label string) {
	a.line("MOVD.P 16(R0), R10")
	a.line("CMP R10, R13")
	a.line("BEQ %s", label)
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

func (a arm) broadcast(dst int, from place) { a.broadcastAt(dst, armPointer(from)) }

func (a arm) broadcastAt(dst int, pointer string) {
	if a.format == handler.Double {
		a.line("VLD1R (%s), [V%d.D2]", pointer, dst)
	} else {
		a.line("VLD1R (%s), [V%d.S4]", pointer, dst)
	}
}

// prefetch is left to the processor, since its gain has not been measured here.
func (a arm) prefetch(int) {}

func (a arm) unary(op ir.Op, dst, src int) {
	switch op {
	case ir.IsNaN:
		a.three(a.encode(ir.FEq), dst, src, src)
		a.unary(ir.Not, dst, dst)
	case ir.FToS:
		if a.two(a.encode(op), dst, src); a.format == handler.Double {
			a.unary(ir.Low, dst, dst)
		}
	case ir.FromHalf:
		a.two(armLowHalves, dst, src)
		a.two(armWidenHalves, dst, dst)
	case ir.ToHalf:
		a.two(armToHalves, dst, src)
		a.two(armHalfWords, dst, dst)
	case ir.Widen:
		a.two(armLowWords, dst, src)
		a.two(armWidenLow, dst, dst)
	case ir.Narrow:
		a.two(armNarrow, dst, src)
		a.three(armZip, dst, dst, dst)
	case ir.SToD:
		a.two(armSignedHigh, dst, src)
		a.two(armOps[ir.SToF].double(), dst, dst)
	case ir.Low:
		a.three(armOps[ir.Join], dst, src, src)
	case ir.High:
		a.three(armOddPairs, dst, src, src)
	default:
		a.two(a.encode(op), dst, src)
	}
}

func (a arm) binary(op ir.Op, dst int, x, y operand) {
	first, second := a.inRegister(x, 0), a.inRegister(y, 1)
	switch op {
	case ir.FLt, ir.FLe, ir.ULt, ir.SLt:
		first, second = second, first
	case ir.UShr, ir.SShr:
		a.two(armNegate, a.maxRegs-2, second)
		second = a.maxRegs - 2
	case ir.MulHigh:
		a.mulHigh(dst, first, second)
		return
	}
	a.three(a.encode(op), dst, first, second)
}

// mulHigh needs a spare register that neither operand is in.
func (a arm) mulHigh(dst, first, second int) {
	upper := a.maxRegs - 1
	if upper == first {
		upper--
	}
	a.three(armMulHigh, upper, first, second)
	a.three(armMulLow, dst, first, second)
	a.three(armOddWords, dst, dst, upper)
}

func (a arm) limit(op ir.Op, dst, bound int) { a.three(a.encode(op), dst, dst, bound) }

func (a arm) mulAdd(dst int, x, y operand) {
	sum := a.maxRegs - 2
	a.move(sum, y)
	a.three(a.float(armMulAdd), sum, dst, a.inRegister(x, 0))
	a.move(dst, reg(sum))
}

func (a arm) addMul(dst int, x, y operand) {
	a.three(a.float(armMulAdd), dst, a.inRegister(x, 0), a.inRegister(y, 1))
}

func (a arm) choose(mask int, yes, no operand) {
	a.three(armSelect, mask, a.inRegister(yes, 0), a.inRegister(no, 1))
}

func (a arm) shiftIn(dst, src, fill, words int) {
	a.line("VEXT $%d, V%d.B16, V%d.B16, V%d.B16", 16-4*words, src, fill, dst)
}

func (a arm) lastLane(dst, src int) {
	if a.format == handler.Double {
		a.line("VDUP V%d.D[1], V%d.D2", src, dst)
	} else {
		a.line("VDUP V%d.S[3], V%d.S4", src, dst)
	}
}

func (a arm) narrow(dst, first, second, bytes int) {
	even := armEvenHalves
	if bytes == 1 {
		even = armEvenBytes
	}
	a.three(even, dst, first, second)
}

func (a arm) jumpIfAny(mask int, label string) {
	a.two(armMaxAcross, mask, mask)
	a.line("VMOV V%d.S[0], R10", mask)
	a.line("CBNZW R10, %s", label)
}

func (a arm) addWidened(src int) {
	a.two(armWidenHigh, src+1, src)
	a.two(armWidenLow, src, src)
	a.three(armOps[ir.FAdd].double(), src, src, src+1)
	a.three(armOps[ir.FAdd].double(), src, src, a.inRegister(operand{where: inA}, 0))
	a.store(operand{where: inA}, src)
}

func (a arm) target() {
	a.line("MOVWU 8(R0), R0")
	a.line("ADD R1, R0")
}

func (a arm) special(h handler.Handler) {
	switch h.Kind {
	case handler.Stream:
		for v := range a.vectors {
			a.store(operand{where: inA, n: v}, v)
		}
	case handler.Ask: // is left to the processor, as prefetch is
	case handler.Pick:
		a.pickLanes()
	case handler.PickHalves:
		a.pickHalves()
	case handler.RoundHalves:
		a.roundHalves()
	case handler.Pack:
		a.packItems()
	case handler.Gather:
		a.gather()
	case handler.Compress:
		a.compress()
	case handler.Count:
		a.line("LDPW (R8), (R10, R11)")
		a.line("MADDW R3, R10, R11, R10")
		for v := range a.vectors {
			a.line("VDUP R10, V%d.S4", v)
		}
	case handler.Halt:
		a.line("MOVD R3, 80(R7)")
		a.line("RET")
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
