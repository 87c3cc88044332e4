package shard

import (
	"context"
	"encoding/binary"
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
	mark    mark
	// backendFor returns the backend on which to run nodes that name one, or nil.
	backendFor func(named graph.Backend) backend.Backend
}

// reduction is a node at the cut, with the position of its extent.
type reduction struct {
	*graph.Node
	extent int
}

// noExtent is for a reduction into given groups.
const noExtent = -1

// state is what some shards have come to: the memory of each extent, and then the words of each reduction.
type state [][]byte

// NewPlan cuts the results, which have been built on the placeholder.
func NewPlan(placeholder *graph.Node, results []*graph.Node, backendFor func(graph.Backend) backend.Backend) (*Plan, error) {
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
		return other.In[0] == extent.In[0] || other.IsByLabel() && extent.IsByLabel() && other.In[0].In[0] == extent.In[0].In[0]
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

// stateOf reduces a shard, and returns its length too.
func (p *Plan) stateOf(ctx context.Context, shard *graph.Node) (s state, length uint64, err error) {
	r, nodes := p.replacing(shard), []*graph.Node{countOf(shard)}
	for _, extent := range p.extents {
		nodes = append(nodes, r.node(extent))
	}
	none := source(graph.U32.Type(), nil)
	for _, n := range p.reductions {
		if n.Reduction == graph.Distinct {
			nodes = append(nodes, none)
			continue
		}
		from := graph.Resumption[*graph.Node]{Earlier: none, Later: none, Counts: none}
		nodes = append(nodes, n.partial(graph.Pauses, r.inputs(n.Node), from))
	}
	memories, err := p.run(ctx, nodes)
	if err != nil {
		return nil, 0, err
	}
	return memories[1:], countIn(memories[0]), nil
}

// partial returns the reduction with some traits more, on other inputs.
func (n reduction) partial(traits graph.Traits, in []*graph.Node, from graph.Resumption[*graph.Node]) *graph.Node {
	made := remade(n.Node)
	if made.Traits |= traits; made.Is(graph.Pauses) {
		made.Type, made.Rows, made.Cols = graph.U32.Type(), graph.Unknown, graph.Unknown
	}
	if from.Example = source(graph.U32.Type(), nil); n.Type.Size > 0 { // the best k have no layout, and need no example
		from.Example = source(n.Type, nil)
	}
	return made.Of(slices.Concat(in, from.List())...)
}

// countIn reads an extent that is a count. The state of no shards has none.
func countIn(memory []byte) uint64 {
	if len(memory) == 0 {
		return 0
	}
	return binary.NativeEndian.Uint64(memory)
}

func (p *Plan) emptyState() state { return make(state, len(p.extents)+len(p.reductions)) }

// resumed returns a node for each extent and each reduction, which merges two states. The reductions get some traits.
func (p *Plan) resumed(r *replacer, traits graph.Traits, earlier, later state) (nodes []*graph.Node) {
	for k, extent := range p.extents {
		if extent.IsByLabel() {
			keys := source(extent.Type, slices.Concat(earlier[k], later[k]))
			nodes = append(nodes, keysOf(remade(extent.In[0]).Of(keys)))
		} else {
			total := countIn(earlier[k]) + countIn(later[k])
			nodes = append(nodes, source(extent.Type, binary.NativeEndian.AppendUint64(nil, total)))
		}
	}
	for k, n := range p.reductions {
		in, counts := r.inputs(n.Node), make([]uint64, 2)
		states := [2][]byte{earlier[len(p.extents)+k], later[len(p.extents)+k]}
		switch {
		case n.Reduction == graph.Distinct && traits&graph.Pauses != 0:
			nodes = append(nodes, source(graph.U32.Type(), nil))
			continue
		case n.Reduction == graph.Distinct:
			nodes = append(nodes, nodes[n.extent])
			continue
		case n.IsByLabel():
			label := nodes[n.extent].In[0]
			if in[n.InStep-1] = label; n.InStep > 1 { // values that are never read, but as many as the keys
				in[0] = source(in[0].Type, make([]byte, label.In[0].Rows*in[0].Type.Size))
			}
		case n.extent != noExtent:
			for side, s := range []state{earlier, later} {
				if counts[side] = countIn(s[n.extent]); counts[side] == 0 {
					states[side] = nil // that of no rows need not leave another as it is
				}
			}
			counts[1] += counts[0]
		}
		nodes = append(nodes, n.partial(traits, in, graph.Resumption[*graph.Node]{
			Earlier: source(graph.U32.Type(), states[0]), Later: source(graph.U32.Type(), states[1]),
			Counts: source(graph.U64.Type(), graph.Recast[byte](counts)),
		}))
	}
	return nodes
}

func (p *Plan) withoutRows() *replacer { return p.replacing(source(p.placeholder.Type, nil)) }

func (p *Plan) mergeStates(ctx context.Context, earlier, later state) (state, error) {
	return p.run(ctx, p.resumed(p.withoutRows(), graph.Resumes|graph.Pauses, earlier, later))
}

// finished returns the results, with a state in the place of all shards.
func (p *Plan) finished(s state, results []*graph.Node) (nodes []*graph.Node) {
	r := p.withoutRows()
	for k, n := range p.resumed(r, graph.Resumes, s, p.emptyState())[len(p.extents):] {
		r.replaced[p.reductions[k].Node] = n
	}
	for _, n := range results {
		nodes = append(nodes, r.node(n))
	}
	return nodes
}
