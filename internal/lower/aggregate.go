package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// aggregate is a reduction of each column of its input. Its state is an array whose values are
// described by its types. The same record serves flows, rows, windows, groups and streams.
type aggregate struct {
	// update returns the state of some rows alone. For no rows that is the initial state.
	update func(c columns) *fuse.Node
	// merge returns the state of two runs of rows that follow each other.
	merge func(earlier, later *fuse.Node) *fuse.Node
	// finish returns the result. If it is nil, that is the state.
	finish func(state *fuse.Node, n count) *fuse.Node
	// after, where a state holds indices, returns it as if some rows had come before. Those are a 64-bit scalar.
	after func(state, rows *fuse.Node) *fuse.Node
	// decided, for a search, returns a word that is not 0 once further rows can change nothing.
	decided func(state *fuse.Node) *fuse.Node
	// counts says that finish needs the number of rows.
	counts bool
	// reorders says that merge does not go element by element.
	reorders bool
	// maxRows is the most that update takes, if not the default.
	maxRows int
}

// defaultMaxRows lets an index or a count within one update fit an int32.
const defaultMaxRows = 1 << 30

// columns is what an aggregate is given.
type columns struct {
	chunk
	// full, if not zero, is the number of columns that the schedule is chosen for.
	full slot.Int
	// width, if not 0, asks for a state for each run of so many rows, of the one column.
	width int
}

// domain has a row for each column, since sinks reduce rows.
func (c columns) domain() fuse.Domain { return fuse.Domain{Rows: c.in[0].cols, Cols: c.in[0].rows} }

// values returns the first input, laid out for the domain.
func (c columns) values(g *fuse.Graph) *fuse.Node { return c.in[0].transposed(g).values(g) }

// with returns c with another first input.
func (c columns) with(first array) columns {
	c.in = append([]array{first}, c.in[1:]...)
	return c
}

// operands returns the values, after the mask if there is one.
func (c columns) operands(g *fuse.Graph) []*fuse.Node {
	if c.mask != nil {
		return []*fuse.Node{c.mask, c.values(g)}
	}
	return []*fuse.Node{c.values(g)}
}

func (o *operation) fold(c columns, r *fuse.Reducer, e fuse.Elements) *fuse.Node {
	if c.width > 0 {
		return o.g.Roll(r, c.width, e)
	}
	d := c.domain()
	if c.full != slot.Zero {
		d.Whole = fuse.Extent{Rows: c.full, Cols: d.Cols}
	}
	return o.g.Fold(r, d, e)
}

// count is a number of rows.
type count struct {
	// node is a 64-bit scalar.
	node *fuse.Node
	// known is the same number, unless there was a mask.
	known   slot.Int
	isKnown bool
}

func knownCount(g *fuse.Graph, rows slot.Int) count { return count{wide(g, rows), rows, true} }

// counting is the aggregate that counts where the mask holds.
func (o *operation) counting() aggregate {
	update := func(c columns) *fuse.Node {
		kept := o.g.Fold(counts.reducer("count"), fuse.Line(c.rows()), elements(c.mask))
		return counts.apply(o.g, "longCount", kept)
	}
	return aggregate{update: update, merge: o.mergeBy(counts, "longCountMerge")}
}

// mergeBy returns the merge that is a function of the library.
func (o *operation) mergeBy(lib library, name string) func(earlier, later *fuse.Node) *fuse.Node {
	return func(earlier, later *fuse.Node) *fuse.Node { return lib.apply(o.g, name, earlier, later) }
}

// stateOf returns the state of any number of rows.
func (o *operation) stateOf(a aggregate, c columns) *fuse.Node {
	most := a.maxRows
	if most == 0 {
		most = defaultMaxRows
	}
	if !c.rows().Exceeds(most) {
		return a.update(c)
	}
	cut := slot.Const(c.rows().CeilOver(slot.Const(most)).Fix() / 2 * most)
	earlier, later := c, c
	earlier.chunk, later.chunk = c.slice(o.g, slot.Zero, cut), c.slice(o.g, cut, c.rows().Minus(cut))
	return a.merge(o.stateOf(a, earlier), o.stateOf(a, later))
}

// resultsPerColumn returns how many results a Reduce gives for a column of the given length.
func (s *step) resultsPerColumn(length slot.Int) slot.Int {
	switch s.Reduction {
	case graph.Smallest, graph.Largest:
		return slot.Lesser(slot.Const(s.Items), length)
	case graph.Bincount, graph.SumBy, graph.CombineBy, graph.Histogram:
		return slot.Const(s.Items)
	}
	return slot.One
}

func (o *operation) reduce() array {
	a := o.aggregate()
	if o.Is(graph.Pauses) {
		a.finish = o.wordsOfState
	}
	if o.isByLabel() {
		a = o.byLabel(a)
	}
	if o.Is(graph.Resumes) {
		return o.flowOfResult(a.finished(o.resume(a)))
	}
	if o.l.stage.role == finishing && o.isRoot {
		return o.flowOfResult(o.finishTower(a))
	}
	if o.rolls() {
		return o.roll(a)
	}
	c := columns{chunk: o.align()}
	if o.isRoot {
		o.addToTower(a, c)
		return array{}
	}
	if !o.Is(graph.InRows) {
		return o.flowOfResult(a.finished(o.stateOfParts(a, c), o.countOf(c)))
	}

	x := c.in[0]
	return array{o.resultParts(o.rowResults(a, x)), x.rows, o.resultsPerColumn(x.cols)}
}

func (o *operation) flowOfResult(result *fuse.Node) array {
	if o.Is(graph.Pauses) {
		return array{[]*fuse.Node{result}, result.Len, slot.Const(len(result.Types))}
	}
	return array{o.resultParts(result), result.Len, slot.One}
}

func (o *operation) countOf(c columns) count {
	if c.mask == nil {
		return knownCount(o.g, c.rows())
	}
	return count{node: o.stateOf(o.counting(), c)}
}

func (a aggregate) finished(state *fuse.Node, n count) *fuse.Node {
	if a.finish == nil {
		return state
	}
	return a.finish(state, n)
}
