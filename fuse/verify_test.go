package fuse_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

var (
	limits = fuse.Limits{Buffers: 4, Nodes: 100, Leaf: func(fuse.Shape) int { return 16 }}
	word   = []ir.Type{ir.Word}
	n      = slot.Const(100)
)

// lookUp returns the function that reads a table at its operand.
func lookUp() *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Gather(ir.Word, 0, b.Param(ir.Word, 0))), 1)
}

// second returns the function that gives the second of two operands.
func second() *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Param(ir.Word, 1)), 0)
}

// sortAndGather returns a plan of two passes: the first sorts a source, and the second uses that to read a table.
func sortAndGather(t *testing.T) *fuse.Plan {
	t.Helper()
	var g fuse.Graph
	sorted := g.Sort(fuse.Line(n), g.Source(word, n, 0))
	plan, err := fuse.NewPlan(t.Context(), &g, &limits, []*fuse.Node{g.Map(lookUp(), n, sorted, g.Source(word, n, 1))})
	if err != nil || len(plan.Passes) != 2 {
		t.Fatalf("got the plan %+v and the error %v", plan, err)
	}
	return plan
}

func rejects(t *testing.T, err error, says string) {
	t.Helper()
	if !errors.Is(err, fuse.ErrInvalid) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %q", err, says)
	}
}

func TestVerifyRejectsBrokenPlans(t *testing.T) {
	const incomplete = "reads a buffer that is not complete"
	addSink := func(pass *fuse.Pass, kind fuse.SinkKind) {
		pass.Kernel.Sinks = append(pass.Kernel.Sinks, fuse.Sink{Kind: kind, Words: 1})
	}
	for _, c := range []struct {
		says  string
		spoil func(p *fuse.Plan, sort, gather *fuse.Pass)
	}{
		{incomplete, func(_ *fuse.Plan, sort, gather *fuse.Pass) { *sort, *gather = *gather, *sort }},
		{incomplete, func(_ *fuse.Plan, sort, _ *fuse.Pass) { sort.Writes[0].Buffer = sort.Reads[0].Buffer }},
		{incomplete, func(_ *fuse.Plan, sort, gather *fuse.Pass) { gather.Writes[0].Buffer = sort.Writes[0].Buffer }},
		{"no pass writes result 1", func(p *fuse.Plan, _, _ *fuse.Pass) { p.Passes = p.Passes[:1] }},

		{"a load reaches outside", func(_ *fuse.Plan, sort, _ *fuse.Pass) { sort.Inputs[0].Offset = slot.One }},
		{"a load reaches outside", func(_ *fuse.Plan, sort, _ *fuse.Pass) { sort.Inputs[0].Offset = slot.Const(-1) }},
		{"a load reaches outside", func(_ *fuse.Plan, sort, _ *fuse.Pass) { sort.Inputs[0].Col = slot.Const(-1) }},
		{"a table reaches outside", func(_ *fuse.Plan, _, gather *fuse.Pass) {
			gather.Reads[0].Offset, gather.Reads[1].Offset = slot.One, slot.One
		}},
		{"a sink writes outside", func(_ *fuse.Plan, _, gather *fuse.Pass) { gather.Writes[0].Offset = slot.One }},
		{"a sink writes outside", func(_ *fuse.Plan, _, gather *fuse.Pass) { gather.Kernel.Sinks[0].Words = 2 }},

		{"a store shares a kernel with a sort", func(_ *fuse.Plan, sort, _ *fuse.Pass) { addSink(sort, fuse.Store) }},
		{"a sort is not alone", func(_ *fuse.Plan, sort, _ *fuse.Pass) { addSink(sort, fuse.Sort) }},
		{"a fold has or lacks an accumulator", func(_ *fuse.Plan, _, gather *fuse.Pass) { addSink(gather, fuse.Fold) }},
		{"a sort has a term", func(_ *fuse.Plan, sort, _ *fuse.Pass) { sort.Kernel.Term = sort.Kernel.Body }},
		{"5 buffers, and the limit is 4", func(_ *fuse.Plan, _, gather *fuse.Pass) { gather.Kernel.Buffers = 4 }},
		{"a guard or a parameter", func(_ *fuse.Plan, sort, _ *fuse.Pass) {
			var b ir.Builder
			sort.Kernel.Body = b.Func(b.Param(ir.Word, 0))
		}},
	} {
		plan := sortAndGather(t)
		c.spoil(plan, &plan.Passes[0], &plan.Passes[1])
		rejects(t, fuse.Verify(plan, &limits), c.says)
	}
}

