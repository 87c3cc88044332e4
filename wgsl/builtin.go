package wgsl

import (
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// shapeBuiltins depend on the shape of their arguments, which the prelude cannot see.
var shapeBuiltins = []string{
	"all", "any", "arrayLength", "bitcast", "determinant", "dot", "frexp", "modf", "select", "transpose",
}

func isBuiltin(name string) bool {
	return slices.Contains(shapeBuiltins, name) || overloads()[name] != nil || prelude()[name+"_any"] != nil
}

func builtinNames() []string {
	names := slices.Clone(shapeBuiltins)
	for declared := range prelude() {
		if name, _, overloaded := strings.Cut(declared, "_"); overloaded {
			names = append(names, name)
		}
	}
	return names
}

func (l *lowerer) builtin(e *syntax.Expr, args []*value) *value {
	if e.Text == "bitcast" {
		return l.bitcast(e, args)
	}
	if slices.Contains(shapeBuiltins, e.Text) {
		return l.shapeBuiltin(e.Text, args, e.Pos)
	}
	if slices.ContainsFunc(args, isHalf) {
		return l.byWayOfF32(e.Text, args, e.Pos, func(args []*value) *value { return l.builtin(e, args) })
	}
	if d := prelude()[e.Text+"_any"]; d != nil {
		return l.byFloatContext(args, e.Pos, func(float *typ) *value {
			return l.derived(l.vectorBuiltin(e, d, float, args), e.Pos, args...)
		})
	}
	first := overloads()[e.Text][0]
	checkCount(e.Text, len(first.Params), len(args), e.Pos)
	if first.takesOneType() {
		checkMix(e, args...)
	}
	if slices.ContainsFunc(args, func(arg *value) bool { return arg.t.kind == vectorKind }) && mayStayUntyped(args) {
		args = l.unify(e.Text, e.Pos, args...)
	}
	return each(e.Text, e.Pos, args, func(args []*value) *value { return l.scalarBuiltin(e.Text, args, e.Pos) })
}

// mayStayUntyped reports whether args are Go integers and whole literals, with at least one of the former.
func mayStayUntyped(args []*value) bool {
	found := false
	for _, arg := range args {
		if !converts(arg.t.leaf(), untyped) {
			return false
		}
		found = found || arg.t == untyped
	}
	return found
}

func typeList(args []*value) string {
	var names []string
	for _, arg := range args {
		names = append(names, arg.t.String())
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// floatFor returns the float that work on some values is done in.
func floatFor(values ...*value) *typ {
	if slices.ContainsFunc(values, func(v *value) bool { return v.t.leaf() == f64 }) {
		return f64
	}
	if slices.ContainsFunc(values, isHalf) {
		return f16
	}
	return f32
}

// byFloatContext works in the float of the arguments. If they have none yet, it puts off each component of the result.
func (l *lowerer) byFloatContext(args []*value, pos syntax.Pos, in func(float *typ) *value) *value {
	in = oncePerType(in)
	result := in(floatFor(args...))
	isTyped := func(arg *value) bool { return !arg.t.leaf().waits() }
	if !l.inExpression() || result.t.leaf() != f32 || slices.ContainsFunc(args, isTyped) {
		return result
	}
	var components []*value
	for k := range result.components() {
		component := func(float *typ) *value { return in(float).components()[k] }
		components = append(components, l.byContext(untypedF32, pos, args, component))
	}
	if result.t.isScalar() {
		return components[0]
	}
	return vector(components)
}

// vectorBuiltin calls a prelude function. Its parameters of type any take floats, or vectors of them, all of one size.
func (l *lowerer) vectorBuiltin(e *syntax.Expr, d *syntax.Stmt, float *typ, args []*value) *value {
	checkCount(e.Text, len(d.Params), len(args), e.Pos)
	args = slices.Clone(args)
	for k, p := range d.Params {
		if p.Type.Text != "any" {
			continue
		}
		if !args[0].t.hasComponents() {
			e.Pos.Fail("`%s` does not take %s", e.Text, args[0].t)
		}
		args[k] = l.convert(args[k], args[0].t.withLeaf(float), e.Pos)
	}
	return l.invoke(prelude(), d, float, args, e.Pos)
}

func (l *lowerer) shapeBuiltin(name string, args []*value, pos syntax.Pos) *value {
	count := 1
	if name == "dot" {
		count = 2
	}
	checkCount(name, count, len(args), pos)
	v, last := args[0], args[len(args)-1]
	t := v.t
	switch {
	case name == "dot" && t.isScalar() && last.t.isScalar():
		return l.binary("*", v, last, pos)
	case name == "dot" && t.kind == vectorKind && last.t.kind == vectorKind && t.count == last.t.count:
		return l.sumOfProducts(v, last, pos)
	case (name == "all" || name == "any") && t.hasComponents() && t.leaf() == boolean:
		result := l.truth(name == "all")
		for _, leaf := range v.leaves() {
			result = l.binary(map[string]string{"all": "&", "any": "|"}[name], result, leaf, pos)
		}
		return result
	case name == "transpose" && t.kind == matrixKind:
		flipped := &typ{kind: matrixKind, count: t.elem.count, elem: vectorOf(t.leaf(), t.count)}
		return compose(flipped, func(row int) *value {
			return compose(flipped.elem, func(col int) *value { return v.parts[col].parts[row] })
		})
	case name == "determinant" && t.kind == matrixKind && t.count == t.elem.count:
		return l.determinant(v.parts, pos)
	case name == "frexp":
		return l.split(name, v, pos, "fract", "exp")
	case name == "modf":
		return l.split(name, v, pos, "fract", "whole")
	}
	pos.Fail("`%s` does not take %s", name, typeList(args))
	return nil
}

// determinant expands along the first of the last len(columns) rows.
func (l *lowerer) determinant(columns []*value, pos syntax.Pos) *value {
	row := len(columns[0].parts) - len(columns)
	if len(columns) == 1 {
		return columns[0].parts[row]
	}
	var sum *value
	for k, column := range columns {
		minor := l.determinant(slices.Delete(slices.Clone(columns), k, k+1), pos)
		term := l.binary("*", column.parts[row], minor, pos)
		if k > 0 {
			term = l.binary([]string{"+", "-"}[k%2], sum, term, pos)
		}
		sum = term
	}
	return sum
}

// split builds the struct that frexp or modf gives. The prelude has a function for each field.
func (l *lowerer) split(name string, v *value, pos syntax.Pos, fields ...string) *value {
	result := &value{t: &typ{kind: structKind, name: "the result of " + name, count: len(fields), predeclared: true}}
	for _, f := range fields {
		part := each(name, pos, []*value{v}, func(args []*value) *value {
			return l.byWayOfF32(name, args, pos, func(args []*value) *value {
				float := floatFor(args...)
				if args[0].t == untypedF32 {
					float = l.defaultFloat()
				}
				return l.helper(name+strings.ToUpper(f[:1])+f[1:], float, pos, args...)
			})
		})
		result.parts = append(result.parts, l.derived(part, pos, v))
		result.t.fields = append(result.t.fields, field{name: f, t: part.t})
	}
	return result
}
