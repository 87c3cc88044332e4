package shard

import (
	"crypto/sha256"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
)

// mark tells flows and versions apart. It is the same in each process that builds the same flow.
type mark [16]byte

var version = sync.OnceValue(func() string {
	const module = "github.com/millrace-go/millrace"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module {
				return m.Version
			}
		}
	}
	return ""
})

// markOf takes nodes that each follow their inputs.
func markOf(nodes, results []*graph.Node) mark {
	h, numbers := sha256.New(), map[*graph.Node]int{}
	refer := func(to []*graph.Node) {
		for _, n := range to {
			note(h, numbers[n])
		}
	}
	note(h, version())
	for k, n := range nodes {
		numbers[n] = k
		describe(h, n)
		refer(n.In)
	}
	refer(results)
	return mark(h.Sum(nil))
}

func note(hash io.Writer, values ...any) { _, _ = fmt.Fprintln(hash, values...) } // a hash never fails

func describe(hash io.Writer, n *graph.Node) {
	note(hash, n.Op, n.Reduction, n.Traits, n.InStep, n.Items, n.Rows, n.Cols, n.Type.Name, n.Type.Parts)
	if n.Expr != nil {
		note(hash, *n.Expr.Body)
		for _, a := range n.Expr.Params {
			note(hash, a.From, a.Position, a.Part)
		}
	}
	switch data := n.Data.(type) {
	case graph.Numbers, graph.Span:
		note(hash, data)
	case *byte:
		if !hasPadding(n.Type) { // which could hold anything
			_, _ = hash.Write(unsafe.Slice(data, n.Rows*n.Cols*n.Type.Size))
		}
	}
}

func hasPadding(t *graph.Type) bool {
	used := 0
	for _, p := range t.Parts {
		used += p.Stored.Bytes()
	}
	return used < t.Size
}
