package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func paramTypes(f *graph.Function) (types []ir.Type) {
	for _, p := range f.Params {
		types = append(types, p.IR())
	}
	return types
}

// results inlines the expression on parameters, and returns those parts of the element that are needed.
func (s *step) results(b *ir.Builder, isWanted ir.Ref) (needed []ir.Ref) {
	values := b.Call(s.Expr.Body, append(b.Params(0, paramTypes(s.Expr.Function)), isWanted)...)
	for k, f := range s.Type.Fields {
		from := f.Scalar
		if s.gives != nil {
			from = s.gives[k]
		}
		count := len(from.Type().Parts)
		for part, value := range (conversion{from, f.Scalar}).inline(b, values[:count]) {
			if s.needs[f.First+part] {
				needed = append(needed, value)
			}
		}
		values = values[count:]
	}
	return needed
}

// fnKey names the function of a Map.
type fnKey struct {
	*graph.Function
	t            *graph.Type
	gives, needs string
	// isMasked says that one more operand is a mask, outside which the result is 0 and nothing can fail.
	isMasked bool
}

// mapping is how a Map gives the parts that are needed.
type mapping struct {
	// params holds, for each, the parameter that is handed on as it is, or computed for the next result of fn.
	params []int
	fn     *fuse.Fn
}

const computed = -1

func (o *operation) mapping(isMasked bool) mapping {
	key := fnKey{Function: o.Expr.Function, t: o.Type, gives: string(o.gives), needs: o.needs.key(), isMasked: isMasked}
	return derive(o.l, key, func() (m mapping) {
		var b ir.Builder
		wanted := b.Bool(true)
		if isMasked {
			wanted = b.Param(ir.Bool, len(key.Params))
		}
		var results []ir.Ref
		for _, r := range o.results(&b, wanted) {
			if n := b.Node(r); n.Op == ir.Param && !isMasked {
				m.params = append(m.params, int(n.Imm))
			} else {
				m.params, results = append(m.params, computed), append(results, r)
			}
		}
		m.fn = fuse.NewFn(b.Func(zeroUnless(&b, wanted, results, key.Body.Has(ir.Loop))...), len(key.Tables))
		return m
	})
}

// zeroUnless returns the results where they are wanted. A branch can skip their loops elsewhere.
func zeroUnless(b *ir.Builder, wanted ir.Ref, results []ir.Ref, haveLoops bool) []ir.Ref {
	zeros := make([]ir.Ref, len(results))
	for k, r := range results {
		zeros[k] = b.Const(b.Node(r).Type, 0)
	}
	if haveLoops {
		return b.If(wanted, results, zeros)
	}
	for k, r := range results {
		results[k] = b.Select(wanted, r, zeros[k])
	}
	return results
}

// part returns the column of an input that an argument reads.
func (o *operation) part(in array, a graph.Arg) *fuse.Node { return o.column(in, a.Part, a.IR()) }

// column returns one part of an input. It is a zero if no needed result depends on it.
func (o *operation) column(in array, part int, t ir.Type) *fuse.Node {
	if column := in.parts[part]; column != nil {
		return column
	}
	return o.g.Repeat(o.g.Scalar([]ir.Type{t}), in.len())
}

// length returns the number of elements in an array, as an expression reads it.
func (o *operation) length(elements slot.Int) *fuse.Node {
	o.l.check(graph.Indexable, slot.One, elements)
	return word(o.g, elements)
}

// fixedArg returns an argument that is the same at every point.
func (o *operation) fixedArg(a graph.Arg) *fuse.Node {
	switch {
	case a.From == graph.FromNumber:
		return o.numbers([]ir.Type{a.IR()}, a.Position)
	case a.From == graph.FromWide:
		in := o.side(a.Position)
		long := o.g.Zip(o.column(in, 0, ir.Word), o.column(in, 1, ir.Word))
		narrowed := libraryOf(graph.ScalarOf(a.Type)).checked(o.g, "ofSigned", ir.FaultOverflow, long)
		return o.g.Project(narrowed, a.Part, 1)
	case a.Part == wgsl.Length:
		return o.length(o.side(a.Position).len())
	}
	return o.part(o.side(a.Position), a)
}

