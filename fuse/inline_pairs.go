package fuse

import (
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// minPairRows is the fewest rows for which a reduction runs inside the pairs' loop. Below it
// the matrix is hardly larger than its input, and storing it keeps all lanes busy.
const minPairRows = 8

func (l *inliner) pairs(n *Node, at affine) []ir.Ref {
	row, col, ok := l.space.split(at, n.Cols)
	isStraight := row.col == slot.Zero && col.row == slot.Zero
	isTransposed := row.row == slot.Zero && col.col == slot.Zero
	if !ok || !isStraight && !isTransposed || !l.takesTerm(n) {
		return l.load(n, at, whyPairs)
	}
	l.inTerm, l.space.depth, l.termDepth = true, n.depth, n.depth
	if allRows := n.Rows.Max(n.Whole.Rows); isStraight {
		l.termWhole = Extent{Rows: allRows}
	} else {
		l.termWhole = Extent{Cols: allRows}
	}
	limits := l.planner.limits
	l.decodes = limits.Matrices && n.suitsMatrices(l.task) || limits.multipliesBytes() && n.multipliesWords()
	var args []ir.Ref
	for k, w := range n.walks {
		operandAt := row.times(w.Row).plus(col.times(w.Col)).plus(affine{depth: w.Depth})
		args = append(args, l.element(n.in[k], operandAt)...)
	}
	terms, faults := l.b.CallChecked(l.b.Func(l.call(n, n.term(), args, nil)...))
	l.inTerm, l.decodes, l.space.depth = false, false, slot.One

	sums := make([]ir.Ref, len(terms))
	for k, term := range terms {
		sums[k] = l.b.Guard(l.sum(term), l.anyOf(n, faults))
	}
	return sums
}

func (l *inliner) takesTerm(n *Node) bool {
	t := l.task
	switch {
	case t.sink.Bytes > 0:
		return false
	case t.node == n:
		return true
	case l.inTerm || n.splitsDepth() || l.termDepth != slot.Zero && !l.termDepth.Is(n.depth):
		return false
	case t.sink.Kind == Store:
		return true
	}
	selects := t.sink.Kind == Best && t.items <= MaxBest
	reduces := selects || t.sink.Kind == Fold && t.node.leaf == 0 && t.node.reducer.Commutes
	return reduces && t.whole().Rows.Exceeds(minPairRows-1)
}

func (n *Node) splitsDepth() bool { return n.op == opPairs && n.depthLeaf.Less(n.depth) }

func (l *inliner) sum(term ir.Ref) ir.Ref {
	if bits, isConstant := l.b.Constant(term); isConstant && bits == 0 {
		return term
	}
	return l.input(input{kind: TermSum, t: l.b.Node(term).Type, word: ir.Position(&l.terms, term)})
}
