package shard

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
)

// state is what some shards have come to: the memory of each extent, and then the words of each reduction.
type state [][]byte

func (p *Plan) emptyState() state { return make(state, len(p.extents)+len(p.reductions)) }

// countIn reads an extent that is a count. The state of no shards has none.
func countIn(memory []byte) uint64 {
	if len(memory) == 0 {
		return 0
	}
	return binary.NativeEndian.Uint64(memory)
}

func words(memory []byte) *graph.Node { return source(graph.U32.Type(), memory) }

type resumption = graph.Resumption[*graph.Node]

// partial returns the reduction with some traits more, on other inputs.
func (n reduction) partial(traits graph.Traits, in []*graph.Node, from resumption) *graph.Node {
	made := remade(n.Node)
	made.Traits |= traits
	if n.Reduction == graph.Distinct { // whose extent is all that it has
		if made.Is(graph.Pauses) {
			return words(nil)
		}
		return keysOf(in[n.InStep-1])
	}
	if made.Is(graph.Pauses) {
		made.Type, made.Rows, made.Cols = graph.U32.Type(), graph.Unknown, graph.Unknown
	}
	if from.Example = words(nil); n.Type.Size > 0 { // the best k have no layout, and need no example
		from.Example = source(n.Type, nil)
	}
	return made.Of(slices.Concat(in, from.List())...)
}

// stateOf reduces a shard, and returns its length too.
func (p *Plan) stateOf(ctx context.Context, shard *graph.Node) (s state, length uint64, err error) {
	r, nodes := p.replacing(shard), []*graph.Node{countOf(shard)}
	for _, extent := range p.extents {
		nodes = append(nodes, r.node(extent))
	}
	nothing := resumption{Earlier: words(nil), Later: words(nil), Counts: words(nil)}
	for _, n := range p.reductions {
		nodes = append(nodes, n.partial(graph.Pauses, r.inputs(n.Node), nothing))
	}
	memories, err := p.run(ctx, nodes)
	if err != nil {
		return nil, 0, err
	}
	return memories[1:], countIn(memories[0]), nil
}

// resumed returns a node for each extent and each reduction, which merges two states. The reductions get some traits.
func (p *Plan) resumed(r *replacer, traits graph.Traits, earlier, later state) (nodes []*graph.Node) {
	for k, extent := range p.extents {
		nodes = append(nodes, mergedExtent(extent, earlier[k], later[k]))
	}
	for k, n := range p.reductions {
		in, own := r.inputs(n.Node), len(p.extents)+k
		if n.IsByLabel() {
			n.relabel(in, nodes[n.extent].In[0])
		}
		states, counts := [][]byte{earlier[own], later[own]}, []uint64{0, 0}
		if n.extent != noExtent && !n.IsByLabel() {
			for side, s := range []state{earlier, later} {
				if counts[side] = countIn(s[n.extent]); counts[side] == 0 {
					states[side] = nil // that of no rows need not leave another as it is
				}
			}
			counts[1] += counts[0]
		}
		nodes = append(nodes, n.partial(traits, in, resumption{
			Earlier: words(states[0]), Later: words(states[1]),
			Counts: source(graph.U64.Type(), graph.Recast[byte](counts)),
		}))
	}
	return nodes
}

func mergedExtent(extent *graph.Node, earlier, later []byte) *graph.Node {
	if extent.IsByLabel() {
		return keysOf(remade(extent.In[0]).Of(source(extent.Type, slices.Concat(earlier, later))))
	}
	return source(extent.Type, binary.NativeEndian.AppendUint64(nil, countIn(earlier)+countIn(later)))
}

// relabel gives the inputs of a reduction another Label. Its values are never read, but must be as many as the keys.
func (n reduction) relabel(in []*graph.Node, label *graph.Node) {
	if in[n.InStep-1] = label; n.InStep > 1 {
		in[0] = source(in[0].Type, make([]byte, label.In[0].Rows*in[0].Type.Size))
	}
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
