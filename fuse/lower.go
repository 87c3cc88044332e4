package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// minPairRows is the fewest rows for which a reduction runs inside the pairs' loop. Below it
// the matrix is hardly larger than its input, and storing it keeps all lanes busy.
const minPairRows = 8

// lowerer builds the body of one kernel: it pulls each element from the node beneath,
// at an affine index, down to the nodes that are stored.
type lowerer struct {
	*planner
	extent
	b      ir.Builder
	task   *task
	known  map[element][]ir.Ref
	inputs []input
	slots  map[input]int
	tables []*Node
	why    map[*Node]string

	terms     []ir.Ref
	termDepth int
	inTerm    bool
}

type element struct {
	node   *Node
	at     affine
	inTerm bool
}

// input is an [Input] before buffers are bound.
type input struct {
	kind InputKind
	t    ir.Type
	node *Node
	word int // of node; for a TermSum, the term
	at   affine
}

func (l *lowerer) input(in input) ir.Ref {
	if in.t == ir.Bool {
		in.t = ir.Word
		return l.b.Op(ir.Not, l.b.Op(ir.Eq, l.input(in), l.b.Word(0)))
	}
	slot, ok := l.slots[in]
	if !ok {
		slot = len(l.inputs)
		l.slots[in] = slot
		l.inputs = append(l.inputs, in)
	}
	return l.b.Input(in.t, slot)
}

func (l *lowerer) words(kind InputKind, n *Node, at affine) []ir.Ref {
	refs := make([]ir.Ref, len(n.Types))
	for word, t := range n.Types {
		refs[word] = l.input(input{kind, t, n, word, at})
	}
	return refs
}

func (l *lowerer) load(n *Node, at affine, why string) []ir.Ref {
	l.why[n] = why
	return l.words(Load, n, at)
}

func (l *lowerer) index(at affine) ir.Ref { return l.input(input{kind: Index, at: at}) }

// element returns the words of n at an index.
func (l *lowerer) element(n *Node, at affine) []ir.Ref {
	if n.Len == 1 {
		at = affine{}
	}
	key := element{n, l.trim(at), l.inTerm}
	if l.known[key] == nil {
		l.known[key] = l.compute(n, key.at)
	}
	return l.known[key]
}

func (l *lowerer) compute(n *Node, at affine) []ir.Ref {
	isRoot := n == l.task.node
	switch {
	case n.op == opScalar:
		return l.words(Uniform, n, affine{})
	case n.op == opIota:
		return []ir.Ref{l.index(at)}
	case n.op == opSource || n.op == opSink:
		return l.load(n, at, "")
	case l.forced[n] != "" && !isRoot:
		return l.load(n, at, l.forced[n])
	case n.op == opView:
		return l.view(n, at)
	case n.op == opConcat:
		return l.part(n, at)
	case l.repeats(at):
		return l.load(n, at, whyRepeats)
	case l.segmentOf(n) != l.task.segment:
		return l.load(n, at, whyBudget)
	case n.op == opPairs:
		return l.pairs(n, at)
	}
	var args []ir.Ref
	for _, operand := range n.in[:n.operands] {
		args = append(args, l.element(operand, at)...)
	}
	return l.call(n.fn, args, n.in[n.operands:], func(table int, index ir.Ref) ir.Ref {
		if table > 0 || n.cols == 0 {
			return index
		}
		cols := l.b.Word(uint32(n.cols))
		return l.b.Select(l.b.Op(ir.ULt, index, cols), l.b.Op(ir.Add, l.b.Op(ir.Mul, l.index(at), cols), index), l.b.Word(ir.True))
	})
}

func (l *lowerer) view(n *Node, at affine) []ir.Ref {
	row, col, ok := l.split(at, n.cols)
	if !ok {
		return l.load(n, at, whyLayout)
	}
	return l.element(n.in[0], affine{offset: n.offset}.plus(row.times(n.rowStride)).plus(col.times(n.colStride)))
}

