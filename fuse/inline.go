package fuse

import (
	"slices"
	"sort"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// inliner builds the body of one kernel: it pulls each element from the node beneath,
// at an affine index, down to the nodes that are stored.
type inliner struct {
	planner *planner
	space   space
	task    *task

	b         ir.Builder
	known     map[element][]ir.Ref
	inputs    []input
	positions map[input]int // in inputs
	tables    []*Node
	why       map[*Node]string
	// faults holds the bits that a word of faults can have, for those that have been looked at.
	faults map[ir.Ref]ir.Fault

	terms     []ir.Ref
	termDepth slot.Int
	// termWhole has the rows of the whole Pairs, along the axis that follows them.
	termWhole Extent
	inTerm    bool
	// decodes says that the term reads halves and bytes as they are stored, however often.
	decodes bool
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
	node *Node // of a Load
	word int   // of node; for a TermSum, the term
	at   affine
}

func (l *inliner) input(in input) ir.Ref {
	if in.t == ir.Bool {
		in.t = ir.Word
		return l.isSet(l.input(in))
	}
	position, ok := l.positions[in]
	if !ok {
		position = len(l.inputs)
		l.positions[in] = position
		l.inputs = append(l.inputs, in)
	}
	return l.b.Input(in.t, position)
}

// isSet returns the Bool that a stored word stands for.
func (l *inliner) isSet(word ir.Ref) ir.Ref { return l.b.Op(ir.Not, l.b.Op(ir.Eq, word, l.b.Word(0))) }

func (l *inliner) uniform(t ir.Type, value slot.Int) ir.Ref {
	return l.input(input{kind: Uniform, t: t, at: affine{offset: value}})
}

func (l *inliner) index(at affine) ir.Ref { return l.input(input{kind: Index, at: at}) }

func (l *inliner) scalar(n *Node) []ir.Ref {
	refs := make([]ir.Ref, len(n.Types))
	words := n.words
	for k, t := range n.Types {
		if t == ir.Double {
			refs[k] = l.b.Op(ir.Join, l.uniform(ir.Word, words[0]), l.uniform(ir.Word, words[1]))
		} else {
			refs[k] = l.uniform(t, words[0])
		}
		words = words[t.Words():]
	}
	return refs
}

func (l *inliner) load(n *Node, at affine, why string) []ir.Ref {
	l.why[n] = why
	refs := make([]ir.Ref, len(n.Types))
	word := 0
	for k, t := range n.Types {
		refs[k] = l.input(input{Load, t, n, word, at})
		word += t.Words()
	}
	return refs
}

// op loads the words of a Double that lies in memory, since a backend may find it slow to take one apart.
func (l *inliner) op(op ir.Op, args ...ir.Ref) ir.Ref {
	n := l.b.Node(args[0])
	if op != ir.Low && op != ir.High || n.Op != ir.Input || l.inputs[n.Imm].kind != Load {
		return l.b.Op(op, args...)
	}
	word := l.inputs[n.Imm]
	if word.t = ir.Word; op == ir.High {
		word.word++
	}
	return l.input(word)
}

// element returns the values of n at an index.
func (l *inliner) element(n *Node, at affine) []ir.Ref {
	if n.Len.Is(slot.One) {
		at = affine{}
	}
	key := element{n, l.space.trim(at), l.inTerm}
	refs := l.known[key]
	// An earlier task may have loaded what this one writes, and then have had no use for it.
	if _, isLoaded := l.why[n]; refs == nil || isLoaded && l.computes(n) {
		refs = l.compute(n, key.at)
		l.known[key] = refs
	}
	return refs
}

func (l *inliner) compute(n *Node, at affine) []ir.Ref {
	switch {
	case n.op == opScalar:
		return l.scalar(n)
	case n.op == opIota:
		return []ir.Ref{l.index(at.plus(affine{offset: n.offset}))}
	case n.isInMemory() || l.planner.isFinish(n):
		return l.load(n, at, "")
	case l.planner.cuts.forced[n] != "" && !l.computes(n):
		return l.load(n, at, l.planner.cuts.forced[n])
	case n.op == opView:
		return l.view(n, at)
	case n.op == opConcat:
		return l.part(n, at)
	case n.op == opZip:
		return l.operands(n, at)
	case l.space.repeats(at) && !l.isCheaperThanAPass(n) && !l.decodesAnew(n):
		return l.load(n, at, whyRepeats)
	case n.op == opProject:
		return slices.Clip(l.element(n.in[0], at)[n.first:][:len(n.Types)])
	case l.planner.cuts.segmentOf(n) != l.task.segment:
		return l.load(n, at, whyBudget)
	case n.op == opPairs:
		return l.pairs(n, at)
	}
	return l.call(n, n.fn, l.operands(n, at), func(table int, index ir.Ref) ir.Ref {
		if table >= n.rowTables || n.items == 0 {
			return index
		}
		cols := l.b.Word(uint32(n.items))
		inRow := l.b.Op(ir.Add, l.b.Op(ir.Mul, l.index(at), cols), index)
		return l.b.Select(l.b.Op(ir.ULt, index, cols), inRow, l.b.Word(ir.True))
	})
}

func (l *inliner) operands(n *Node, at affine) (refs []ir.Ref) {
	for _, operand := range n.in[:n.operands] {
		refs = append(refs, l.element(operand, at)...)
	}
	return refs
}

// computes reports whether the task computes a node that others load. A fold of one that is stored
// to save later work does, since it can then share the pass that stores it.
func (l *inliner) computes(n *Node) bool {
	t := l.task
	return n == t.node || l.planner.cuts.forced[n] == whyForks && t.sink.Kind == Fold && t.node.in[0] == n
}

// isCheaperThanAPass reports whether n is one element that every point of a small domain can as well compute anew.
// That is how a reduction is finished within the kernel that uses it.
func (l *inliner) isCheaperThanAPass(n *Node) bool {
	const mostOperations = 32
	if n.op == opProject {
		return l.planner.isFinish(n.in[0]) || l.isCheaperThanAPass(n.in[0])
	}
	isLight := n.op == opMap && n.fn.operations <= mostOperations && n.fn.gathers == 0 && !n.fn.f.Has(ir.Loop)
	return isLight && !l.inTerm && n.Len.Is(slot.One) && !l.space.rows.Times(l.space.cols).Exceeds(smallLen)
}

func (l *inliner) decodesAnew(n *Node) bool { return l.decodes && n.isDecoding() }

func (l *inliner) view(n *Node, at affine) []ir.Ref {
	if n != l.task.node && n.isSmallPart() && !l.fitsPiece(n, at) {
		return l.load(n, at, whyLayout) // or else all that it is a part of would be stored
	}
	row, col, ok := affine{}, at, true
	if !n.isLinearView() {
		row, col, ok = l.space.split(at, n.Cols)
	}
	if !ok {
		return l.load(n, at, whyLayout)
	}
	return l.element(n.in[0], affine{offset: n.offset}.plus(row.times(n.rowStride)).plus(col.times(n.colStride)))
}

// fitsPiece reports whether an index stays within one piece of n, and follows its rows.
func (l *inliner) fitsPiece(n *Node, at affine) bool {
	pieces := l.planner.piecesOf(n)
	if isLine(pieces) {
		return true
	}
	pieces = clip(pieces, at.offset, l.space.last(at).Plus(slot.One))
	if len(pieces) != 1 || pieces[0].cols == slot.Zero {
		return len(pieces) == 1
	}
	_, _, ok := l.space.split(at.minus(affine{offset: pieces[0].start}), pieces[0].cols)
	return ok
}

func (l *inliner) part(n *Node, at affine) []ir.Ref {
	k := sort.Search(len(n.ends), func(k int) bool { return at.offset.Less(n.ends[k]) })
	if !l.space.last(at).Less(n.ends[k]) {
		return l.load(n, at, whyLayout)
	}
	if k > 0 {
		at.offset = at.offset.Minus(n.ends[k-1])
	}
	return l.element(n.in[k], at)
}

// call inlines a function of n. locate turns each index that it gathers at into an index of the whole table.
func (l *inliner) call(n *Node, fn *Fn, args []ir.Ref, locate func(table int, index ir.Ref) ir.Ref) []ir.Ref {
	_, tables := n.arguments()
	gather := func(_ ir.Type, table int, index ir.Ref) ir.Ref {
		if locate != nil {
			index = locate(table, index)
		}
		return l.gather(tables[table], index, n.site.ofTable(table), fn.unchecked)
	}
	guard := func(value, faults ir.Ref) ir.Ref { return l.b.Guard(value, l.marked(faults, n.site.Mark())) }
	return l.b.Copy(fn.f, fn.f.Results, ir.Env{Params: args, Gather: gather, Guard: guard, Op: l.op})
}

// gather reads in step where it can: then the table need not be stored, nor be on a device all at once.
func (l *inliner) gather(table *Node, index ir.Ref, site Site, unchecked bool) ir.Ref {
	const levels = 6 // of arithmetic in the index
	t := table.Types[0]
	if table.IsEmpty() {
		return l.b.Guard(l.b.Const(t, 0), l.fault(ir.FaultIndex|site.Mark()))
	}
	if at, ok := l.affineOf(index, levels); ok && l.space.last(at).Less(table.Len) {
		if !l.inTerm || at.row == slot.Zero || at.col == slot.Zero {
			return l.element(table, at)[0]
		}
	}
	l.why[table] = whyTable
	var value ir.Ref
	if number := ir.Position(&l.tables, table); t == ir.Bool {
		value = l.isSet(l.b.Gather(ir.Word, number, index))
	} else {
		value = l.b.Gather(t, number, index)
	}
	if unchecked || l.isClamped(index, table.Len) {
		return value
	}
	isInRange := l.b.Op(ir.ULt, index, l.uniform(ir.Word, table.Len))
	return l.b.Guard(value, l.b.Select(isInRange, l.b.Word(0), l.fault(ir.FaultIndex|site.Mark())))
}
