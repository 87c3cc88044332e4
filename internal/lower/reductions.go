package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// aggregate returns the definition of the operation's reduction.
func (o *operation) aggregate() aggregate {
	switch o.Reduction {
	case graph.Sum:
		return o.byField(o.summing)
	case graph.Product:
		return o.byField(o.multiplying)
	case graph.Min:
		return o.byField(func(s, _ graph.Scalar) aggregate { return o.extreme(s, "min") })
	case graph.Max:
		return o.byField(func(s, _ graph.Scalar) aggregate { return o.extreme(s, "max") })
	case graph.SumBy:
		return o.byField(o.summingBy)
	case graph.Mean:
		return o.statistic(o.averaging)
	case graph.Variance:
		return o.statistic(o.finishedFold("moments", "variance", ifEmpty))
	case graph.StdDev:
		return o.statistic(o.finishedFold("moments", "deviation", ifEmpty))
	case graph.LogSumExp:
		return o.statistic(o.finishedFold("soft", "logSumExp", raises(nothing)))
	case graph.Quantile:
		return o.statistic(o.quantile)
	case graph.Count:
		return o.countingRows()
	case graph.ArgMin:
		return o.extremeIndex("argMin")
	case graph.ArgMax:
		return o.extremeIndex("argMax")
	case graph.Any, graph.Every:
		return o.searching()
	case graph.Find:
		return o.finding()
	case graph.Smallest:
		return o.ranking(ascending)
	case graph.Largest:
		return o.ranking(descending)
	case graph.Bincount:
		return o.countingKeys(func(c columns) *fuse.Node { return o.checkedKeys(c, c.in[len(c.in)-1]) })
	case graph.Histogram:
		return o.countingKeys(o.bins)
	case graph.MeanBy:
		return o.statistic(o.averagingBy)
	case graph.Distinct:
		return o.distinctKeys()
	case graph.CombineBy:
		return o.combiningBy()
	case graph.Combine:
		return o.combining()
	}
	panic("lower: no aggregate for " + o.Reduction.String())
}

// byField reduces each field that is needed by itself. Each aggregate that define returns for a scalar and that
// of its result takes the former as a number, and gives the latter.
func (o *operation) byField(define func(from, to graph.Scalar) aggregate) aggregate {
	var each []aggregate
	for k, f := range o.input().Fields {
		if result := o.resultType().Fields[k]; o.isPartial() || !o.Type.IsRecord() || o.needs.hasField(result) {
			a := define(f.Scalar, result.Scalar)
			update := a.update
			a.update = func(c columns) *fuse.Node { return update(c.with(c.in[0].field(o.g, f))) }
			each = append(each, a)
		}
	}
	return o.sideBySide(o.noRows(slot.One), each...)
}

// sideBySide is the aggregate with the states and the results of several. None is an input of theirs without rows.
func (o *operation) sideBySide(none columns, each ...aggregate) aggregate {
	g, ends := o.g, []int{0} // of each state
	for k, a := range each {
		ends = append(ends, ends[k]+len(a.update(none).Types))
	}
	own := func(state *fuse.Node, k int) *fuse.Node { return g.Project(state, ends[k], ends[k+1]-ends[k]) }
	all := func(of func(k int) *fuse.Node) *fuse.Node {
		nodes := make([]*fuse.Node, len(each))
		for k := range nodes {
			nodes[k] = of(k)
		}
		return g.Zip(nodes...)
	}

	a := each[0]
	a.update = func(c columns) *fuse.Node { return all(func(k int) *fuse.Node { return each[k].update(c) }) }
	a.merge = func(earlier, later *fuse.Node) *fuse.Node {
		return all(func(k int) *fuse.Node { return each[k].merge(own(earlier, k), own(later, k)) })
	}
	a.finish = func(state *fuse.Node, n count) *fuse.Node {
		return all(func(k int) *fuse.Node { return each[k].finished(own(state, k), n) })
	}
	return a
}