func (l *lowerer) part(n *Node, at affine) []ir.Ref {
	k, _ := slices.BinarySearch(n.ends, at.offset+1)
	within := at.plus(affine{offset: n.in[k].Len - n.ends[k]})
	if l.last(within) >= n.in[k].Len {
		return l.load(n, at, whyLayout)
	}
	return l.element(n.in[k], within)
}

// call inlines fn. locate turns each index that fn gathers at into an index of the whole table.
func (l *lowerer) call(fn *Fn, args []ir.Ref, tables []*Node, locate func(table int, index ir.Ref) ir.Ref) []ir.Ref {
	return l.b.Copy(fn.f, fn.f.Results, ir.Env{Params: args, Gather: func(_ ir.Type, table int, index ir.Ref) ir.Ref {
		if locate != nil {
			index = locate(table, index)
		}
		return l.gather(tables[table], index, fn.unchecked)
	}})
}

// gather reads in step where it can: then the table need not be stored, nor be on a device all at once.
func (l *lowerer) gather(table *Node, index ir.Ref, unchecked bool) ir.Ref {
	const reach = 6
	t := table.Types[0]
	if at, ok := l.affineOf(index, reach); ok && l.last(at) < table.Len && (!l.inTerm || at.row == 0 || at.col == 0) {
		return l.element(table, at)[0]
	}
	if table.Len == 0 {
		return l.b.Require(l.b.Const(t, 0), l.b.Bool(false), ir.FaultIndex)
	}
	slot := ir.Position(&l.tables, table)
	l.why[table] = whyTable
	if unchecked {
		return l.b.Gather(t, slot, index)
	}
	length := l.input(input{kind: Uniform, at: affine{offset: table.Len}})
	return l.b.Require(l.b.Gather(t, slot, index), l.b.Op(ir.ULt, index, length), ir.FaultIndex)
}

func (l *lowerer) pairs(n *Node, at affine) []ir.Ref {
	row, col, ok := l.split(at, n.cols)
	separate := row.col == 0 && col.row == 0 || row.row == 0 && col.col == 0
	if !ok || !separate || !l.takesTerm(n) {
		return l.load(n, at, whyPairs)
	}
	l.inTerm, l.depth, l.termDepth = true, n.depth, n.depth
	var args []ir.Ref
	for k, w := range n.walks {
		args = append(args, l.element(n.in[k], row.times(w.Row).plus(col.times(w.Col)).plus(affine{depth: w.Depth}))...)
	}
	terms, faults := l.b.CallChecked(l.b.Func(l.call(n.fn, args, n.in[n.operands:], nil)...))
	l.inTerm, l.depth = false, 1

	sums := make([]ir.Ref, len(terms))
	for k, term := range terms {
		sums[k] = l.b.Guard(l.sum(term), l.anyOf(faults))
	}
	return sums
}

func (l *lowerer) takesTerm(n *Node) bool {
	t := l.task
	switch {
	case t.node == n:
		return true
	case l.inTerm || n.depth > n.depthLeaf || l.termDepth != 0 && l.termDepth != n.depth:
		return false
	}
	reduces := t.sink.Kind == Best || t.sink.Kind == Fold && t.node.sink == Fold && t.node.reducer.Commutes
	return t.sink.Kind == Store || reduces && t.rows >= minPairRows
}

func (l *lowerer) sum(term ir.Ref) ir.Ref {
	if l.b.Node(term).Op == ir.Const && l.b.Node(term).Imm == 0 {
		return term
	}
	return l.input(input{kind: TermSum, t: l.b.Node(term).Type, word: ir.Position(&l.terms, term)})
}

// anyOf returns the faults of any term. Terms can only be added up, so each fault is counted.
func (l *lowerer) anyOf(faults ir.Ref) ir.Ref {
	all := l.b.Word(0)
	for _, fault := range []ir.Fault{ir.FaultIndex, ir.FaultLoop} {
		bit := l.b.Word(uint32(fault))
		none := l.b.Op(ir.Eq, l.sum(l.b.Op(ir.And, faults, bit)), l.b.Word(0))
		all = l.b.Op(ir.Or, all, l.b.Select(none, l.b.Word(0), bit))
	}
	return all
}
