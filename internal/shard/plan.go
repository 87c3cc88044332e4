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
	extents    []*graph.Node
	mark       mark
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

// NewPlan cuts the results, which have been built on the placeholder.
func NewPlan(placeholder *graph.Node, results []*graph.Node, backendFor Backends) (*Plan, error) {
	c := newCutter(placeholder)
	for _, n := range results {
		own, err := c.sideOfResult(n)
		if err != nil {
			return nil, err
		}
		if own == before {
			return nil, fmt.Errorf("%w: its result %v is no reduction, and would grow with the shards", ErrCannotShard, n)
		}
	}
	p := &Plan{placeholder: placeholder, mark: markOf(c.nodes, results), backendFor: backendFor}
	for _, n := range c.reductions {
		p.reductions = append(p.reductions, reduction{n, p.addExtent(n)})
	}
	return p, nil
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
		if err = n.Err(); err == nil {
			named, err = graph.CommonBackend(named, n.Backend)
		}
		if outputs[k].Node = n; err != nil {
			return nil, err
		}
	}
	if err := exec.Run(ctx, p.backendFor(named), outputs); err != nil {
		return nil, err
	}
	for _, out := range outputs {
		memories = append(memories, out.Memory)
	}
	return memories, nil
}
