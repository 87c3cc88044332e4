// Package emit prints scalar programs as WGSL: flat lets with explicit types, and
// none of the user's names. It also mends what drivers get wrong.
package emit

import (
	_ "embed" // for Support
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Support holds the functions that printed code calls. The shader must define
// `fn zero() -> u32`, whose result the compiler cannot know.
//
//go:embed support.wgsl
var Support string

// Frame connects a function to the shader around it. All that crosses it is u32:
// a Float is its bits, and a Bool is 0 or not.
type Frame struct {
	Name      string
	Signature string // the parameter list
	// Param, Input and Gather return expressions.
	Param  func(k int) string
	Input  func(k int) string
	Gather func(table int, index string) string
	// Software says that the driver may be lavapipe, whose loops need care that would slow a GPU.
	Software bool
}

var primitives = map[ir.Op]string{
	ir.FAdd: "$a + $b", ir.FSub: "$a - $b", ir.FMul: "$a * $b", ir.FDiv: "divide($a, $b)",
	ir.FSqrt: "root($a)", ir.FNeg: "-$a", ir.FAbs: "abs($a)",
	ir.FMin: "lesser($a, $b)", ir.FMax: "greater($a, $b)", ir.Floor: "floor($a)", ir.Round: "round($a)",
	ir.Exp2: "exp2($a)", ir.Log2: "logarithm($a)", ir.Pin: "pin($a)",

	ir.FEq: "$a == $b", ir.FLt: "$a < $b", ir.FLe: "$a <= $b", ir.IsNaN: "is_nan($a)",

	ir.Add: "$a + $b", ir.Sub: "$a - $b", ir.Mul: "$a * $b", ir.UDiv: "$a / $b",
	ir.And: "$a & $b", ir.Or: "$a | $b", ir.Xor: "$a ^ $b",
	ir.Shl: "$a << ($b & 31u)", ir.UShr: "$a >> ($b & 31u)", ir.SShr: "bitcast<u32>(bitcast<i32>($a) >> ($b & 31u))",
	ir.UMin: "min($a, $b)", ir.UMax: "max($a, $b)",
	ir.SMin: "bitcast<u32>(min(bitcast<i32>($a), bitcast<i32>($b)))",
	ir.SMax: "bitcast<u32>(max(bitcast<i32>($a), bitcast<i32>($b)))",

	ir.Eq: "$a == $b", ir.ULt: "$a < $b", ir.SLt: "bitcast<i32>($a) < bitcast<i32>($b)",
	ir.Both: "$a && $b", ir.Either: "$a || $b", ir.Not: "!$a",

	ir.FToS: "bitcast<u32>(i32($a))", ir.SToF: "f32(bitcast<i32>($a))", ir.UToF: "f32($a)",
	ir.Bits: "bitcast<u32>($a)", ir.FromBits: "bitcast<f32>($a)",
}

var (
	typeNames = [...]string{ir.Word: "u32", ir.Float: "f32", ir.Bool: "bool"}
	fromWord  = [...]string{ir.Word: "%s", ir.Float: "bitcast<f32>(%s)", ir.Bool: "%s != 0u"}
	toWord    = [...]string{ir.Word: "%s", ir.Float: "bitcast<u32>(%s)", ir.Bool: "u32(%s)"}
)

// Function returns f as a WGSL function that gives an array with a u32 for each result.
func Function(f *ir.Func, frame Frame) string {
	p := printer{Func: f, frame: frame}
	result := fmt.Sprintf("array<u32, %d>", len(f.Results))
	p.open("fn %s(%s) -> %s {", frame.Name, frame.Signature, result)
	for r, n := range f.Nodes {
		switch n.Op {
		case ir.Param:
			p.define(ir.Ref(r), fmt.Sprintf(fromWord[n.Type], frame.Param(int(n.Imm))))
		case ir.Input:
			p.define(ir.Ref(r), fmt.Sprintf(fromWord[n.Type], frame.Input(int(n.Imm))))
		}
	}
	p.block(f.Schedule(), everywhere)
	var words []string
	for _, r := range f.Results {
		words = append(words, fmt.Sprintf(toWord[f.Nodes[r].Type], p.operand(r)))
	}
	p.line("return %s(%s);", result, strings.Join(words, ", "))
	p.close("}")
	return p.text.String()
}

type printer struct {
	*ir.Func
	frame  Frame
	text   strings.Builder
	indent int
}

func (p *printer) line(format string, args ...any) {
	p.text.WriteString(strings.Repeat("  ", p.indent))
	fmt.Fprintf(&p.text, format+"\n", args...)
}

func (p *printer) open(format string, args ...any) {
	p.line(format, args...)
	p.indent++
}

func (p *printer) close(text string) {
	p.indent--
	p.line("%s", text)
}

func (p *printer) define(r ir.Ref, value string) {
	p.line("let v%d: %s = %s;", r, typeNames[p.Nodes[r].Type], value)
}

func (p *printer) operand(r ir.Ref) string {
	n := &p.Nodes[r]
	number := ir.Float.Value(n.Imm)
	switch {
	case n.Op != ir.Const:
		return fmt.Sprintf("v%d", r)
	case n.Type == ir.Bool:
		return strconv.FormatBool(n.Imm != 0)
	case n.Type == ir.Word:
		return fmt.Sprintf("%du", n.Imm)
	case n.Imm == 0 || math.Abs(number) >= 0x1p-126 && math.Abs(number) <= math.MaxFloat32:
		// The shortest decimal for the largest float32 lies above it, and strict compilers refuse that.
		return "(" + strconv.FormatFloat(number, 'x', -1, 32) + "f)"
	}
	// No literal spells the rest, and compilers assume that no constant is NaN or infinite.
	return fmt.Sprintf("bitcast<f32>(%#xu ^ zero())", n.Imm)
}

func (p *printer) value(n *ir.Node) string {
	a := p.operand(n.Args[0])
	switch n.Op {
	case ir.Gather:
		return fmt.Sprintf(fromWord[n.Type], p.frame.Gather(int(n.Imm), a))
	case ir.Select:
		return fmt.Sprintf("select(%s, %s, %s)", p.arm(n.Args[2], n.Args[0]), p.arm(n.Args[1], n.Args[0]), a)
	}
	last := n.Args[n.Op.Arity()-1]
	b := p.operand(last)
	isZero := p.Nodes[last].Op == ir.Const && p.Nodes[last].Imm == 0
	if n.Op == ir.FMul && isZero || n.Op == ir.FSub && n.Args[0] == last {
		b = "pin(" + b + ")" // compilers make x * 0 and x - x zero, whatever x is
	}
	if n.Op == ir.SMin || n.Op == ir.SMax {
		a, b = p.contender(n.Args[0]), p.contender(last)
	}
	return strings.NewReplacer("$a", a, "$b", b).Replace(primitives[n.Op])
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
		return "pin(" + p.operand(r) + ")"
	}
	return p.operand(r)
}
