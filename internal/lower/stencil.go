package lower

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A stencil is made of maps. In general it gathers each neighbour. But with constant offsets, a neighbour in the
// interior is the matrix itself, read as one line and shifted: see [shifting]. Only the first and the last rows
// then gather, from the few rows that they reach.

// smallStencil is the most elements for which one pass that gathers costs less than several.
const smallStencil = 1 << 12

// stencil is one that is being lowered.
type stencil struct {
	*operation
	x    array
	cols int
	// args holds an operand for each parameter of the expression, over all of x.
	args []*fuse.Node
}

// stencilKey names a function that is made from the expression of a stencil.
type stencilKey struct {
	fnKey
	border graph.Border
	// cols is 0 for the function that gathers.
	cols int
}

func (o *operation) stencil(c chunk) array {
	x := c.in[0]
	o.l.check(graph.HasNeighbours, x.rows, x.cols)
	if x.len().Exceeds(min(math.MaxUint32, math.MaxInt-1)) { // the check fails
		c = c.slice(o.g, slot.Zero, slot.Zero)
	}
	s := stencil{operation: o, x: c.in[0], cols: x.cols.Fix()}
	for _, a := range o.Expr.Params {
		s.args = append(s.args, o.argument(c, a, x.cols))
	}
	if !slices.Contains(o.needs, true) {
		return array{make([]*fuse.Node, len(o.needs)), s.x.rows, x.cols}
	}
	return array{o.resultParts(s.values()), s.x.rows, x.cols}
}

func (s *stencil) border() graph.Border { return graph.Border(s.Items) }

func (s *stencil) key(cols int) stencilKey {
	return stencilKey{fnKey{Function: s.Expr.Function, t: s.Type, gives: string(s.gives), needs: s.needs.key()},
		s.border(), cols}
}

// body returns the parts of the result that are needed. Its last parameter says whether they are wanted.
func (s *stencil) body() *ir.Func {
	var b ir.Builder
	return b.Func(s.results(&b, b.Param(ir.Bool, len(s.Expr.Params)))...)
}

// values returns the parts that are needed, for all elements.
func (s *stencil) values() *fuse.Node {
	length := s.x.len()
	var shifts *shifting
	if length.Exceeds(smallStencil) {
		shifts = derive(s.l, s.key(s.cols), s.newShifting)
	}
	if shifts == nil || !length.Exceeds(2*(shifts.before+shifts.after)) {
		return s.gathered(s.x, slot.Zero, slot.Zero, length)
	}
	unit := s.alignment()
	start := slot.Const(shifts.before).CeilOver(unit).Times(unit)
	end := length
	if shifts.after > 0 {
		end = length.Minus(slot.Const(shifts.after)).Over(unit).Times(unit)
	}

	cols, reach := slot.Const(s.cols), slot.Const(shifts.rowsReached)
	head := s.x.head(s.g, start.CeilOver(cols).Plus(reach).Min(s.x.rows))
	tail := s.x.tail(s.g, end.Over(cols).Minus(reach).Max(slot.Zero))
	if s.border() == graph.Wrap { // each end reaches the other
		head = concat(s.g, head, tail)
		tail = head
	}
	rest := length.Minus(end)
	return s.g.Concat(
		s.gathered(head, slot.Zero, slot.Zero, start),
		s.shifted(shifts, start, end.Minus(start)),
		s.gathered(tail, tail.len().Minus(rest), end, rest),
	)
}

// alignment returns what the ends of the interior are multiples of: whole vectors of bytes, and
// whole rows if there are enough, since later steps may need those.
func (s *stencil) alignment() slot.Int {
	const vectorBytes, fewestUnits = 16, 8
	unit := s.cols
	for unit%vectorBytes != 0 {
		unit *= 2
	}
	if s.x.len().Exceeds(fewestUnits * unit) {
		return slot.Const(unit)
	}
	return slot.Const(vectorBytes)
}

