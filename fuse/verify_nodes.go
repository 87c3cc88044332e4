package fuse

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

func verifyNodes(nodes []*Node) error {
	for _, n := range nodes {
		if problem := n.problem(); problem != "" {
			return fmt.Errorf("%w: in a node of %v elements, %s", ErrInvalid, n.Len, problem)
		}
	}
	return nil
}

func (n *Node) problem() string {
	if slices.ContainsFunc(n.in, (*Node).IsCompact) {
		return "an input is a compaction"
	}
	points := n.Len.Peek()
	switch n.op {
	case opView:
		at := Access[slot.Int]{Offset: n.offset, Row: n.rowStride, Col: n.colStride}
		if !liesWithin(at, [3]slot.Int{n.Rows, n.Cols, slot.One}, n.in[0].Len.Peek()) {
			return "the view reaches outside its input"
		}
		return ""
	case opPairs:
		for k, w := range n.walks {
			at := Access[slot.Int]{Row: w.Row, Col: w.Col, Depth: w.Depth}
			if !liesWithin(at, [3]slot.Int{n.Rows, n.Cols, n.depth}, n.in[k].Len.Peek()) {
				return "a walk reaches outside its operand"
			}
		}
		return ""
	case opSink:
		points = n.Rows.Peek()*n.Cols.Peek() + beyond(n.sink, n.items)
	}
	for _, operand := range n.in[:n.operands] {
		if length := operand.Len.Peek(); length != points && length != 1 {
			return fmt.Sprintf("an operand has %d", length)
		}
	}
	return ""
}
