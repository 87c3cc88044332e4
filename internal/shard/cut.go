// Package shard runs the reductions of a flow on shards of its input, and merges what those give.
//
// A flow is built on a placeholder, and cut at its reductions. A shard takes the placeholder's place before the
// cut, and the merged states take the place of the reductions after it.
package shard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// ErrCannotShard is that of package flow.
var ErrCannotShard = errors.New("the flow cannot be sharded")

// Placeholder returns a stream that stands for all shards.
func Placeholder(t *graph.Type) *graph.Node {
	if t.Err != nil {
		return graph.Fail(t.Err)
	}
	refuse := func(func([]byte) bool) error {
		return fmt.Errorf("%w: it is run while it is built, when there is no data yet", ErrCannotShard)
	}
	form := graph.Form{Op: graph.Stream, Traits: graph.Streams, Type: t}
	return &graph.Node{Form: form, Rows: graph.Unknown, Cols: 1, Data: &graph.Sequence{Chunks: refuse}}
}

// side says where a node lies.
type side int

const (
	apart  side = iota // it does not depend on the shards
	before             // each of its rows comes from one shard
	after              // it depends on a reduction of all shards
)

// cutter finds the side of each node.
type cutter struct {
	placeholder *graph.Node
	sides       map[*graph.Node]side
	// nodes has each after its inputs, and reductions those at the cut.
	nodes, reductions []*graph.Node
}

func newCutter(placeholder *graph.Node) *cutter {
	return &cutter{placeholder: placeholder, sides: map[*graph.Node]side{}}
}

// standsFor reports whether n is the placeholder, or a copy of it that names a backend.
func standsFor(n, placeholder *graph.Node) bool {
	return n.Op == graph.Stream && n.Data == placeholder.Data
}

// sideOfResult is sideOf for a node that may have failed.
func (c *cutter) sideOfResult(n *graph.Node) (side, error) {
	var what graph.NeedsWhole
	switch err := n.Err(); {
	case errors.As(err, &what):
		return apart, fmt.Errorf("%w: %s needs all of its input at once", ErrCannotShard, string(what))
	case err != nil:
		return apart, err
	}
	return c.sideOf(n)
}

func (c *cutter) sideOf(n *graph.Node) (side, error) {
	if own, isKnown := c.sides[n]; isKnown {
		return own, nil
	}
	var reads [after + 1]bool
	for _, in := range n.In {
		theirs, err := c.sideOf(in)
		if err != nil {
			return apart, err
		}
		reads[theirs] = true
	}
	own := apart
	switch {
	case standsFor(n, c.placeholder):
		own = before
	case n.Op == graph.Stream:
		return apart, fmt.Errorf("%w: each shard would read another stream anew; Keep or Collect that", ErrCannotShard)
	case reads[before]:
		if reason := c.objection(n, reads[after]); reason != "" {
			return apart, fmt.Errorf("%w: %v %s", ErrCannotShard, n, reason)
		}
		if own = before; n.Summarises() {
			own, c.reductions = after, append(c.reductions, n)
		}
	case reads[after]:
		own = after
	}
	c.sides[n], c.nodes = own, append(c.nodes, n)
	return own, nil
}

// objection returns why a node that reads the shards cannot do so one by one, or "".
func (c *cutter) objection(n *graph.Node, readsReduction bool) string {
	for _, in := range n.In[:n.InStep] {
		if c.sides[in] != before {
			return "reads another flow in step with the shards; make that a field of their elements"
		}
	}
	switch {
	case readsReduction:
		return "needs a reduction of all shards before it reads them, which takes two passes; run one after the other"
	case n.Op == graph.Reduce && n.Reduction == graph.Quantile && n.Summarises():
		return "takes several passes; use a Histogram"
	case n.Is(graph.Slides), n.Op == graph.Stencil:
		return "reads neighbours, which can lie in another shard"
	case n.Expr != nil && readsRowIndex(n.Expr.Function):
		return "reads the index of a row, which depends on the other shards"
	case n.Is(graph.InRows):
		return ""
	}
	switch n.Op {
	case graph.Map, graph.Filter, graph.Zip, graph.Select, graph.Pairs, graph.Cross, graph.Pick, graph.Search,
		graph.Reshape, graph.Sort, graph.Label, graph.Reduce:
		return ""
	}
	return "depends on the elements of the other shards"
}

// readsRowIndex is false where the index only picks a row's own element of a flow, which is then read in step.
func readsRowIndex(f *graph.Function) bool {
	index := f.ParamFrom(graph.FromRow)
	return slices.ContainsFunc(f.Body.Nodes, func(n ir.Node) bool { return n.Op == ir.Param && int(n.Imm) == index })
}

// CheckMap returns an error unless the shards of a result follow from those of the placeholder, each from its own.
func CheckMap(placeholder, result *graph.Node) error {
	own, err := newCutter(placeholder).sideOfResult(result)
	if err == nil && own != before {
		return fmt.Errorf("%w: its result %v does not come from each shard by itself", ErrCannotShard, result)
	}
	return err
}
