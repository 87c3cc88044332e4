package exec

import (
	"sync/atomic"
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
)

// binding is what a node remembers: its program and, from its second run on, its values.
// Most flows run only once, and should not pay for the rest.
type binding struct {
	program *Program
	want    graph.Want
	isBound bool
	slots   []int
	data    []any
	// recording is nil until Get needs it.
	recording atomic.Pointer[recording]
}

func remember(n *graph.Node, b *binding) { atomic.StorePointer(&n.Compiled, unsafe.Pointer(b)) }

// remembered returns what a node remembers for a way to want it, or nil.
func remembered(n *graph.Node, want graph.Want) *binding {
	if b := (*binding)(atomic.LoadPointer(&n.Compiled)); b != nil && b.want == want {
		return b
	}
	return nil
}

// bind returns the binding of a node that has run before, with its values.
func (b *binding) bind(n *graph.Node) *binding {
	if b.isBound {
		return b
	}
	listing := listingOf([]Output{{Node: n, Want: b.want}})
	bound := &binding{program: b.program, want: b.want, isBound: true, slots: listing.Slots, data: listing.Data}
	remember(n, bound)
	return bound
}
