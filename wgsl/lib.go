package wgsl

import (
	"embed"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Lib is a checked set of declarations. It is immutable.
type Lib struct {
	id uint64
	module
}

// module holds declarations by name.
type module map[string]*syntax.Stmt

var libCount atomic.Uint64

// Define checks fn, const, override, var<private>, struct and alias declarations, in any order.
// Its error is an [*Error].
func Define(source string) (lib *Lib, err error) {
	defer syntax.Catch(&err)
	decls := syntax.Module(source)
	m := module{}
	m.add(decls)
	work := 0
	for _, d := range decls {
		l := newLowerer(m)
		l.check(d)
		if work += l.work; work > maxLibraryWork {
			d.Pos.Fail("the library takes too long to check by here, with all calls inlined; split it into several")
		}
	}
	return &Lib{id: libCount.Add(1), module: m}, nil
}

// Parse is [Define] that checks a declaration only when something uses it. It is for large
// libraries that a test has given to Define, and of which a program needs little.
func Parse(source string) (lib *Lib, err error) {
	defer syntax.Catch(&err)
	m := module{}
	m.add(syntax.Module(source))
	return &Lib{id: libCount.Add(1), module: m}, nil
}

// ID is different for each Lib.
func (lib *Lib) ID() uint64 { return lib.id }

// Declares reports whether the library defines name. It does not define an override, which takes a value.
func (lib *Lib) Declares(name string) bool {
	return lib.module[name] != nil && !lib.isOverride(name)
}

// Func lowers one function. The parts of its parameters and its result are those of the program, in order.
// For a pointer to an array in storage the parameter is its length, and the parts of its elements are tables.
func (lib *Lib) Func(name string) (f *ir.Func, err error) {
	defer syntax.Catch(&err)
	d := lib.module[name]
	if d == nil || d.Kind != syntax.Func || d.Type == nil {
		return nil, fmt.Errorf("wgsl: no function %q with a result", name)
	}
	l := newLowerer(lib.module)
	return l.b.Func(l.callWithParams(d).refs()...), nil
}

func (m module) add(decls []*syntax.Stmt) {
	for _, d := range decls {
		if d.Kind == syntax.Assert {
			continue
		}
		if m[d.Name] != nil {
			d.Pos.Fail("`%s` is declared twice", d.Name)
		}
		m[d.Name] = d
	}
}

func joined(libs []*Lib) module {
	all := module{}
	for _, lib := range libs {
		var clash *syntax.Stmt
		for name, d := range lib.module {
			if all[name] != nil && all[name] != d && (clash == nil || name < clash.Name) {
				clash = d
			}
		}
		if clash != nil {
			clash.Pos.Fail("two libraries define `%s`", clash.Name)
		}
		maps.Copy(all, lib.module)
	}
	return all
}

// check lowers a declaration for the sake of its errors.
func (l *lowerer) check(d *syntax.Stmt) {
	defer catchNeedsNeighbours()
	l.isChecking = true
	switch d.Kind {
	case syntax.Func:
		l.callWithParams(d)
	case syntax.Var:
		l.privateStart(d)
	case syntax.Override:
		l.override(d, d.Pos)
	case syntax.Assert:
		l.statement(d)
	default:
		l.declared(d)
	}
}

func (l *lowerer) callWithParams(d *syntax.Stmt) *value {
	l.declarePrivates(d.Body)
	var open openArguments
	args := make([]*value, len(d.Params))
	for k, p := range d.Params {
		args[k] = open.next(l, l.paramType(p.Type))
	}
	return l.invoke(l.module, d, nil, args, d.Pos)
}

// openArguments counts the parameters and tables that stand for the arguments of a function.
type openArguments struct{ params, tables int }

func (a *openArguments) next(l *lowerer, t *typ) *value {
	switch t.kind {
	case pointerKind:
		return l.target.newVariable(a.next(l, t.elem))
	case storageKind:
		return storagePointer(a.next(l, t.elem))
	case tableKind:
		length, first := a.next(l, u32).ref, a.tables
		a.tables += len(l.zero(t.elem).leaves())
		element := func(index ir.Ref) *value {
			return fromParts(t.elem, func(part int, held ir.Type) ir.Ref { return l.b.Gather(held, first+part, index) })
		}
		return &value{t: t, table: &table{element: element, length: func() ir.Ref { return length }}}
	}
	return fromParts(t, func(_ int, held ir.Type) ir.Ref {
		a.params++
		return l.b.Param(held, a.params-1)
	})
}

//go:embed prelude/*.wgsl
var preludeFiles embed.FS

// prelude holds the builtins. A function name_T is the builtin name for scalars of
// type T, or of a family T, and for vectors of them one component at a time. A
// function name_any takes its arguments as they come. Users cannot call the others.
var prelude = sync.OnceValue(func() module {
	m := module{}
	files, _ := preludeFiles.ReadDir("prelude")
	for _, file := range files {
		source, _ := preludeFiles.ReadFile("prelude/" + file.Name())
		m.add(syntax.Module(string(source)))
	}
	return m
})
