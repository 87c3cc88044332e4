package array

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Pairs sums the expression over the columns, for each row of the input and each row of the first side input.
func (c *Call) Pairs(t wgsl.Type, in Chunk) Array {
	g, a, b := in.Graph, in.In[0], in.Side[0]
	out := Array{Rows: a.Rows, Cols: b.Rows}
	cells, depth := a.Rows*b.Rows, a.Cols
	if depth == 0 || cells == 0 {
		out.Value = g.Repeat(g.Scalar(Types(t)), cells)
		return out
	}

	nodes, walks := make([]*fuse.Node, len(c.Args)), make([]fuse.Walk, len(c.Params))
	for k, arg := range c.Args {
		var walk fuse.Walk
		switch {
		case arg.From == InStep && arg.K == 0:
			nodes[k], walk = a.Value, fuse.Walk{Row: depth, Depth: 1}
		case arg.From == InStep:
			nodes[k], walk = in.In[arg.K].Value, fuse.Walk{Row: 1}
		case arg.From == Other:
			nodes[k], walk = b.Value, fuse.Walk{Col: depth, Depth: 1}
		case arg.From == Row:
			nodes[k], walk = counting(g, in.First, a.Rows), fuse.Walk{Row: 1}
		case arg.From == Col:
			nodes[k], walk = g.Iota(b.Rows), fuse.Walk{Col: 1}
		case arg.From == Depth:
			nodes[k], walk = g.Iota(depth), fuse.Walk{Depth: 1}
		default:
			nodes[k] = c.constant(in, k)
		}
		if k < len(walks) {
			walks[k] = walk
		}
	}

	sums := g.Pairs(c.term(t), a.Rows, b.Rows, depth, depthLeaf(cells, depth), walks, nodes...)
	total := "sum"
	if t != wgsl.F32 {
		sums, total = apply(g, t, "wideOfHalves", sums), "wides"
	}
	if parts := sums.Len / cells; parts > 1 {
		sums = g.Fold(reducerOf(reduction{t: t, name: total}), cells, parts, 1, g.Transpose(sums, parts, cells))
	}
	if t != wgsl.F32 {
		sums = checked(g, t, "wideAs", ir.FaultOverflow, sums)
	}
	out.Value = sums
	return out
}

// depthLeaf cuts long sums short where there are too few of them to keep a device busy.
func depthLeaf(cells, depth int) int {
	const fewCells, shortLeaf = 1 << 16, 1024
	if cells < fewCells && depth > 2*shortLeaf {
		return shortLeaf
	}
	return fuse.MaxDepthLeaf
}

type termOf wgsl.Type

func (p *program) term(t wgsl.Type) *fuse.Fn {
	if t == wgsl.F32 {
		return p.fn(everywhere)
	}
	return variant(p, termOf(t), func() *fuse.Fn {
		var b ir.Builder
		term := b.Call(p.f, append(b.Params(0, p.types), b.Bool(true))...)
		return fuse.NewFn(b.Func(b.Call(routine{t: t, name: "halves"}.program(), term...)...), p.tables)
	})
}
