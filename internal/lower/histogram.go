package lower

import (
	"math/bits"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// bins returns the bin of each element, or a key that no sink counts: see [graph.Bins].
func (o *operation) bins(t graph.Scalar, c columns) *fuse.Node {
	g := o.g
	values, edges := c.values(g), o.side(0).values()
	var keys *fuse.Node
	if len(o.Numbers) > 0 {
		low, scale, doubt := o.scalar(graph.F32, 0), o.scalar(graph.F32, 1), o.scalar(graph.F32, 2)
		keys = g.Map(guessingFn(t), values.Len, values, low, scale, doubt, constant(g, o.Items), edges)
	} else {
		search := bisection{t: t, steps: bits.Len(uint(o.Items + 1))}
		keys = g.Map(bisectingFn(search), values.Len, values, word(g, edges.Len), edges)
	}
	if c.mask != nil {
		keys = apply(g, graph.U32, "keyIf", keys, c.mask)
	}
	return keys
}

var guessingFn = memo(func(t graph.Scalar) *fuse.Fn {
	var b ir.Builder
	params := b.Params(0, []ir.Type{t.WGSL().IR(), ir.Float, ir.Float, ir.Float})
	guess := inline(&b, t, "guessBin", params...)
	bin, edge, isSure := guess[0], guess[1], guess[2]
	// An edge past the table gives no bin, whatever it is compared with.
	least := b.Gather(ir.Word, 0, b.Op(ir.UMin, edge, b.Param(ir.Word, len(params))))
	exact := inline(&b, t, "binAtEdge", params[0], edge, least)
	return fuse.NewFn(b.Func(b.If(isSure, []ir.Ref{bin}, exact)...), 1).Unchecked()
})

type bisection struct {
	t     graph.Scalar
	steps int
}

var bisectingFn = memo(func(s bisection) *fuse.Fn {
	var b ir.Builder
	key := inline(&b, s.t, "ascending", b.Param(s.t.WGSL().IR(), 0))[0]
	count, passed := b.Param(ir.Word, 1), b.Word(0)
	for step := s.steps - 1; step >= 0; step-- {
		further := b.Op(ir.UMin, b.Op(ir.Add, passed, b.Word(1<<step)), count)
		edge := b.Gather(ir.Word, 0, b.Op(ir.Sub, further, b.Word(1)))
		passed = b.Select(b.Op(ir.ULt, key, edge), passed, further)
	}
	return fuse.NewFn(b.Func(b.Op(ir.Sub, passed, b.Word(1))), 1).Unchecked()
})
