package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// aggregate returns the definition of the operation's reduction.
func (o *operation) aggregate() aggregate {
	t := o.elementType()
	switch o.Reduction {
	case graph.Sum:
		return o.summing(t)
	case graph.Product:
		if t == graph.F32 {
			return o.finishedBy(o.folding(t, "product"), t, "product", always(0))
		}
		return o.finishedBy(o.folding(t, "product"), t, "product", always(ir.FaultOverflow))
	case graph.Min:
		return o.extreme(t, "min")
	case graph.Max:
		return o.extreme(t, "max")
	case graph.Mean:
		if t == graph.F32 {
			return o.finishedWithCount(o.folding(t, "mean"), t, "mean")
		}
		return o.finishedWithCount(o.exactSum(t), t, "mean")
	case graph.Variance:
		return o.finishedBy(o.folding(t, "moments"), t, "variance", ifEmpty)
	case graph.StdDev:
		return o.finishedBy(o.folding(t, "moments"), t, "deviation", ifEmpty)
	case graph.LogSumExp:
		return o.finishedBy(o.folding(t, "soft"), t, "logSumExp", always(0))
	case graph.Count:
		return o.countingRows()
	case graph.ArgMin:
		return o.extremeIndex(t, "argMin")
	case graph.ArgMax:
		return o.extremeIndex(t, "argMax")
	case graph.Quantile:
		return o.quantile(t)
	case graph.Any, graph.Every:
		return o.searching()
	case graph.Find:
		return o.finding()
	case graph.Smallest:
		return o.ranking(t, ascending)
	case graph.Largest:
		return o.ranking(t, descending)
	case graph.Bincount:
		return o.countingKeys(func(c columns) *fuse.Node { return o.checkedKeys(c, c.in[0]) })
	case graph.Histogram:
		return o.countingKeys(func(c columns) *fuse.Node { return o.bins(t, c) })
	case graph.SumBy:
		return o.summingBy(t)
	case graph.CombineBy:
		return o.combiningBy(t)
	}
	return o.combining()
}

// folding is the aggregate whose state is that of a reducer of the library.
func (o *operation) folding(t graph.Scalar, name string) aggregate {
	update := func(c columns) *fuse.Node {
		return o.fold(c, reducerOf(reduction{t, name, c.mask != nil}), elements(c.operands(o.g)...))
	}
	return aggregate{update: update, merge: o.mergeBy(t, name+"Merge")}
}

// faultRule returns the fault that finishing can raise, or noCheck if the number of rows rules it out.
type faultRule func(count) ir.Fault

func always(fault ir.Fault) faultRule { return func(count) ir.Fault { return fault } }

// ifEmpty is for a result that needs a row.
func ifEmpty(n count) ir.Fault {
	if n.isKnown && n.known.Exceeds(0) {
		return noCheck
	}
	return ir.FaultEmpty
}

// ifWide is for a 32-bit result that is at most the number of rows.
func ifWide(n count) ir.Fault {
	if n.isKnown && highWord(n.known).Is(slot.Zero) {
		return noCheck
	}
	return ir.FaultOverflow
}

// finishedBy gives a the finish that is a function of the library.
func (o *operation) finishedBy(a aggregate, t graph.Scalar, name string, fault faultRule) aggregate {
	a.finish = func(state *fuse.Node, n count) []*fuse.Node {
		return []*fuse.Node{checked(o.g, t, name, fault(n), state)}
	}
	return a
}

// finishedWithCount is finishedBy for a function that takes the count too, and fails if it is 0.
func (o *operation) finishedWithCount(a aggregate, t graph.Scalar, name string) aggregate {
	a.counts = true
	a.finish = func(state *fuse.Node, n count) []*fuse.Node {
		return []*fuse.Node{checked(o.g, t, name, ifEmpty(n), state, n.node)}
	}
	return a
}

func (o *operation) unlessEmpty(values *fuse.Node, n count) *fuse.Node {
	if ifEmpty(n) == noCheck {
		return values
	}
	return checked(o.g, o.elementType(), "unlessEmpty", ir.FaultEmpty, values, n.node)
}

func (o *operation) extreme(t graph.Scalar, name string) aggregate {
	a := o.folding(t, name)
	a.counts = true
	a.finish = func(state *fuse.Node, n count) []*fuse.Node { return []*fuse.Node{o.unlessEmpty(state, n)} }
	return a
}

func (o *operation) summing(t graph.Scalar) aggregate {
	switch o.Type.Scalar() {
	case graph.F32:
		return o.folding(t, "sum")
	case graph.I64:
		return o.finishedBy(o.exactSum(t), t, "totalAsWide", always(ir.FaultOverflow))
	}
	return o.finishedBy(o.exactSum(t), t, "totalAs", always(ir.FaultOverflow))
}

func (o *operation) exactSum(t graph.Scalar) aggregate {
	wideSum := o.folding(t, "sum").update
	update := func(c columns) *fuse.Node { return apply(o.g, t, "totalOfWide", wideSum(c)) }
	return aggregate{update: update, merge: o.mergeBy(t, "totalMerge")}
}

// countingRows has no state of its own, since every aggregate can be told the count.
func (o *operation) countingRows() aggregate {
	return aggregate{
		update: func(columns) *fuse.Node { return fuse.Empty(oneWord) },
		merge:  func(earlier, _ *fuse.Node) *fuse.Node { return earlier },
		finish: func(_ *fuse.Node, n count) []*fuse.Node { return []*fuse.Node{n.node} },
		counts: true,
	}
}

// foldRanked runs a reducer that takes each element with its row in the chunk.
func (o *operation) foldRanked(c columns, t graph.Scalar, name string) *fuse.Node {
	rows := perColumn(o.g, indices(o.g, c.rows()), c.in[0].cols)
	return o.fold(c, reducerOf(reduction{t: t, name: name}), elements(c.values(o.g), rows))
}

func (o *operation) extremeIndex(t graph.Scalar, name string) aggregate {
	g := o.g
	update := func(c columns) *fuse.Node { return apply(g, t, "placed", o.foldRanked(c, t, name), wide(g, c.first)) }
	finish := func(state *fuse.Node, n count) []*fuse.Node {
		index := checked(g, t, "wideIndex", ifEmpty(n), state, n.node)
		if o.Type.Scalar() == graph.U32 {
			index = checked(g, graph.U32, "narrowIndex", ifWide(n), index)
		}
		return []*fuse.Node{index}
	}
	return aggregate{update: update, merge: o.mergeBy(t, name+"OfParts"), finish: finish}
}

// searching looks for an element that holds, for Any, or for one that does not.
func (o *operation) searching() aggregate {
	a, verdict := o.folding(graph.U32, "any"), "isSet"
	if o.Reduction == graph.Every {
		anyHolds := a.update
		a.update = func(c columns) *fuse.Node {
			c.in = []array{matrixOf(apply(o.g, graph.U32, "inverted", c.in[0].values()), c.rows(), slot.One)}
			return anyHolds(c)
		}
		verdict = "isZero"
	}
	a.decided = func(found *fuse.Node) *fuse.Node { return found }
	return o.finishedBy(a, graph.U32, verdict, always(0))
}

func (o *operation) finding() aggregate {
	g := o.g
	update := func(c columns) *fuse.Node {
		return apply(g, graph.U32, "foundAt", o.foldRanked(c, graph.U32, "find"), wide(g, c.first))
	}
	decided := func(index *fuse.Node) *fuse.Node { return apply(g, graph.U32, "isFound", index) }
	return aggregate{update: update, merge: o.mergeBy(graph.U32, "firstFound"), decided: decided}
}