// statistic computes a float from scalars, in float64 if either they or the result have that type.
func (o *operation) statistic(define func(library) aggregate) aggregate {
	g, from, to := o.g, o.input().Fields[0], o.resultType().Scalar()
	lib := library{t: arithmetic(from.Scalar), float: to}
	if from.Scalar == graph.F64 || from.IsFloat() && to == graph.F64 {
		lib = libraryOf(graph.F64)
	}
	inner := define(lib)
	a := inner
	a.update = func(c columns) *fuse.Node {
		x := c.in[0].field(g, from)
		converted := convert(g, x.values(g), arithmetic(from.Scalar), lib.t)
		return inner.update(c.with(matrixOf(g, converted, x.rows, x.cols)))
	}
	a.finish = func(state *fuse.Node, n count) *fuse.Node { return rounded(g, inner.finished(state, n), lib.float, to) }
	return a
}

// folding is the aggregate whose state is that of a reducer of the library.
func (o *operation) folding(lib library, name string) aggregate {
	update := func(c columns) *fuse.Node {
		return o.fold(c, reducerOf(reduction{lib, name, c.mask != nil}), elements(c.operands(o.g)...))
	}
	return aggregate{update: update, merge: o.mergeBy(lib, name+"Merge")}
}

func (o *operation) finishedFold(name, finish string, fault faultRule) func(library) aggregate {
	return func(lib library) aggregate { return o.finishedBy(o.folding(lib, name), lib, finish, fault) }
}

// faultRule returns the fault that finishing can raise, or noCheck if the number of rows rules it out.
type faultRule func(count) ir.Fault

func raises(fault ir.Fault) faultRule { return func(count) ir.Fault { return fault } }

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
func (o *operation) finishedBy(a aggregate, lib library, name string, fault faultRule) aggregate {
	a.finish = func(state *fuse.Node, n count) *fuse.Node { return lib.checked(o.g, name, fault(n), state) }
	return a
}

// converted converts the result of a.
func (o *operation) converted(a aggregate, from, to graph.Scalar) aggregate {
	inner := a
	a.finish = func(state *fuse.Node, n count) *fuse.Node { return convert(o.g, inner.finished(state, n), from, to) }
	return a
}

// typeList is some types, in a form that can be a key.
type typeList string

var unlessEmptyFn = memo(func(types typeList) *fuse.Fn {
	var b ir.Builder
	values := b.Params(0, []ir.Type(types))
	isSome := counts.inline(&b, "isSome", b.Params(len(values), twoWords)...)[0]
	for k, value := range values {
		values[k] = b.Require(value, isSome, ir.FaultEmpty)
	}
	return fuse.NewFn(b.Func(values...), 0)
})

func (o *operation) unlessEmpty(values *fuse.Node, n count) *fuse.Node {
	if ifEmpty(n) == noCheck {
		return values
	}
	return o.g.Map(unlessEmptyFn(typeList(values.Types)), values.Len, values, n.node)
}

func (o *operation) extreme(s graph.Scalar, name string) aggregate {
	a := o.folding(libraryOf(arithmetic(s)), name)
	a.counts, a.finish = true, o.unlessEmpty
	if s == graph.Bool {
		return o.converted(a, graph.U32, s)
	}
	return a
}

func (o *operation) summing(from, to graph.Scalar) aggregate {
	lib := libraryOf(from)
	switch {
	case from.IsFloat():
		return o.converted(o.folding(lib, "sum"), lib.t, to)
	case to == graph.I64:
		return o.finishedBy(o.exactSum(lib, from), lib, "totalAsLong", raises(ir.FaultOverflow))
	}
	return o.converted(o.finishedBy(o.exactSum(lib, from), lib, "totalAs", raises(ir.FaultOverflow)), lib.t, to)
}

// exactSum is the aggregate whose state is a Total.
func (o *operation) exactSum(lib library, of graph.Scalar) aggregate {
	sum, total := "sum", "totalOf"
	if of.IsNarrow() || of == graph.Bool {
		sum, total = "short", "totalOfShort"
	}
	partial := o.folding(lib, sum).update
	update := func(c columns) *fuse.Node { return lib.apply(o.g, total, partial(c)) }
	return aggregate{update: update, merge: o.mergeBy(lib, "totalMerge")}
}

