package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Past these sizes a stencil keeps its loops and gathers, since it would take long to compile.
const (
	mostUnrolledNodes = 1 << 15
	mostShifts        = 512
	mostEdgeChoices   = 1024
	// fewEdgeChoices cost less than a branch around them.
	fewEdgeChoices = 8
	// shiftsPerGather take about as long as gathering one neighbour. A far one needs many, for the edges.
	shiftsPerGather = 8
)

// shifting computes the interior of a stencil from shifts of its matrix. Near the ends of a row a shift reaches
// into the next row, so there it chooses the one that the border says, which it mostly has at hand.
type shifting struct {
	// fn takes an operand for each of shifts, after those of [stencil.operandsFrom].
	fn     *fuse.Fn
	shifts []shift
	// before and after are the furthest shifts each way, and rowsReached is the largest offset in rows.
	before, after, rowsReached int
}

// shift is a part of the element that lies some way further along the line. The part is that of a table.
type shift struct{ table, by int }

// shifter builds a shifting.
type shifter struct {
	*stencil
	shifting
	b ir.Builder
	// fromLeft and fromRight count the columns between the element and each edge.
	fromLeft, fromRight ir.Ref
	// left and right are the largest offsets in columns.
	left, right int
	// choices holds those made at the edges.
	choices map[ir.Ref]bool
	// neighbours holds those that the expression reads.
	neighbours map[shift]bool
	isUnfit    bool
}

// newShifting returns nil unless the offsets are constants of a moderate size.
func (s *stencil) newShifting() *shifting {
	h := &shifter{stencil: s, choices: map[ir.Ref]bool{}, neighbours: map[shift]bool{}}
	b, body := &h.b, ir.Unrolled(s.body(), mostUnrolledNodes)
	_, col, cols := s.point(b)
	h.fromLeft, h.fromRight = col, b.Op(ir.Sub, b.Op(ir.Sub, cols, b.Word(1)), col)
	results := s.apply(b, body, b.Bool(true), h.anywhere)
	if len(h.choices) > fewEdgeChoices && !h.isUnfit {
		isNearEdge := b.Op(ir.Either, h.isBelow(h.fromLeft, h.left), h.isBelow(h.fromRight, h.right))
		nearEdge := s.apply(b, body, isNearEdge, h.anywhere)
		results = b.If(isNearEdge, nearEdge, s.apply(b, body, b.Op(ir.Not, isNearEdge), h.farFromEdges))
	}
	if h.isUnfit || len(h.shifts) > shiftsPerGather*len(h.neighbours) {
		return nil
	}
	h.fn = fuse.NewFn(b.Func(results...), len(s.Expr.Tables))
	return &h.shifting
}

func (h *shifter) isBelow(x ir.Ref, n int) ir.Ref { return h.b.Op(ir.ULt, x, h.b.Word(uint32(n))) }

// offset returns the value of a constant whose size is below a limit.
func (h *shifter) offset(r ir.Ref, limit int) int {
	bits, isConstant := h.b.Constant(r)
	if offset := int(int32(bits)); isConstant && -limit < offset && offset < limit {
		return offset
	}
	h.isUnfit = true
	return 0
}

// offsets returns how far the row of a neighbour lies along the line, and its offset in columns.
func (h *shifter) offsets(di, dj ir.Ref) (down, across int) {
	const furthest = 1 << 28
	rows := h.offset(di, furthest/h.cols+1)
	h.rowsReached = max(h.rowsReached, rows, -rows)
	return rows * h.cols, h.offset(dj, min(h.cols, furthest))
}

func (h *shifter) operand(t ir.Type, table, by int) ir.Ref {
	h.before, h.after = max(h.before, -by), max(h.after, by)
	if h.isUnfit = h.isUnfit || len(h.shifts) > mostShifts; h.isUnfit {
		return h.b.Const(t, 0)
	}
	return h.b.Param(t, len(h.Expr.Params)+pointParams+ir.Position(&h.shifts, shift{table, by}))
}

func (h *shifter) farFromEdges(t ir.Type, table int, di, dj ir.Ref) ir.Ref {
	down, across := h.offsets(di, dj)
	return h.operand(t, table, down+across)
}

func (h *shifter) anywhere(t ir.Type, table int, di, dj ir.Ref) ir.Ref {
	down, across := h.offsets(di, dj)
	h.left, h.right = max(h.left, -across), max(h.right, across)
	h.neighbours[shift{table, down + across}] = true
	value := h.operand(t, table, down+across)
	fromEdge, reach, outward := h.fromRight, across, 1
	if across < 0 {
		fromEdge, reach, outward = h.fromLeft, -across, -1
	}
	within := func(columns int, instead ir.Ref) {
		value = h.b.Select(h.isBelow(fromEdge, columns), instead, value)
		h.choices[value] = true
		h.isUnfit = h.isUnfit || len(h.choices) > mostEdgeChoices
	}
	for gap := reach - 1; gap >= 0 && !h.isUnfit; gap-- { // to the edge
		switch h.border() {
		case graph.Zero:
			within(reach, h.b.Const(t, 0))
			return value
		case graph.Wrap:
			within(reach, h.operand(t, table, down+across-outward*h.cols))
			return value
		case graph.Clamp:
			within(gap+1, h.operand(t, table, down+outward*gap))
		case graph.Reflect:
			within(gap+1, h.operand(t, table, down+outward*(2*gap+1-reach)))
		}
	}
	return value
}

// shifted returns n results of the interior, from start on.
func (s *stencil) shifted(h *shifting, start, n slot.Int) *fuse.Node {
	operands := s.operandsFrom(start, n, start)
	for _, shift := range h.shifts {
		column := s.part(s.x, s.Expr.Tables[shift.table])
		operands = append(operands, s.g.Slice(column, start.Plus(slot.Const(shift.by)), n))
	}
	return s.g.Map(h.fn, n, slices.Concat(operands, s.tablesOver(array{}))...)
}
