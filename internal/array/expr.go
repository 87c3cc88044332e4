package array

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/cache"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Expr is a user's expression, without the names that its result does not depend on.
type Expr struct {
	Params []wgsl.Param
	Tables []int
	*program
}

// program is a function of an Expr's parameters and then of whether its result is wanted.
// Expressions that differ only in text or in unused names share one, and so their nodes are equal.
type program struct {
	f      *ir.Func
	types  []ir.Type // of the parameters, but for the last
	tables int
	// mayFail says that evaluating it where it is not wanted could raise a fault or take long.
	mayFail bool

	variants sync.Map
}

// The caches weigh programs by their nodes, and hold some tens of megabytes.
var (
	expressions = cache.New[*Expr](1 << 18)
	programs    = cache.New[*program](1 << 18)
)

// Compile is [wgsl.Compile], remembered.
func Compile(text string, env wgsl.Env) (*Expr, error) {
	key := append(make([]byte, 0, 256), byte(env.Result))
	key = binary.AppendUvarint(key, uint64(len(env.Libs)))
	for _, lib := range env.Libs {
		key = binary.AppendUvarint(key, lib.ID())
	}
	for _, n := range env.Names {
		key = append(append(key, n.Name...), ' ', byte(n.Type), byte(n.Kind))
	}
	key = append(append(key, 0), text...)
	if e, ok := expressions.GetBytes(key); ok {
		return e, nil
	}
	compiled, err := wgsl.Compile(text, wgsl.Env{Names: slices.Clone(env.Names), Libs: slices.Clone(env.Libs), Result: env.Result})
	if err != nil {
		return nil, err
	}
	e := trim(compiled, nil)
	expressions.Put(string(key), e, e.weight()+len(key)/16)
	return e, nil
}

func (p *program) weight() int { return 192 + 4*len(p.f.Nodes) }

// trim numbers the live parameters and tables. The tables in asValues become parameters.
func trim(compiled *wgsl.Expr, asValues map[int]wgsl.Type) *Expr {
	e, f := &Expr{}, compiled.Func
	var b ir.Builder
	var types []ir.Type
	param := func(p wgsl.Param) ir.Ref {
		if !slices.Contains(e.Params, p) {
			e.Params, types = append(e.Params, p), append(types, p.Type.IR())
		}
		return b.Param(p.Type.IR(), slices.Index(e.Params, p))
	}
	params := make([]ir.Ref, len(compiled.Params))
	for _, n := range f.Nodes {
		switch {
		case n.Op == ir.Param && compiled.Params[n.Imm].Name != wgsl.Wanted:
			params[n.Imm] = param(compiled.Params[n.Imm])
		case n.Op == ir.Gather:
			name := compiled.Tables[n.Imm]
			if t, ok := asValues[name]; ok {
				param(wgsl.Param{Name: name, Type: t})
			} else {
				ir.Position(&e.Tables, name)
			}
		}
	}
	params[slices.IndexFunc(compiled.Params, func(p wgsl.Param) bool { return p.Name == wgsl.Wanted })] = b.Param(ir.Bool, len(types))
	f = b.Func(b.Copy(f, f.Results, ir.Env{Params: params, Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
		name := compiled.Tables[table]
		if valueType, ok := asValues[name]; ok {
			return param(wgsl.Param{Name: name, Type: valueType})
		}
		return b.Gather(t, slices.Index(e.Tables, name), index)
	}})...)

	dump := f.String()
	var known bool
	if e.program, known = programs.Get(dump); !known {
		e.program = &program{f: f, types: types, tables: len(e.Tables), mayFail: f.Has(ir.Gather) || f.Has(ir.Guard) || f.Has(ir.Loop)}
		programs.Put(dump, e.program, e.weight())
	}
	return e
}

// ReadsOnlyAt reports whether every index into a table is the value of the name index.
func (e *Expr) ReadsOnlyAt(table, index int) bool {
	for _, n := range e.f.Nodes {
		if n.Op != ir.Gather || e.Tables[n.Imm] != table {
			continue
		}
		if at := e.f.Nodes[n.Args[0]]; at.Op != ir.Param || e.Params[at.Imm].Name != index {
			return false
		}
	}
	return true
}

// WithValues returns e with every read of some tables replaced by a parameter of the given type.
func (e *Expr) WithValues(tables map[int]wgsl.Type) *Expr {
	params := append(slices.Clone(e.Params), wgsl.Param{Name: wgsl.Wanted, Type: wgsl.Bool})
	return trim(&wgsl.Expr{Func: e.f, Params: params, Tables: e.Tables}, tables)
}

// variant remembers something that is derived from p.
func variant[V any](p *program, key any, derive func() V) V {
	value, ok := p.variants.Load(key)
	if !ok {
		value, _ = p.variants.LoadOrStore(key, derive())
	}
	return value.(V)
}

// usage says how a program's result is used.
type usage uint8

const (
	everywhere usage = iota
	whereKept        // one more operand is a mask, outside which the result is 0 and nothing can fail
)

func (p *program) fn(u usage) *fuse.Fn {
	return variant(p, u, func() *fuse.Fn {
		var b ir.Builder
		wanted := b.Bool(true)
		if u == whereKept {
			wanted = b.Param(ir.Bool, len(p.types))
		}
		result := b.Call(p.f, append(b.Params(0, p.types), wanted)...)[0]
		zero := b.Const(b.Node(result).Type, 0)
		if p.f.Has(ir.Loop) {
			return fuse.NewFn(b.Func(b.If(wanted, []ir.Ref{result}, []ir.Ref{zero})...), p.tables)
		}
		return fuse.NewFn(b.Func(b.Select(wanted, result, zero)), p.tables)
	})
}
