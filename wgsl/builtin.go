package wgsl

import (
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// shapeBuiltins depend on the shape of their arguments, which the prelude cannot see.
var shapeBuiltins = []string{"all", "any", "bitcast", "determinant", "dot", "frexp", "modf", "select", "transpose"}

// overloadTypes is in the order in which WGSL prefers them for a whole number.
var overloadTypes = []*typ{i32, u32, f32}

func overloads(name string) (found []*syntax.Stmt) {
	for _, t := range overloadTypes {
		if d := prelude()[name+"_"+t.name]; d != nil {
			found = append(found, d)
		}
	}
	return found
}

func isBuiltin(name string) bool {
	return slices.Contains(shapeBuiltins, name) || prelude()[name+"_any"] != nil || overloads(name) != nil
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

// helper calls the prelude's function for type t behind an operator or a conversion.
func (l *lowerer) helper(name string, t *typ, pos syntax.Pos, args ...*value) *value {
	return l.inline(prelude(), prelude()[name+strings.ToUpper(t.name)], args, pos)
}

func (l *lowerer) builtin(e *syntax.Expr, args []*value) *value {
	if e.Text == "bitcast" {
		return l.bitcast(e, args)
	}
	if slices.Contains(shapeBuiltins, e.Text) {
		return l.shapeBuiltin(e.Text, args, e.Pos)
	}
	if d := prelude()[e.Text+"_any"]; d != nil {
		return l.derived(l.vectorBuiltin(e, d, args), e.Pos, args...)
	}
	checkCount(e.Text, len(overloads(e.Text)[0].Params), len(args), e.Pos)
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

func (l *lowerer) scalarBuiltin(name string, args []*value, pos syntax.Pos) *value {
	if result := l.abstractBuiltin(name, args, pos); result != nil {
		return result
	}
	candidates := overloads(name)
	if len(candidates) > 1 && mayStayUntyped(args) {
		return l.deferred(name, pos, args, func(args []*value) *value { return l.scalarBuiltin(name, args, pos) })
	}
	for _, d := range candidates {
		accepts := func(p *syntax.Stmt, arg *value) bool { return converts(arg.t, scalarTypes[p.Type.Text]) }
		if slices.EqualFunc(d.Params, args, accepts) {
			return l.derived(l.inline(prelude(), d, args, pos), pos, args...)
		}
	}
	pos.Fail("`%s` does not take %s; it takes %s", name, typeList(args), signatures(candidates))
	return nil
}

func typeList(args []*value) string {
	var names []string
	for _, arg := range args {
		names = append(names, arg.t.String())
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func signatures(candidates []*syntax.Stmt) string {
	var forms []string
	for _, d := range candidates {
		var names []string
		for _, p := range d.Params {
			names = append(names, p.Type.Text)
		}
		forms = append(forms, "("+strings.Join(names, ", ")+")")
	}
	return strings.Join(forms, " or ")
}

// vectorBuiltin calls a prelude function. Its parameters of type any take f32, or vectors of it, all of one size.
func (l *lowerer) vectorBuiltin(e *syntax.Expr, d *syntax.Stmt, args []*value) *value {
	checkCount(e.Text, len(d.Params), len(args), e.Pos)
	args = slices.Clone(args)
	for k, p := range d.Params {
		if p.Type.Text != "any" {
			continue
		}
		if !args[0].t.hasComponents() {
			e.Pos.Fail("`%s` does not take %s", e.Text, args[0].t)
		}
		args[k] = l.convert(args[k], args[0].t.withLeaf(f32), e.Pos)
	}
	return l.inline(prelude(), d, args, e.Pos)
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
		flipped := &typ{kind: matrixKind, count: t.elem.count, elem: vectorOf(f32, t.count)}
		return compose(flipped, func(row int) *value {
			return compose(flipped.elem, func(col int) *value { return v.parts[col].parts[row] })
		})
	case name == "determinant" && t.kind == matrixKind && t.count == t.elem.count:
		return l.determinant(v.parts, pos)
	case name == "frexp":
		return l.split(name, v, pos, field{"fract", f32}, field{"exp", i32})
	case name == "modf":
		return l.split(name, v, pos, field{"fract", f32}, field{"whole", f32})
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
func (l *lowerer) split(name string, v *value, pos syntax.Pos, fields ...field) *value {
	result := &value{t: &typ{kind: structKind, name: "the result of " + name, count: len(fields), predeclared: true}}
	for _, f := range fields {
		part := each(name, pos, []*value{v}, func(args []*value) *value {
			return l.helper(name+strings.ToUpper(f.name[:1])+f.name[1:], f32, pos, args...)
		})
		result.parts = append(result.parts, l.derived(part, pos, v))
		result.t.fields = append(result.t.fields, field{f.name, part.t})
	}
	return result
}
