package exec

import (
	"sync/atomic"
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
)

// memo is what a node remembers: its program and, from its second run on, its values.
// Most flows run only once, and should not pay for the rest.
type memo struct {
	program   *Program
	want      graph.Want
	hasValues bool
	slots     []int
	data      []any
	// recording is nil until Get needs it.
	recording atomic.Pointer[recording]
}

func remember(n *graph.Node, m *memo) { atomic.StorePointer(&n.Compiled, unsafe.Pointer(m)) }

// remembered returns what a node remembers for a way to want it, or nil.
func remembered(n *graph.Node, want graph.Want) *memo {
	if m := (*memo)(atomic.LoadPointer(&n.Compiled)); m != nil && m.want == want {
		return m
	}
	return nil
}

// withValues returns the memo of a node that has run before, with its values.
func (m *memo) withValues(n *graph.Node) *memo {
	if m.hasValues {
		return m
	}
	listing := listingOf([]Output{{Node: n, Want: m.want}})
	full := &memo{program: m.program, want: m.want, hasValues: true, slots: listing.Slots, data: listing.Data}
	remember(n, full)
	return full
}
