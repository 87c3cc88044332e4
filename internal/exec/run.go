package exec

import (
	"context"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/internal/graph"
)

// Output is a node to compute, and what became of it.
type Output struct {
	Node *graph.Node
	Want graph.Want
	// Memory is the result on the host, as Go holds it. Its capacity is reused, and may be that of an input.
	Memory []byte
	// IsValue asks for one element of up to two words, in Value and not in Memory.
	IsValue bool
	Value   [2]uint32
	// Kept is the result that stays with the backend.
	Kept       *Kept
	Rows, Cols int

	// into, if not nil, takes the place of Value.
	into *[2]uint32
}

func (out *Output) value() []uint32 {
	if out.into != nil {
		return out.into[:]
	}
	return out.Value[:]
}

// Run computes outs on b, in shared passes. After an error no input has been written, and outs is as it was.
func Run(ctx context.Context, b backend.Backend, outs []Output) error {
	f := newFrame(ctx)
	defer f.release()
	f.outputs = append(f.outputs, outs...)
	if err := f.run(b); err != nil {
		return err
	}
	copy(outs, f.outputs)
	return nil
}

// Get is Run for one value. For small work on the CPU it allocates nothing from its third call on.
func Get(ctx context.Context, b backend.Backend, n *graph.Node) ([2]uint32, error) {
	if known := remembered(n, graph.OnHost); known != nil {
		known = known.withValues(n)
		if r := known.takeRecording(b); r != nil {
			defer known.recording.Store(r)
			return r.get(ctx, n)
		}
	}
	f := newFrame(ctx)
	defer f.release()
	resize(&f.outputs, 1)
	out := &f.outputs[0]
	out.Node, out.Want, out.IsValue = n, graph.OnHost, true
	err := f.run(b)
	return out.Value, err
}

// Chunks computes n in pieces of bounded size, until yield returns false. Each lasts until the next.
func Chunks(ctx context.Context, b backend.Backend, n *graph.Node, yield func([]byte) bool) error {
	f := newFrame(ctx)
	defer f.release()
	f.outputs, f.yield = append(f.outputs, Output{Node: n, Want: graph.InChunks}), yield
	return f.run(b)
}
