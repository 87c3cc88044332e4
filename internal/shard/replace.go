package shard

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
)

// replacer builds nodes anew on another input.
type replacer struct {
	placeholder, input *graph.Node
	// replaced holds the new node for each old one so far.
	replaced map[*graph.Node]*graph.Node
}

func (r *replacer) node(old *graph.Node) *graph.Node {
	n, isKnown := r.replaced[old]
	switch {
	case isKnown:
		return n
	case standsFor(old, r.placeholder):
		n = r.input.On(old.Backend)
	default:
		n = old
		if in := r.inputs(old); !slices.Equal(in, old.In) {
			n = remade(old).Of(in...)
		}
	}
	r.replaced[old] = n
	return n
}

func (r *replacer) inputs(old *graph.Node) (in []*graph.Node) {
	for _, input := range old.In {
		in = append(in, r.node(input))
	}
	return in
}

// remade returns a node like another, which is yet to be completed.
func remade(old *graph.Node) *graph.Node {
	n := &graph.Node{Form: old.Form, Rows: old.Rows, Cols: old.Cols, Data: old.Data, Backend: old.Backend}
	n.Traits &^= graph.Streams
	return n
}

// source returns the elements in some memory.
func source(t *graph.Type, memory []byte) *graph.Node {
	form := graph.Form{Op: graph.Source, Type: t}
	return &graph.Node{Form: form, Rows: len(memory) / t.Size, Cols: 1, Data: unsafe.SliceData(memory)}
}
