package fuse_test

import (
	"testing"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// planOfSum plans the sum of some words plus a scalar and, if asked to, the sum itself.
func planOfSum(t *testing.T, limits *fuse.Limits, length int, wantsState bool) *fuse.Plan {
	t.Helper()
	var b ir.Builder
	add := fuse.NewFn(b.Func(b.Op(ir.Add, b.Param(ir.Word, 0), b.Param(ir.Word, 1))), 0)
	var g fuse.Graph
	x := g.Source(word, slot.Const(length), 0)
	sum := &fuse.Reducer{Identity: []uint64{0}, Step: add, Merge: add}
	state := g.Fold(sum, fuse.Line(x.Len), fuse.Elements{Operands: []*fuse.Node{x}})
	results := []*fuse.Node{g.Map(add, state.Len, state, g.Constant(word, 7))}
	if wantsState {
		results = append(results, state)
	}
	plan, err := fuse.NewPlan(t.Context(), &g, limits, results)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestTheLastKernelOfAFoldFinishesIt(t *testing.T) {
	for name, c := range map[string]struct {
		finishes, wantsState bool
		length, passes       int
	}{
		"one leaf":              {finishes: true, length: 16, passes: 1},
		"two leaves":            {finishes: true, length: 17, passes: 2},
		"the state is a result": {finishes: true, wantsState: true, length: 16, passes: 2},
		"the backend cannot":    {length: 16, passes: 2},
	} {
		own := limits
		own.Finishes = c.finishes
		if got := len(planOfSum(t, &own, c.length, c.wantsState).Passes); got != c.passes {
			t.Errorf("%s: got %d passes, want %d", name, got, c.passes)
		}
	}
}

func TestAFinishThatCanFailMustBeAResult(t *testing.T) {
	var b ir.Builder
	x, y := b.Param(ir.Word, 0), b.Param(ir.Word, 1)
	add := fuse.NewFn(b.Func(b.Op(ir.Add, x, y)), 0)
	below := fuse.NewFn(b.Func(b.Require(x, b.Op(ir.ULt, x, y), ir.FaultOverflow)), 0)
	finishing := limits
	finishing.Finishes = true
	for _, isResult := range []bool{true, false} {
		var g fuse.Graph
		words, seven := g.Source(word, slot.Const(16), 0), g.Constant(word, 7)
		sum := &fuse.Reducer{Identity: []uint64{0}, Step: add, Merge: add}
		state := g.Fold(sum, fuse.Line(words.Len), fuse.Elements{Operands: []*fuse.Node{words}})
		result := g.Map(below, slot.One, g.Map(add, slot.One, state, seven), seven)
		if !isResult {
			result = g.Map(add, words.Len, words, result)
		}
		plan, err := fuse.NewPlan(t.Context(), &g, &finishing, []*fuse.Node{result})
		if err != nil {
			t.Fatal(err)
		}
		if got := plan.Passes[0].Kernel.MayFail(); got != isResult || isResult && len(plan.Passes) > 1 {
			t.Errorf("for a result (%v), the first of %d passes can fail: %v", isResult, len(plan.Passes), got)
		}
	}
}

func TestVerifyRejectsBrokenFinishes(t *testing.T) {
	finishing := limits
	finishing.Finishes = true
	plan := planOfSum(t, &finishing, 16, false)
	rejects(t, fuse.Verify(plan, &limits), "cannot apply a finish")

	plan.Buffers[plan.Results[0]].Words = slot.Const(2)
	plan.Passes[0].Kernel.Sinks[0].Words = 2
	rejects(t, fuse.Verify(plan, &finishing), "does not give an item")

	plan.Passes[0].Kernel.Sinks[0].Words, plan.Passes[0].Leaf = 1, slot.Const(8)
	rejects(t, fuse.Verify(plan, &finishing), "the state of a whole row")
}
