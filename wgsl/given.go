package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// given holds what comes with an expression, and which of it the expression has read.
type given struct {
	Env
	// structs holds the Go structs in the names and in the result, by name.
	structs map[string][]*typ
	params  numbering[Param]
	tables  numbering[Table]
	// hasF64 says that the step computes on f64 anyway, since one is in its own names or in its result.
	hasF64      bool
	mayOverflow bool
	// note ends the message of any error, to say which of two things a name was taken for.
	note string
}

// numbering numbers items in the order in which they first come.
type numbering[T comparable] struct {
	items   []T
	numbers map[T]int
}

func (n *numbering[T]) of(item T) int {
	if _, known := n.numbers[item]; !known {
		if n.numbers == nil {
			n.numbers = map[T]int{}
		}
		n.numbers[item] = len(n.items)
		n.items = append(n.items, item)
	}
	return n.numbers[item]
}

func newGiven(env Env) *given {
	g := &given{Env: env, structs: map[string][]*typ{}}
	g.addStructs(env.Result.typ())
	g.hasF64 = slices.Contains(env.Result.Scalars(), F64)
	for k, name := range env.Names {
		g.addStructs(name.Type.typ())
		g.hasF64 = g.hasF64 || k < env.Own && slices.Contains(name.Type.Scalars(), F64)
	}
	return g
}

func (g *given) addStructs(t *typ) {
	t = t.leaf()
	name := t.constructorName()
	if t.kind != structKind || slices.Contains(g.structs[name], t) {
		return
	}
	g.structs[name] = append(g.structs[name], t)
	for _, f := range t.fields {
		g.addStructs(f.t)
	}
}

// inExpression reports whether the text in hand is the expression's own, and not that of a declaration.
func (l *lowerer) inExpression() bool { return l.given != nil && len(l.open) == 0 }

// givenScope returns a scope for the expression's lets, which may hide given names.
func (l *lowerer) givenScope() *scope {
	names := map[string]meaning{}
	for k, n := range l.given.Names {
		if k < l.given.Own || !l.module.isOverride(n.Name) {
			names[n.Name] = meaning{given: k}
		}
	}
	return &scope{parent: &scope{parent: &l.privates, names: names}}
}

// givenName returns the position and the description of the given name that e is, or else a zero Name.
func (l *lowerer) givenName(e *syntax.Expr) (int, Name) {
	if b, found := l.scope.find(e.Text); found && b.value == nil && e.Kind == syntax.Name {
		return b.given, l.given.Names[b.given]
	}
	return 0, Name{}
}

func (l *lowerer) givenValue(k int, pos syntax.Pos) *value {
	name := l.given.Names[k]
	read := func(t *typ) *value { return l.param(k, scalarType(t)) }
	switch name.Kind {
	case Integer:
		v := &value{t: untyped, typed: read, isName: true}
		if name.Type == U64 {
			v.traits = holdsU64
		}
		return v
	case Real:
		return &value{t: untypedF32, typed: read, isName: true}
	case Neighbours:
		pos.Fail("`%s` is a function; call it with the offsets of a neighbour, as in %[1]s(-1, 0)", name.Name)
	case Array:
		pos.Fail("`%s` is an array here; read an element of it, as in %[1]s[0], or pass it as &%[1]s", name.Name)
	}
	l.spend(len(name.Type.Parts()), pos)
	return l.param(k, name.Type)
}

// param reads a name as a t.
func (l *lowerer) param(name int, t Type) *value {
	return fromParts(t.typ(), func(part int, held ir.Type) ir.Ref {
		return l.b.Param(held, l.given.params.of(Param{Name: name, Type: t, Part: part}))
	})
}

// gather reads an element of a name.
func (l *lowerer) gather(name int, index ir.Ref) *value {
	return fromParts(l.given.Names[name].Type.typ(), func(part int, held ir.Type) ir.Ref {
		return l.b.Gather(held, l.given.tables.of(Table{Name: name, Part: part}), index)
	})
}

// fromParts makes a value of type t from the values that hold it in the program.
func fromParts(t *typ, part func(k int, held ir.Type) ir.Ref) *value {
	count := 0
	return build(t, func(leaf *typ) *value {
		count++
		return scalar(leaf, part(count-1, leaf.ir()))
	})
}
