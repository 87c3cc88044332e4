package wgsl

import (
	"slices"
	"strings"
	"sync"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// families holds the endings under which the prelude has functions for a type, the most specific first.
var families = map[*typ][]string{
	f32: {"F32", "Float", "Number"},
	f64: {"F64", "Float", "Number"},
	i32: {"I32", "Number"},
	u32: {"U32", "Number"},
	i64: {"I64", "Wide", "Number"},
	u64: {"U64", "Wide", "Number"},
}

// helper calls the prelude's function for type t behind an operator or a conversion. It returns nil if there is none.
func (l *lowerer) helper(name string, t *typ, pos syntax.Pos, args ...*value) *value {
	for _, family := range families[t] {
		if d := prelude()[name+family]; d != nil {
			return l.invoke(prelude(), d, t, args, pos)
		}
	}
	return nil
}

// overload is a builtin for one type of scalar.
type overload struct {
	t *typ
	*syntax.Stmt
}

// overloads holds those of each builtin, in the order in which they are preferred for a whole number.
var overloads = sync.OnceValue(func() map[string][]overload {
	all := map[string][]overload{}
	for declared := range prelude() {
		name, _, isBuiltin := strings.Cut(declared, "_")
		if !isBuiltin || all[name] != nil {
			continue
		}
		for _, t := range []*typ{i32, u32, f32, i64, u64, f64} {
			for _, family := range families[t] {
				if d := prelude()[name+"_"+strings.ToLower(family)]; d != nil {
					all[name] = append(all[name], overload{t, d})
					break
				}
			}
		}
	}
	return all
})

func (o overload) resolve(t *syntax.Expr) *typ {
	if t.Text == genericName {
		return o.t
	}
	return scalarTypes[t.Text]
}

func (o overload) accepts(args []*value) bool {
	return slices.EqualFunc(o.Params, args, func(p *syntax.Stmt, arg *value) bool {
		return converts(arg.t, o.resolve(p.Type))
	})
}

// takesOneType reports whether all parameters have the same type.
func (o overload) takesOneType() bool {
	return !slices.ContainsFunc(o.Params, func(p *syntax.Stmt) bool { return o.resolve(p.Type) != o.t })
}

func (o overload) String() string {
	var names []string
	for _, p := range o.Params {
		names = append(names, o.resolve(p.Type).name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (l *lowerer) scalarBuiltin(name string, args []*value, pos syntax.Pos) *value {
	if result := l.abstractBuiltin(name, args, pos); result != nil {
		return result
	}
	candidates := overloads()[name]
	if candidates[0].t.isInteger() && mayStayUntyped(args) {
		apply := func(args []*value) *value { return l.scalarBuiltin(name, args, pos) }
		return l.deferred(&formula{op: name, operands: args, apply: apply}, pos)
	}
	fitting := slices.DeleteFunc(slices.Clone(candidates), func(o overload) bool { return !o.accepts(args) })
	if len(fitting) == 0 {
		var forms []string
		for _, o := range candidates {
			forms = append(forms, o.String())
		}
		pos.Fail("`%s` does not take %s; it takes %s", name, typeList(args), strings.Join(forms, " or "))
	}
	first := fitting[0]
	result := untypedF32
	if slices.ContainsFunc(args, func(arg *value) bool { return arg.t == untypedI32 }) && first.t == i32 {
		result = untypedI32
	}
	in := func(t *typ) *value {
		k := slices.IndexFunc(fitting, func(o overload) bool { return o.t == t })
		if k < 0 {
			pos.Fail("`%s` does not take %s", name, t)
		}
		return l.callOverload(fitting[k], args, pos)
	}
	switch {
	case len(fitting) > 1 && first.resolve(first.Type) == result.concrete():
		return l.byContext(result, pos, args, in)
	case len(fitting) > 1 && first.t == f32: // as in isInf(a)
		return in(l.defaultFloat())
	}
	return l.callOverload(first, args, pos)
}

func (l *lowerer) callOverload(o overload, args []*value, pos syntax.Pos) *value {
	typed := make([]*value, len(args))
	for k, p := range o.Params {
		typed[k] = l.convert(args[k], o.resolve(p.Type), pos)
	}
	return l.derived(l.invoke(prelude(), o.Stmt, o.t, typed, pos), pos, args...)
}
