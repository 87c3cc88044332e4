package fuse_test

import (
	"testing"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

var holdingLimits = fuse.Limits{Buffers: 4, Nodes: 100, HeldWords: 10, Leaf: limits.Leaf}

// plusRowSums returns the plan that adds to each element the sum of its row.
func plusRowSums(t *testing.T, cols int) *fuse.Plan {
	t.Helper()
	var b ir.Builder
	add := fuse.NewFn(b.Func(b.Op(ir.Add, b.Param(ir.Word, 0), b.Param(ir.Word, 1))), 0)
	sum := &fuse.Reducer{Identity: []uint64{0}, Step: add, Merge: add, Commutes: true}

	var g fuse.Graph
	x := g.Source(word, n.Scaled(cols), 0)
	sums := g.Fold(sum, fuse.Domain{Rows: n, Cols: slot.Const(cols)}, fuse.Elements{Operands: []*fuse.Node{x}})
	result := g.Map(add, x.Len, x, g.View(sums, n, slot.Const(cols), fuse.Strides{Row: slot.One}))
	plan, err := fuse.NewPlan(t.Context(), &g, &holdingLimits, []*fuse.Node{result})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestOnlyRowsThatFitHaveStages(t *testing.T) {
	for cols, want := range map[int]int{10: 1, 11: 2} {
		if got := len(plusRowSums(t, cols).Passes); got != want {
			t.Errorf("rows of %d take %d passes, want %d", cols, got, want)
		}
	}
}

func TestVerifyRejectsBrokenStages(t *testing.T) {
	for says, spoil := range map[string]func(p *fuse.Pass, k *fuse.Kernel){
		"without stages holds an item": func(_ *fuse.Pass, k *fuse.Kernel) { k.Stages = nil },
		"has a loop":                   func(_ *fuse.Pass, k *fuse.Kernel) { k.Turns = 1 },
		"not given whole rows":         func(p *fuse.Pass, _ *fuse.Kernel) { p.Leaf = slot.Const(8) },
		"too wide to hold":             func(_ *fuse.Pass, k *fuse.Kernel) { k.Inputs[0].Type = ir.Double },
		"no earlier one has given":     func(_ *fuse.Pass, k *fuse.Kernel) { k.Stages = k.Stages[1:] },
		"does not suit its stage":      func(_ *fuse.Pass, k *fuse.Kernel) { k.Stages[0].Span = fuse.OncePerRow },
		"is in no stage":               func(_ *fuse.Pass, k *fuse.Kernel) { k.Stages = k.Stages[:1] },
	} {
		plan := plusRowSums(t, 10)
		spoil(&plan.Passes[0], plan.Passes[0].Kernel)
		rejects(t, fuse.Verify(plan, &holdingLimits), says)
	}
}
