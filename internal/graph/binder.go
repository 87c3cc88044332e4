package graph

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// binder numbers the names that the result of an expression depends on, in the order of their use.
type binder struct {
	names  []Name
	expr   *Expr
	b      ir.Builder
	params []wgsl.Param
	tables []wgsl.Table
	// words counts those of the numbers so far.
	words int
}

func newExpr(text string, compiled *wgsl.Expr, names []Name, result wgsl.Type) *Expr {
	e := &Expr{Text: text, Function: &Function{Result: result}, MayOverflow: compiled.MayOverflow}
	r := &binder{names: names, expr: e}
	f := compiled.Func
	byRow := r.streamsByRow(compiled)
	params := make([]ir.Ref, len(compiled.Params))
	for _, n := range f.Nodes {
		switch {
		case n.Op == ir.Param && compiled.Params[n.Imm].Name != wgsl.Wanted:
			params[n.Imm] = r.param(compiled.Params[n.Imm])
		case n.Op == ir.Gather && byRow[n.Imm]:
			r.rowOf(compiled.Tables[n.Imm])
		case n.Op == ir.Gather && names[compiled.Tables[n.Imm].Name].From == FromElement:
			r.table(compiled.Tables[n.Imm])
		}
	}
	wanted := slices.IndexFunc(compiled.Params, func(p wgsl.Param) bool { return p.Name == wgsl.Wanted })
	params[wanted] = r.b.Param(ir.Bool, len(r.params))
	gather := func(t ir.Type, table int, index ir.Ref) ir.Ref {
		if byRow[table] {
			return r.rowOf(compiled.Tables[table])
		}
		return r.b.Gather(t, r.table(compiled.Tables[table]), index)
	}
	e.Body = r.b.Func(r.b.Copy(f, f.Results, ir.Env{Params: params, Gather: gather})...)
	e.Function = e.interned()
	return e
}

// streamsByRow reports for each table whether it is a stream that is read only at the row's index.
func (r *binder) streamsByRow(compiled *wgsl.Expr) []bool {
	byRow := make([]bool, len(compiled.Tables))
	for k, table := range compiled.Tables {
		byRow[k] = r.names[table.Name].Streams
	}
	nodes := compiled.Func.Nodes
	isRow := func(n ir.Node) bool {
		return n.Op == ir.Param && r.names[compiled.Params[n.Imm].Name].From == FromRow
	}
	for _, n := range nodes {
		if n.Op == ir.Gather && byRow[n.Imm] {
			byRow[n.Imm] = isRow(nodes[n.Args[0]])
		}
	}
	return byRow
}

func (r *binder) rowOf(table wgsl.Table) ir.Ref {
	return r.param(wgsl.Param{Name: table.Name, Type: r.names[table.Name].Type, Part: table.Part})
}

func (r *binder) param(p wgsl.Param) ir.Ref {
	e, position := r.expr, ir.Position(&r.params, p)
	if position == len(e.Params) {
		arg := Arg{From: r.names[p.Name].From, Type: p.Type, Part: p.Part}
		if arg.From == FromInStep && p.Part == wgsl.Length {
			arg.From = FromSide
		}
		switch arg.From {
		case FromInStep:
			arg.Position, arg.IsPerRow = 1+ir.Position(&e.InStep, p.Name), r.names[p.Name].Kind == wgsl.Array
		case FromSide, FromWide:
			arg.Position = ir.Position(&e.Sides, p.Name)
		case FromNumber:
			arg.Position, e.Numbers = r.words, append(e.Numbers, p)
			r.words += arg.IR().Words()
		}
		e.Params = append(e.Params, arg)
	}
	return r.b.Param(partType(p.Type, p.Part), position)
}

func (r *binder) table(table wgsl.Table) int {
	e, position := r.expr, ir.Position(&r.tables, table)
	if position == len(e.Tables) {
		name := r.names[table.Name]
		arg := Arg{From: FromElement, Type: name.Type, Part: table.Part}
		if name.From != FromElement {
			arg.From, arg.Position = FromSide, ir.Position(&e.Sides, table.Name)
		}
		e.Tables, e.TableNames = append(e.Tables, arg), append(e.TableNames, name.Name.Name)
	}
	return position
}
