package emit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// primitives holds the expression for each, of the operands $a and $b, whose type is $T.
var primitives = map[ir.Op]string{
	ir.FAdd: "$a + $b", ir.FSub: "$a - $b", ir.FMul: "$a * $b", ir.FDiv: "divide_$T($a, $b)",
	ir.FSqrt: "root_$T($a)", ir.FNeg: "-$a", ir.FAbs: "abs($a)",
	ir.FMin: "lesser_$T($a, $b)", ir.FMax: "greater_$T($a, $b)", ir.Floor: "floor($a)", ir.Round: "round($a)",
	ir.Exp2: "exp2($a)", ir.Log2: "logarithm($a)", ir.Pin: "pin_$T($a)",

	ir.FEq: "$a == $b", ir.FLt: "$a < $b", ir.FLe: "$a <= $b", ir.IsNaN: "is_nan_$T($a)",

	ir.Add: "$a + $b", ir.Sub: "$a - $b", ir.Mul: "$a * $b", ir.MulHigh: "high_product($a, $b)", ir.UDiv: "$a / $b",
	ir.And: "$a & $b", ir.Or: "$a | $b", ir.Xor: "$a ^ $b",
	ir.Shl: "$a << ($b & 31u)", ir.UShr: "$a >> ($b & 31u)", ir.SShr: "bitcast<u32>(bitcast<i32>($a) >> ($b & 31u))",
	ir.UMin: "min($a, $b)", ir.UMax: "max($a, $b)",
	ir.SMin: "bitcast<u32>(min(bitcast<i32>($a), bitcast<i32>($b)))",
	ir.SMax: "bitcast<u32>(max(bitcast<i32>($a), bitcast<i32>($b)))",

	ir.Eq: "$a == $b", ir.ULt: "$a < $b", ir.SLt: "bitcast<i32>($a) < bitcast<i32>($b)",
	ir.Both: "$a && $b", ir.Either: "$a || $b", ir.Not: "!$a",

	ir.FToS: "bitcast<u32>(i32($a))", ir.SToF: "f32(bitcast<i32>($a))", ir.UToF: "f32($a)",
	ir.Bits: "bitcast<u32>($a)", ir.FromBits: "bitcast<f32>($a)", ir.FromHalf: "unpack2x16float($a).x",
	ir.ToHalf: "to_half($a)",

	ir.Widen: "widen($a)", ir.Narrow: "narrow($a)", ir.SToD: "f64(bitcast<i32>($a))", ir.UToD: "f64($a)",
	ir.Low: "words_of($a).x", ir.High: "words_of($a).y", ir.Join: "join($a, $b)",
	ir.Power: "power(bitcast<i32>($a))", ir.Exponent: "bitcast<u32>(exponent_of($a))",
}

// Constant returns the expression for the value of type t that has the given bits.
func Constant(t ir.Type, bits uint64) string {
	switch t {
	case ir.Bool:
		return strconv.FormatBool(bits != 0)
	case ir.Word:
		return fmt.Sprintf("%du", bits)
	case ir.Double:
		return doubleConstant(bits)
	}
	if size := math.Abs(t.Value(bits)); bits == 0 || size >= 0x1p-126 && size <= math.MaxFloat32 {
		// The shortest decimal for the largest float32 lies above it, and strict compilers refuse that.
		return "(" + strconv.FormatFloat(t.Value(bits), 'x', -1, 32) + "f)"
	}
	// No literal spells the rest, and compilers assume that no constant is NaN or infinite.
	return fmt.Sprintf("bitcast<f32>(%#xu ^ zero())", bits)
}

// doubleConstant hides a zero too. Compilers would fold it into a pin or a division, and wrongly.
func doubleConstant(bits uint64) string {
	number := ir.Double.Value(bits)
	if number != 0 && math.Abs(number) <= math.MaxFloat64 {
		return "(" + strconv.FormatFloat(number, 'e', -1, 64) + "lf)"
	}
	return fmt.Sprintf("hidden(%#xu)", ir.Float.Bits(number))
}

func (p *printer) operand(r ir.Ref) string {
	if n := &p.Nodes[r]; n.Op == ir.Const {
		return Constant(n.Type, n.Imm)
	}
	return fmt.Sprintf("v%d", r)
}

func (p *printer) pinned(r ir.Ref) string {
	return fmt.Sprintf(pinned[p.Nodes[r].Type], p.operand(r))
}

func (p *printer) isConstant(r ir.Ref, bits uint64) bool {
	return p.Nodes[r].Op == ir.Const && p.Nodes[r].Imm == bits
}

func (p *printer) value(n *ir.Node) string {
	first := n.Args[0]
	a := p.operand(first)
	switch n.Op {
	case ir.Gather:
		return FromCell(n.Type, p.frame.Gather(int(n.Imm), a))
	case ir.Select:
		return fmt.Sprintf("select(%s, %s, %s)", p.arm(n.Args[2], first), p.arm(n.Args[1], first), a)
	}
	last := n.Args[n.Op.Arity()-1]
	b := p.operand(last)
	switch {
	case p.isInverseRoot(n):
		return "inverseSqrt(" + p.operand(p.Nodes[last].Args[0]) + ")"
	case n.Op == ir.FMul && p.isConstant(last, 0), n.Op == ir.FSub && first == last:
		b = p.pinned(last) // compilers make x * 0 and x - x zero, whatever x is
	case n.Op == ir.SMin, n.Op == ir.SMax:
		a, b = p.contender(first), p.contender(last)
	}
	return strings.NewReplacer("$a", a, "$b", b, "$T", typeNames[p.Nodes[first].Type]).Replace(primitives[n.Op])
}

// isInverseRoot finds 1 / sqrt(x) of a Float. Hardware has that within 2 ULP, which is less than the two may add up to.
func (p *printer) isInverseRoot(n *ir.Node) bool {
	return n.Op == ir.FDiv && n.Type == ir.Float &&
		p.isConstant(n.Args[0], ir.Float.Bits(1)) && p.Nodes[n.Args[1]].Op == ir.FSqrt
}

// contender hides an operand of a signed min or max that could be a negation, also one from another function.
// NVIDIA's compiler loses the sign where it merges two of those into one instruction.
func (p *printer) contender(r ir.Ref) string {
	switch p.Nodes[r].Op {
	case ir.Const, ir.Input, ir.Gather, ir.Bits, ir.FToS, ir.SMin, ir.SMax, ir.SShr, ir.UShr:
		return p.operand(r)
	}
	return "(" + p.operand(r) + " ^ zero())"
}

// arm pins an arm of a select that its condition compares.
// Compilers would make a min or a max of it, and those drop NaN.
func (p *printer) arm(r, cond ir.Ref) string {
	if p.Nodes[cond].Op == ir.Not {
		cond = p.Nodes[cond].Args[0]
	}
	if test := &p.Nodes[cond]; (test.Op == ir.FLt || test.Op == ir.FLe) && slices.Contains(test.Operands(), r) {
		return p.pinned(r)
	}
	return p.operand(r)
}