func (o *operation) multiplying(from, to graph.Scalar) aggregate {
	fault := ir.FaultOverflow
	if from.IsFloat() {
		fault = nothing
	}
	lib := libraryOf(from)
	a := o.finishedFold("product", "product", raises(fault))(lib)
	if lib.t == graph.F32 && o.l.limits.FewThreads {
		wide := o.folding(lib, "wideProduct").update
		a.update = func(c columns) *fuse.Node { return lib.apply(o.g, "productOfWide", wide(c)) }
	}
	return o.converted(a, from.Computed(), to)
}

func (o *operation) averaging(lib library) (a aggregate) {
	if lib.t.IsFloat() {
		a = o.folding(lib, "mean")
	} else {
		a = o.exactSum(lib, o.input().Scalar())
	}
	a.counts = true
	a.finish = func(state *fuse.Node, n count) *fuse.Node { return lib.checked(o.g, "mean", ifEmpty(n), state, n.node) }
	return a
}

// countingRows has no state of its own, since every aggregate can be told the count.
func (o *operation) countingRows() aggregate {
	a := stateless(func(n count) *fuse.Node { return n.node })
	a.counts = true
	return a
}

func stateless(result func(n count) *fuse.Node) aggregate {
	return aggregate{
		update: func(columns) *fuse.Node { return fuse.Empty(oneWord) },
		merge:  func(earlier, _ *fuse.Node) *fuse.Node { return earlier },
		finish: func(_ *fuse.Node, n count) *fuse.Node { return result(n) },
	}
}

// foldRanked runs a reducer that takes each element with its row in the chunk.
func (o *operation) foldRanked(c columns, lib library, name string) *fuse.Node {
	rows := perColumn(o.g, indices(o.g, c.rows()), c.in[0].cols)
	return o.fold(c, lib.reducer(name), elements(c.values(o.g), rows))
}

func (o *operation) extremeIndex(name string) aggregate {
	g, field := o.g, o.input().Fields[0]
	lib := libraryOf(arithmetic(field.Scalar))
	update := func(c columns) *fuse.Node {
		best := o.foldRanked(c.with(c.in[0].field(g, field)), lib, name)
		if c.width > 0 {
			best = lib.apply(g, "countedFrom", best, indices(g, best.Len))
		}
		return lib.apply(g, "placed", best, wide(g, c.first))
	}
	finish := func(state *fuse.Node, n count) *fuse.Node {
		index := lib.checked(g, "placeOf", ifEmpty(n), state, n.node)
		if o.Type.Scalar() == graph.U32 {
			return counts.checked(g, "narrowIndex", ifWide(n), index)
		}
		return index
	}
	after := func(state, rows *fuse.Node) *fuse.Node { return lib.apply(g, "placedAfter", state, rows) }
	return aggregate{update: update, merge: o.mergeBy(lib, name+"OfParts"), finish: finish, after: after}
}

// searching looks for an element that holds, for Any, or for one that does not.
func (o *operation) searching() aggregate {
	a, verdict := o.folding(counts, "any"), "isSet"
	if o.Reduction == graph.Every {
		anyHolds := a.update
		a.update = func(c columns) *fuse.Node {
			return anyHolds(c.with(flowOf(counts.apply(o.g, "inverted", c.in[0].parts[0]))))
		}
		verdict = "isZero"
	}
	a.decided = func(found *fuse.Node) *fuse.Node { return found }
	return o.finishedBy(a, counts, verdict, raises(nothing))
}

func (o *operation) finding() aggregate {
	g := o.g
	update := func(c columns) *fuse.Node {
		return counts.apply(g, "foundAt", o.foldRanked(c, counts, "find"), wide(g, c.first))
	}
	decided := func(index *fuse.Node) *fuse.Node { return counts.apply(g, "isFound", index) }
	after := func(index, rows *fuse.Node) *fuse.Node { return counts.apply(g, "foundAfter", index, rows) }
	return aggregate{update: update, merge: o.mergeBy(counts, "firstFound"), decided: decided, after: after}
}

// resultParts returns those of the finished state of a Reduce. By field, that has just the ones which are needed.
func (o *operation) resultParts(result *fuse.Node) []*fuse.Node {
	columns := o.g.Split(result)
	for k := 0; len(columns) < len(o.needs); k++ {
		if !o.needs[k] {
			columns = slices.Insert(columns, k, nil)
		}
	}
	return columns
}
