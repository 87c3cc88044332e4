package guarded

import (
	"fmt"
	"math"
	"strconv"

	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func name(in *code.Instruction) string { return "v" + strconv.Itoa(in.ID) }

func names(list []*code.Instruction) string {
	return listOf(len(list), func(k int) string { return name(list[k]) })
}

func (p *printer) literal(c *code.Instruction) string {
	switch t := c.Type; {
	case !t.IsScalar():
		return p.typeName(t) + "(" + listOf(len(c.Args), func(k int) string { return p.literal(c.Args[k]) }) + ")"
	case t == code.Bool:
		return strconv.FormatBool(c.Bits != 0)
	case t == code.U32:
		return fmt.Sprintf("%du", c.Bits)
	case t == code.U64:
		return fmt.Sprintf("%dlu", c.Bits)
	case t == code.I32:
		return fmt.Sprintf("i32(%d)", int32(c.Bits))
	case t == code.I64:
		return fmt.Sprintf("i64(%dlu)", c.Bits)
	case t == code.F64:
		return floatLiteral(ir.Double, c.Bits, 'e', "lf")
	case t == code.F32:
		return floatLiteral(ir.Float, c.Bits, 'x', "f")
	}
	return "f16(" + floatLiteral(ir.Float, c.Bits, 'x', "f") + ")"
}

func floatLiteral(t ir.Type, bits uint64, format byte, suffix string) string {
	x := t.Value(bits)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return emit.Constant(t, bits)
	}
	return strconv.FormatFloat(x, format, -1, 64) + suffix
}

// instruction prints one that is no control flow.
func (p *printer) instruction(in *code.Instruction) {
	var value string
	switch in.Op {
	case code.Address: // the call prints it
		return
	case code.Load, code.Store, code.Length, code.Atomic, code.UniformLoad:
		value = p.access(in)
	default:
		value = p.expression(in)
	}
	switch {
	case in.Type != nil:
		p.line("let %s: %s = %s;", name(in), p.typeName(in.Type), value)
	case value != "":
		p.line("%s;", value)
	}
}

func (p *printer) expression(in *code.Instruction) string {
	switch in.Op {
	case code.Unary:
		return in.Name + name(in.Args[0])
	case code.Binary:
		if in.Args[0].Type.Kind == code.Float && in.Type == code.Bool {
			return compareFloats(in.Name, in.Args[0], in.Args[1])
		}
		return binary(in.Name, in.Args[0].Type, name(in.Args[0]), name(in.Args[1]))
	case code.Convert:
		return convert(in.Args[0].Type, in.Type, name(in.Args[0]))
	case code.Bitcast:
		return p.bitcast(in.Args[0].Type, in.Type, name(in.Args[0]))
	case code.Select:
		return fmt.Sprintf("select(%s, %s, %s)", name(in.Args[2]), name(in.Args[1]), name(in.Args[0]))
	case code.Construct:
		return p.typeName(in.Type) + "(" + names(in.Args) + ")"
	case code.Extract:
		return name(in.Args[0]) + part(in.Args[0].Type, in.Bits)
	case code.Call:
		return p.call(in)
	}
	switch {
	case in.Name == "rounded" && !p.ForSPIRV:
		return fmt.Sprintf("pin_%s(%s)", in.Type.Name, names(in.Args))
	case in.Name == "subgroupBroadcast":
		return fmt.Sprintf("%s(%s, %s)", in.Name, name(in.Args[0]), p.literal(in.Args[1]))
	}
	return in.Name + "(" + names(in.Args) + ")"
}

// part returns what picks part k of a t.
func part(t *code.Type, k uint64) string {
	if t.Kind == code.Struct {
		return fmt.Sprint(".m", k)
	}
	return fmt.Sprintf("[%d]", k)
}

// compareFloats keeps IEEE's rules for NaN. Compilers make != false for one, and take x == x to be true.
func compareFloats(op string, a, b *code.Instruction) string {
	comparison := name(a) + " " + op + " " + name(b)
	switch {
	case op == "!=":
		return "!(" + compareFloats("==", a, b) + ")"
	case op == "<" || op == ">" || a.Op == code.Constant || b.Op == code.Constant:
		return comparison
	}
	return fmt.Sprintf("(%s) && !is_nan_f32(f32(%s))", comparison, name(a))
}

// binary spells out WGSL's rules for integers, since not every compiler keeps them.
func binary(op string, t *code.Type, a, b string) string {
	switch {
	case t == code.Bool && (op == "&" || op == "|"):
		op += op
	case t.Kind == code.Float:
	case op == "<<" || op == ">>":
		b = fmt.Sprintf("(%s & %du)", b, 8*t.Size-1)
	case op == "%":
		return fmt.Sprintf("%s - %[1]s / %[2]s * %[2]s", a, divisor(t, a, b))
	case op == "/":
		b = divisor(t, a, b)
	}
	return a + " " + op + " " + b
}

func divisor(t *code.Type, a, b string) string {
	fails := fmt.Sprintf("%s == %s(0)", b, t.Name)
	if t.Kind == code.Signed { // the least integer is the one that is negative together with its negation
		fails += fmt.Sprintf(" || (%s == %s(-1) && (%s & -%[3]s) < %[2]s(0))", b, t.Name, a)
	}
	return fmt.Sprintf("select(%s, %s(1), %s)", b, t.Name, fails)
}

// convert clamps a float to those that fit an integer.
func convert(from, to *code.Type, x string) string {
	if from.Kind != code.Float || to.Kind == code.Float {
		return to.Name + "(" + x + ")"
	}
	if from == code.F16 {
		from, x = code.F32, "f32("+x+")"
	}
	least, limit := 0.0, math.Ldexp(1, 8*to.Size)
	if to.Kind == code.Signed {
		least, limit = -limit/2, limit/2
	}
	most, suffix := math.Floor(math.Nextafter(limit, 0)), "lf"
	if from == code.F32 {
		most, suffix = float64(math.Nextafter32(float32(limit), 0)), "f"
	}
	return fmt.Sprintf("%s(min(max(%s, %.1f%s), %.1[5]f%[4]s))", to.Name, x, least, suffix, most)
}

// bitcast goes by way of two words for an f64, where the compiler has no bitcast of one.
func (p *printer) bitcast(from, to *code.Type, x string) string {
	switch {
	case from == to:
		return x
	case from == code.F64 && !p.ForSPIRV:
		x = "words_of(" + x + ")"
	case to == code.F64 && !p.ForSPIRV:
		return fmt.Sprintf("join(bitcast<vec2u>(%s).x, bitcast<vec2u>(%[1]s).y)", x)
	}
	return fmt.Sprintf("bitcast<%s>(%s)", p.typeName(to), x)
}
