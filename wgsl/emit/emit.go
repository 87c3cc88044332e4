// Package emit prints scalar programs as WGSL: flat lets with explicit types, and
// none of the user's names. It also mends what drivers get wrong.
//
// A Double is an f64, which goes beyond standard WGSL. A program without one is standard.
package emit

import (
	"cmp"
	_ "embed" // for Support
	"fmt"
	"strings"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Support holds the functions that printed code calls. The shader must define
// `fn zero() -> u32`, whose result the compiler cannot know.
var Support = Features{}.Support()

// DoubleSupport holds those that code with Doubles calls too.
var DoubleSupport = doubleArithmetic + doubleStandIns

// Features says what a shader compiler has beyond the least.
type Features struct {
	// Int64 is u64, and DoubleBits is the bitcast of an f64.
	Int64, DoubleBits bool
	// Halves is an f16 to which conversions round as IEEE 754 says. The shader must enable it.
	Halves bool
}

// Support is [Support] with those features.
func (f Features) Support() string {
	product, half := splitProduct, halfByBits
	if f.Int64 {
		product = wideProduct
	}
	if f.Halves {
		half = nativeHalf
	}
	return singles + product + half
}

// DoubleSupport is [DoubleSupport] with those features.
func (f Features) DoubleSupport() string {
	if f.DoubleBits {
		return doubleArithmetic + doubleBits
	}
	return DoubleSupport
}

var (
	//go:embed double.wgsl
	doubleArithmetic string
	//go:embed double_bits.wgsl
	doubleBits string
	//go:embed double_stand_ins.wgsl
	doubleStandIns string
	//go:embed half_by_bits.wgsl
	halfByBits string
	//go:embed half_native.wgsl
	nativeHalf string
	//go:embed support.wgsl
	singles string
	//go:embed product_split.wgsl
	splitProduct string
	//go:embed product_wide.wgsl
	wideProduct string
)

// Frame connects a function to the shader around it. Each value crosses it in a [Cell].
type Frame struct {
	Name      string
	Signature string // the parameter list
	// Results names a [Struct] of the result types. If it is empty, one is declared with the function.
	Results string
	// Param, Input and Gather return expressions.
	Param  func(k int) string
	Input  func(k int) string
	Gather func(table int, index string) string
	// Software says that the driver may be lavapipe, whose loops need care that would slow a GPU.
	Software bool
}

var (
	typeNames = [...]string{ir.Word: "u32", ir.Float: "f32", ir.Bool: "bool", ir.Double: "f64"}
	fromCell  = [...]string{ir.Word: "%s", ir.Float: "bitcast<f32>(%s)", ir.Bool: "%s != 0u", ir.Double: "%s"}
	toCell    = [...]string{ir.Word: "%s", ir.Float: "bitcast<u32>(%s)", ir.Bool: "u32(%s)", ir.Double: "%s"}
)

// TypeName is the WGSL type that computes with a t.
func TypeName(t ir.Type) string { return typeNames[t] }

// Cell is the WGSL type that holds a t outside a function. That is f64 for a Double,
// and u32 for the rest: a Float is its bits, and a Bool is 0 or not.
func Cell(t ir.Type) string {
	if t == ir.Double {
		return "f64"
	}
	return "u32"
}

// FromCell returns the expression for the t in a cell.
func FromCell(t ir.Type, cell string) string { return fmt.Sprintf(fromCell[t], cell) }

// ToCell returns the expression for the cell of a t.
func ToCell(t ir.Type, value string) string { return fmt.Sprintf(toCell[t], value) }

// Struct declares a struct with a cell for each of types. Its members are m0, m1 and so on.
func Struct(name string, types []ir.Type) string {
	members := make([]string, len(types))
	for k, t := range types {
		members[k] = fmt.Sprintf("m%d: %s", k, Cell(t))
	}
	return fmt.Sprintf("struct %s { %s }", name, strings.Join(members, ", "))
}

// Function returns f as a WGSL function that gives a [Struct] of its results.
func Function(f *ir.Func, frame Frame) string {
	p := printer{Func: f, frame: frame}
	results := cmp.Or(frame.Results, frame.Name+"_results")
	if frame.Results == "" {
		p.line("%s", Struct(results, f.ResultTypes()))
	}
	p.open("fn %s(%s) -> %s {", frame.Name, frame.Signature, results)
	for r, n := range f.Nodes {
		switch n.Op {
		case ir.Param:
			p.define(ir.Ref(r), FromCell(n.Type, frame.Param(int(n.Imm))))
		case ir.Input:
			p.define(ir.Ref(r), FromCell(n.Type, frame.Input(int(n.Imm))))
		}
	}
	p.block(f.Schedule(), everywhere)
	var cells []string
	for _, r := range f.Results {
		cells = append(cells, ToCell(f.Nodes[r].Type, p.operand(r)))
	}
	p.line("return %s(%s);", results, strings.Join(cells, ", "))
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