// operandsFrom returns what both kinds of function take first, for n results from start on: the arguments
// of the expression, and then those of pointOf, with indices that begin at first.
func (s *stencil) operandsFrom(start, n, first slot.Int) (operands []*fuse.Node) {
	for _, arg := range s.args {
		if !arg.Len.Is(slot.One) {
			arg = s.g.Slice(arg, start, n)
		}
		operands = append(operands, arg)
	}
	reciprocal := math.MaxUint32 / uint32(max(s.cols, 1))
	return append(operands, s.g.Iota(first, n), constant(s.g, s.cols), constant(s.g, int(reciprocal)))
}

// pointParams is how many parameters pointOf has.
const pointParams = 3

// point returns the row and the column of the element, and the number of columns.
func (s *stencil) point(b *ir.Builder) (row, col, cols ir.Ref) {
	params := b.Params(len(s.Expr.Params), slices.Repeat(oneWord, pointParams))
	point := counts.inline(b, "pointOf", params...)
	return point[0], point[1], params[1]
}

// tablesOver returns those of the expression, if it finds its neighbours in some rows, or in none for the zero array.
func (s *stencil) tablesOver(rows array) (tables []*fuse.Node) {
	for _, a := range s.Expr.Tables {
		switch {
		case a.From != graph.FromElement:
			tables = append(tables, s.fixedArg(a))
		case a.Part < 0 || rows.parts == nil:
			tables = append(tables, constant(s.g, 0))
		default:
			tables = append(tables, s.part(rows, a))
		}
	}
	return tables
}

// apply inlines a body, with neighbour giving a part of each call of at. That is in a table of the expression.
func (s *stencil) apply(
	b *ir.Builder, body *ir.Func, isWanted ir.Ref, neighbour func(t ir.Type, table int, di, dj ir.Ref) ir.Ref,
) []ir.Ref {
	gather := func(t ir.Type, table int, index ir.Ref) ir.Ref {
		if a := s.Expr.Tables[table]; a.From != graph.FromElement || a.Part < 0 {
			return b.Gather(t, table, index)
		}
		di, dj := wgsl.Offsets(b, index)
		return neighbour(t, table, di, dj)
	}
	params := append(b.Params(0, paramTypes(s.Expr.Function)), isWanted)
	return b.Copy(body, body.Results, ir.Env{Params: params, Gather: gather})
}

// gathered returns n results from start on. Their neighbours lie in some rows, where they begin at first.
func (s *stencil) gathered(rows array, first, start, n slot.Int) *fuse.Node {
	fn := derive(s.l, s.key(0), s.newGathering)
	return s.g.Map(fn, n, slices.Concat(
		s.operandsFrom(start, n, first), []*fuse.Node{word(s.g, rows.rows)}, s.tablesOver(rows))...)
}

// borderFunctions names those of the library.
var borderFunctions = [...]string{
	graph.Clamp: "clampBorder", graph.Wrap: "wrapBorder", graph.Reflect: "reflectBorder", graph.Zero: "zeroBorder",
}

func (s *stencil) newGathering() *fuse.Fn {
	var b ir.Builder
	row, col, cols := s.point(&b)
	rows := b.Param(ir.Word, len(s.Expr.Params)+pointParams)
	moved := func(start, steps, n ir.Ref) (place, isInside ir.Ref) {
		if steps == b.Word(0) {
			return start, b.Bool(true)
		}
		place = counts.inline(&b, borderFunctions[s.border()], start, steps, n)[0]
		if s.border() != graph.Zero {
			return place, b.Bool(true)
		}
		return b.Op(ir.UMin, place, b.Op(ir.Sub, n, b.Word(1))), b.Op(ir.ULt, place, n)
	}
	results := s.apply(&b, s.body(), b.Bool(true), func(t ir.Type, table int, di, dj ir.Ref) ir.Ref {
		i, hasRow := moved(row, di, rows)
		j, hasCol := moved(col, dj, cols)
		value := b.Gather(t, table, b.Op(ir.Add, b.Op(ir.Mul, i, cols), j))
		return b.Select(b.Op(ir.Both, hasRow, hasCol), value, b.Const(t, 0))
	})
	fn := fuse.NewFn(b.Func(results...), len(s.Expr.Tables))
	if slices.ContainsFunc(s.Expr.Tables, func(a graph.Arg) bool { return a.From != graph.FromElement }) {
		return fn
	}
	return fn.Unchecked()
}
