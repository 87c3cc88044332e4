package wgsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// How an expression names Go's structs and their fields.

// constructorName leaves out the type arguments of a generic struct.
func (t *typ) constructorName() string {
	name, _, _ := strings.Cut(t.name, "[")
	return name
}

// goStructs returns the Go structs that e can name.
func (l *lowerer) goStructs(e *syntax.Expr) []*typ {
	if !l.inExpression() || e.Template != nil || l.module[e.Text] != nil {
		return nil
	}
	return l.given.structs[e.Text]
}

// goStruct returns the one of some Go structs that e names. Such a struct hides what WGSL has of that name.
func (l *lowerer) goStruct(e *syntax.Expr, candidates []*typ) *typ {
	if len(candidates) > 1 {
		e.Pos.Fail("two different Go types here are named `%s`; declare a struct with the fields that you mean "+
			"in a library, and construct that", e.Text)
	}
	if isPredeclared(e.Text) {
		l.given.note = fmt.Sprintf("; the Go type `%s` hides WGSL's here, so rename it if you mean that", e.Text)
	}
	return candidates[0]
}

func isPredeclared(name string) bool {
	_, isShape := shapes[name]
	return isShape || scalarTypes[name] != nil || name == "array" || isBuiltin(name)
}

// goConstructor lets the arguments of a call decide among all that has the name of a Go struct.
func (l *lowerer) goConstructor(e *syntax.Expr, candidates []*typ) *value {
	args := l.arguments(e)
	takes := func(f field, arg *value) bool { return converts(arg.t, f.t) }
	fitting := slices.DeleteFunc(slices.Clone(candidates), func(t *typ) bool {
		return len(args) > 0 && !slices.EqualFunc(t.fields, args, takes)
	})
	switch result := l.given.Result.typ(); {
	case slices.Contains(fitting, result):
		candidates = []*typ{result}
	case len(fitting) > 0:
		candidates = fitting
	case isPredeclared(e.Text):
		outer := l.given.note
		l.given.note = fmt.Sprintf("; the Go type `%s` takes %s", e.Text, candidates[0].fieldTypes())
		v := l.predeclaredCall(e, args)
		l.given.note = outer
		return v
	default:
		candidates = candidates[:1] // whose error says what does not fit
	}
	return l.construct(l.goStruct(e, candidates), args, e.Pos)
}

func (l *lowerer) predeclaredCall(e *syntax.Expr, args []*value) *value {
	if t := l.predeclaredType(e); t != nil {
		return l.construct(t, args, e.Pos)
	}
	return l.builtin(e, args)
}

// misplacedField returns the name of a field that two structs of as many fields have at different positions.
func misplacedField(a, b *typ) string {
	isInB := map[string]bool{}
	for _, f := range b.fields {
		isInB[strings.ToLower(f.name)] = true
	}
	for k, f := range a.fields {
		if isInB[strings.ToLower(f.name)] && !strings.EqualFold(f.name, b.fields[k].name) {
			return f.name
		}
	}
	return ""
}

// orderAdvice explains why one type does not become another, if that is for the order of some fields in them.
func orderAdvice(from, to *typ) string {
	for from.elem != nil && to.elem != nil {
		from, to = from.elem, to.elem
	}
	if from.kind != structKind || to.kind != structKind || from.count != to.count || !structsMayMatch(from, to) {
		return ""
	}
	if name := misplacedField(from, to); name != "" {
		return fmt.Sprintf("; fields are matched in order, and `%s` has different positions in %s and %s, "+
			"so declare them in the same order", name, from, to)
	}
	for k, f := range from.fields {
		if advice := orderAdvice(f.t, to.fields[k].t); advice != "" {
			return advice
		}
	}
	return ""
}

// fieldPath leads to a field of a struct that lies in another.
type fieldPath struct {
	t         *typ
	text      string
	positions []int
}

// nearestFields returns the fields of a name that lie least deep in t, on the way through the fields that it accepts.
func nearestFields(t *typ, name string, through func(field) bool) (found []fieldPath) {
	for level := []fieldPath{{t: t}}; len(level) > 0 && found == nil; {
		var next []fieldPath
		for _, outer := range level {
			for k, f := range outer.t.fields {
				path := fieldPath{f.t, outer.text + "." + f.name, append(slices.Clip(outer.positions), k)}
				if f.name == name {
					found = append(found, path)
				} else if f.t.kind == structKind && through(f) {
					next = append(next, path)
				}
			}
		}
		level = next
	}
	return found
}

// promoted returns the field of a struct that is embedded in v which e names, as Go finds it, or nil.
func promoted(v *value, e *syntax.Expr) *value {
	if !v.t.fromGo || v.t.fieldIndex(e.Text) >= 0 {
		return nil
	}
	found := nearestFields(v.t, e.Text, func(f field) bool { return f.isEmbedded })
	if len(found) == 0 {
		return nil
	}
	if len(found) > 1 {
		e.Pos.Fail("`%s` is ambiguous in %s; write %s or %s", e.Text, v.t, found[0].text, found[1].text)
	}
	for _, k := range found[0].positions {
		v = v.parts[k]
	}
	return v
}
