package shard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"runtime/debug"
	"sync"

	"github.com/millrace-go/millrace/internal/exec"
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

// formOf takes nodes that each follow their inputs.
func formOf(nodes, results []*graph.Node) mark {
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
	}
}

// markWithData adds the elements of all sources to the form. It reads them by a run, since they can be kept on a
// device, and part by part, since the padding of a record can hold anything.
func (p *Plan) markWithData(nodes []*graph.Node) (mark, error) {
	h := sha256.New()
	note(h, p.form)
	for _, n := range nodes {
		if n.Op != graph.Source {
			continue
		}
		for _, column := range n.Columns() {
			err := exec.Chunks(context.Background(), p.backendFor(n.Backend), column, func(memory []byte) bool {
				_, _ = h.Write(memory)
				return true
			})
			if err != nil {
				return mark{}, err
			}
		}
	}
	return mark(h.Sum(nil)), nil
}