// tables returns those of the expression. The element is given.
func (o *operation) tables(element array) (tables []*fuse.Node) {
	for _, a := range o.Expr.Tables {
		if a.From == graph.FromElement {
			tables = append(tables, o.part(element, a))
		} else {
			tables = append(tables, o.fixedArg(a))
		}
	}
	return tables
}

// rowNumbers returns the index of each row.
func (o *operation) rowNumbers(c chunk) *fuse.Node {
	o.l.check(graph.Indexable, c.first, c.rows())
	return o.g.Iota(c.first, c.rows())
}

// evaluate is Map and Cross.
func (o *operation) evaluate(c chunk) array {
	x := c.in[0]
	result := array{parts: make([]*fuse.Node, len(o.needs)), rows: x.rows, cols: x.cols}
	switch {
	case o.Op == graph.Cross:
		result.cols = o.other().rows
		if o.l.check(graph.Fits, x.rows, result.cols); result.len().Exceeds(graph.MaxLen) { // the check fails
			result.cols = slot.Zero
		}
	case o.Is(graph.InRows):
		result.cols = slot.One
	}
	var args []*fuse.Node
	for _, a := range o.Expr.Params {
		args = append(args, o.argument(c, a, result.cols))
	}
	if !slices.Contains(o.needs, true) {
		return result
	}
	if c.mask != nil {
		args = append(args, c.mask)
	}

	var byRow fuse.RowTables
	for _, a := range o.Expr.Tables {
		if a.From == graph.FromElement {
			byRow = fuse.RowTables{Count: byRow.Count + 1, Cols: x.cols.Fix()}
		}
	}
	m, tables := o.mapping(c.mask != nil), o.tables(x)
	var made []*fuse.Node
	if slices.Contains(m.params, computed) {
		made = o.g.Split(o.g.MapRows(m.fn, result.len(), byRow, slices.Concat(args, tables)...))
	}
	params := m.params
	for k, isNeeded := range o.needs {
		switch {
		case !isNeeded:
			continue
		case params[0] == computed:
			result.parts[k], made = made[0], made[1:]
		case args[params[0]].Len.Is(result.len()):
			result.parts[k] = args[params[0]]
		default: // one element that stands for all
			result.parts[k] = o.g.Repeat(args[params[0]], result.len())
		}
		params = params[1:]
	}
	return result
}

// argument returns an operand of the expression, for a result of some width.
func (o *operation) argument(c chunk, a graph.Arg, cols slot.Int) *fuse.Node {
	g, x := o.g, c.in[0]
	switch {
	case a.From == graph.FromElement && a.Part == wgsl.Length:
		return o.length(x.cols)
	case a.From == graph.FromElement && o.Op == graph.Cross:
		return perRow(g, o.part(x, a), cols)
	case a.From == graph.FromElement:
		return o.part(x, a)
	case a.From == graph.FromInStep && a.IsPerRow:
		return perRow(g, o.part(c.in[a.Position], a), cols)
	case a.From == graph.FromInStep:
		in := c.in[a.Position]
		if o.l.agree(graph.SameWidth, cols, in.cols); !cols.Is(in.cols) { // the check fails
			return g.Scalar([]ir.Type{a.IR()})
		}
		return o.part(in, a)
	case a.From == graph.FromOther:
		return g.View(o.part(o.other(), a), x.rows, cols, fuse.Strides{Col: slot.One})
	case a.From == graph.FromRow:
		return perRow(g, o.rowNumbers(c), cols)
	case a.From == graph.FromCol:
		return perColumn(g, indices(g, cols), x.rows)
	}
	return o.fixedArg(a)
}
