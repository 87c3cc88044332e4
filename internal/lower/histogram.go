package lower

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// bins returns the bin of each element, or a key that no sink counts: see [graph.Bins].
func (o *operation) bins(c columns) *fuse.Node {
	g, field, edges := o.g, o.input().Fields[0], o.side(0)
	values := c.with(c.in[0].field(g, field)).values(g)
	search := binSearch{t: arithmetic(field.Scalar), edge: o.l.stage.steps[o.sides()[0]].Type.Scalar()}
	in := []*fuse.Node{values, word(g, edges.rows)}
	if len(o.Numbers) > 0 {
		in = []*fuse.Node{values, o.numbers(search.guessTypes(), 0), constant(g, o.Items)}
	} else {
		search.steps = bits.Len(uint(o.Items + 1))
	}
	keys := g.Map(binningFn(search), values.Len, append(in, edges.parts...)...)
	if c.mask != nil {
		return counts.apply(g, "keyIf", keys, c.mask)
	}
	return keys
}

// binSearch names a way to find bins: by a guess or, if it has steps, by bisection.
type binSearch struct {
	t, edge graph.Scalar
	steps   int
}

func (s binSearch) guessTypes() []ir.Type {
	if s.t.Bytes() == 4 {
		return []ir.Type{ir.Float, ir.Float, ir.Float}
	}
	return slices.Concat([]ir.Type{ir.Float, ir.Float}, s.t.WGSL().Parts(), []ir.Type{ir.Float})
}

func (s binSearch) edgeAt(b *ir.Builder, index ir.Ref) (parts []ir.Ref) {
	for table, t := range s.edge.WGSL().Parts() {
		parts = append(parts, b.Gather(t, table, index))
	}
	return parts
}

var binningFn = memo(func(s binSearch) *fuse.Fn {
	var b ir.Builder
	find, x := s.guess, b.Params(0, s.t.WGSL().Parts())
	if s.steps > 0 {
		find = s.bisect
	}
	return fuse.NewFn(b.Func(find(&b, x)), len(s.edge.WGSL().Parts())).Unchecked()
})

func (s binSearch) guess(b *ir.Builder, x []ir.Ref) ir.Ref {
	lib, params := libraryOf(s.t), slices.Concat(x, b.Params(len(x), s.guessTypes()))
	guess := lib.inline(b, "guessBin", params...)
	bin, edge, isSure := guess[0], guess[1], guess[2]
	// An edge past the table gives no bin, whatever it is compared with.
	least := s.edgeAt(b, b.Op(ir.UMin, edge, b.Param(ir.Word, len(params))))
	exact := lib.inline(b, "binAtEdge", slices.Concat(x, []ir.Ref{edge}, least)...)
	return b.If(isSure, []ir.Ref{bin}, exact)[0]
}

func (s binSearch) bisect(b *ir.Builder, x []ir.Ref) ir.Ref {
	count, passed := b.Param(ir.Word, len(x)), b.Word(0)
	for step := s.steps - 1; step >= 0; step-- {
		further := b.Op(ir.UMin, b.Op(ir.Add, passed, b.Word(1<<step)), count)
		edge := s.edgeAt(b, b.Op(ir.Sub, further, b.Word(1)))
		passed = b.Select(libraryOf(s.t).inline(b, "isBelow", slices.Concat(x, edge)...)[0], passed, further)
	}
	return b.Op(ir.Sub, passed, b.Word(1))
}
