package shard

import (
	"context"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/graph"
)

// Plan is a flow that has been cut. It is immutable.
type Plan struct {
	placeholder *graph.Node
	reductions  []reduction
	// extents holds what the states need beside them: how many rows a reduction has met, or the keys of its groups.
	extents []*graph.Node
	// form is the mark of the steps alone, and mark that of the steps and of the data that they read.
	form, mark mark
	backendFor Backends
}

// reduction is a node at the cut, with the position of its extent.
type reduction struct {
	*graph.Node
	extent int
}

// noExtent is for a reduction into given groups.
const noExtent = -1

// Backends returns the backend on which to run nodes that name one, or nil.
type Backends func(named graph.Backend) backend.Backend

// NewPlan cuts the results, which have been built on the placeholder. It reads all other data of theirs once.
func NewPlan(placeholder *graph.Node, results []*graph.Node, backendFor Backends) (*Plan, error) {
	p, nodes, err := cut(placeholder, results, backendFor)
	if err != nil {
		return nil, err
	}
	p.mark, err = p.markWithData(nodes)
	return p, err
}

// Again is NewPlan for the same flow, built anew.
func (p *Plan) Again(placeholder *graph.Node, results []*graph.Node) (*Plan, error) {
	again, _, err := cut(placeholder, results, p.backendFor)
	if err != nil {
		return nil, err
	}
	if again.form != p.form {
		return nil, fmt.Errorf("%w: its function has built another flow than at first", ErrCannotShard)
	}
	again.mark = p.mark
	return again, nil
}

// cut returns a plan that lacks its mark, and all nodes of the results.
func cut(placeholder *graph.Node, results []*graph.Node, backendFor Backends) (*Plan, []*graph.Node, error) {
	c := newCutter(placeholder)
	for _, n := range results {
		own, err := c.sideOfResult(n)
		if err != nil {
			return nil, nil, err
		}
		if own == before {
			const reason = "is no reduction, and would grow with the shards"
			return nil, nil, fmt.Errorf("%w: its result %v %s", ErrCannotShard, n, reason)
		}
	}
	p := &Plan{placeholder: placeholder, form: formOf(c.nodes, results), backendFor: backendFor}
	for _, n := range c.reductions {
		p.reductions = append(p.reductions, reduction{n, p.addExtent(n)})
	}
	return p, c.nodes, nil
}

func countOf(in *graph.Node) *graph.Node {
	form := graph.Form{Op: graph.Reduce, Reduction: graph.Count, Type: graph.I64.Type(), InStep: 1}
	return (&graph.Node{Form: form, Rows: 1, Cols: 1}).Of(in)
}

func keysOf(label *graph.Node) *graph.Node {
	form := graph.Form{Op: graph.Reduce, Reduction: graph.Distinct, Type: label.In[0].Type, InStep: 1}
	return (&graph.Node{Form: form, Rows: graph.Unknown, Cols: 1}).Of(label)
}

// measured returns the rows or the keys that an extent is of.
func measured(extent *graph.Node) *graph.Node {
	if extent.IsByLabel() {
		return extent.In[0].In[0]
	}
	return extent.In[0]
}

// addExtent returns the position of that of a reduction. Those of one input, or by the same keys, share it.
func (p *Plan) addExtent(n *graph.Node) int {
	var extent *graph.Node
	switch {
	case n.IsByLabel():
		extent = keysOf(n.In[n.InStep-1])
	case n.Reduction.HasKeys() || n.Reduction == graph.Histogram:
		return noExtent
	default:
		extent = countOf(n.In[0])
	}
	isSame := func(other *graph.Node) bool {
		return other.Reduction == extent.Reduction && measured(other) == measured(extent)
	}
	if known := slices.IndexFunc(p.extents, isSame); known >= 0 {
		return known
	}
	p.extents = append(p.extents, extent)
	return len(p.extents) - 1
}

func (p *Plan) replacing(input *graph.Node) *replacer {
	return &replacer{p.placeholder, input, map[*graph.Node]*graph.Node{}}
}

// run returns the memory of some nodes.
func (p *Plan) run(ctx context.Context, nodes []*graph.Node) (memories [][]byte, err error) {
	var named graph.Backend
	outputs := make([]exec.Output, len(nodes))
	for k, n := range nodes {
		if named, err = n.BackendBeside(named); err != nil {
			return nil, err
		}
		outputs[k].Node = n
	}
	if err := exec.Run(ctx, p.backendFor(named), outputs); err != nil {
		return nil, err
	}
	for _, out := range outputs {
		memories = append(memories, out.Memory)
	}
	return memories, nil
}