// leastProduct returns a plan that finds the least product in each row. Its reducer says that it selects, or not.
func leastProduct(t *testing.T, prefers fuse.Preference) *fuse.Plan {
	t.Helper()
	binary := func(op ir.Op) *fuse.Fn {
		var b ir.Builder
		return fuse.NewFn(b.Func(b.Op(op, b.Param(ir.Float, 0), b.Param(ir.Float, 1))), 0)
	}
	var g fuse.Graph
	x, ten := g.Source([]ir.Type{ir.Float}, n, 0), slot.Const(10)
	square := fuse.Domain{Rows: ten, Cols: ten}
	walks := []fuse.Walk{{Row: ten, Depth: slot.One}, {Col: ten, Depth: slot.One}}
	products := fuse.Elements{Operands: []*fuse.Node{g.Pairs(binary(ir.FMul), square, ten, ten, walks, x, x)}}
	least := &fuse.Reducer{
		Identity: []uint64{0x7f800000}, Step: binary(ir.FMin), Merge: binary(ir.FMin), Commutes: true, Prefers: prefers,
	}
	plan, err := fuse.NewPlan(t.Context(), &g, &limits, []*fuse.Node{g.Fold(least, square, products)})
	if err != nil || len(plan.Passes) != 1 {
		t.Fatalf("got the plan %+v and the error %v", plan, err)
	}
	return plan
}

func TestVerifyRejectsBrokenContractions(t *testing.T) {
	for says, spoil := range map[string]func(k *fuse.Kernel, c *fuse.Contraction){
		"no term of one value":      func(k *fuse.Kernel, _ *fuse.Contraction) { k.Term = nil },
		"of that side alone":        func(_ *fuse.Kernel, c *fuse.Contraction) { c.Left, c.Right = c.Right, c.Left },
		"no uniform float":          func(_ *fuse.Kernel, c *fuse.Contraction) { c.Direction = c.Left.Value },
		"each of its points counts": func(k *fuse.Kernel, _ *fuse.Contraction) { k.Faults = true },
	} {
		plan := leastProduct(t, fuse.Least)
		spoil(plan.Passes[0].Kernel, plan.Passes[0].Kernel.Contraction)
		rejects(t, fuse.Verify(plan, &limits), says)
	}
}

func TestAKeyTellsContractionsApart(t *testing.T) {
	if leastProduct(t, fuse.Least).Passes[0].Kernel.Key == leastProduct(t, 0).Passes[0].Kernel.Key {
		t.Error("a kernel that selects has the key of one that does not")
	}
}

func TestPlanningRejectsBrokenNodes(t *testing.T) {
	var g fuse.Graph
	x, ten := g.Source(word, n, 0), slot.Const(10)
	square, walks := fuse.Domain{Rows: ten, Cols: ten}, []fuse.Walk{{Row: ten, Depth: slot.One}, {Col: ten, Depth: ten}}
	for says, node := range map[string]*fuse.Node{
		"the view reaches outside": g.Slice(x, slot.One, n),
		"a walk reaches outside":   g.Pairs(second(), square, ten, ten, walks, x, x),
		"an operand has 7":         g.Map(second(), n, x, g.Source(word, slot.Const(7), 1)),
		"an operand has 100":       g.Sort(fuse.Line(ten), x),
		"an input is a compaction": g.Sort(fuse.Line(n), g.Compact(x, x)),
	} {
		_, err := fuse.NewPlan(t.Context(), &g, &limits, []*fuse.Node{node})
		rejects(t, err, says)
	}
}
