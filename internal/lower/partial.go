package lower

import (
	"errors"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The state of an aggregate can leave a run as words, and another run can take it up.

func (s *step) isPartial() bool { return s.Is(graph.Pauses | graph.Resumes) }

func (o *operation) resumption() graph.Resumption[int] {
	sides := o.sides()
	if o.isByLabel() {
		sides = sides[:len(sides)-1]
	}
	return graph.ResumptionIn(sides)
}

// resultType returns that of the finished aggregate.
func (o *operation) resultType() *graph.Type {
	if o.isPartial() {
		return o.l.stage.steps[o.resumption().Example].Type
	}
	return o.Type
}

func (o *operation) wordsOfState(state *fuse.Node, _ count) *fuse.Node {
	return o.g.Map(toWordsFn(typeList(state.Types)), state.Len, state)
}

var toWordsFn = memo(func(types typeList) *fuse.Fn {
	var b ir.Builder
	var words []ir.Ref
	for k, value := range b.Params(0, []ir.Type(types)) {
		switch ir.Type(types[k]) {
		case ir.Word:
			words = append(words, value)
		case ir.Bool:
			words = append(words, asWord(&b, value))
		case ir.Float:
			words = append(words, b.Op(ir.Bits, value))
		case ir.Double:
			words = append(words, b.Op(ir.Low, value), b.Op(ir.High, value))
		}
	}
	return fuse.NewFn(b.Func(words...), 0)
})

var fromWordsFn = memo(func(types typeList) *fuse.Fn {
	var b ir.Builder
	var values []ir.Ref
	words := b.Params(0, slices.Repeat(oneWord, ir.Words([]ir.Type(types))))
	for _, t := range []ir.Type(types) {
		switch t {
		case ir.Word:
			values = append(values, words[0])
		case ir.Bool:
			values = append(values, asBool(&b, words[0]))
		case ir.Float:
			values = append(values, b.Op(ir.FromBits, words[0]))
		case ir.Double:
			values = append(values, b.Op(ir.Join, words[0], words[1]))
		}
		words = words[t.Words():]
	}
	return fuse.NewFn(b.Func(values...), 0)
})

// fitsState is a [graph.Rule].
func fitsState(size, wanted int) error {
	if size != wanted {
		return errors.New("a partial result holds a state of another size")
	}
	return nil
}

// stateIn undoes wordsOfState for a side input.
func (o *operation) stateIn(side int, types []ir.Type) *fuse.Node {
	g, words, width := o.g, o.l.arrays[side].parts[0], slot.Const(ir.Words(types))
	length := words.Len.Over(width)
	o.l.check(fitsState, words.Len, length.Times(width))
	if length.Is(slot.Zero) {
		return fuse.Empty(types)
	}
	var columns []*fuse.Node
	for k := range ir.Words(types) {
		columns = append(columns, g.View(words, slot.One, length, fuse.Strides{Offset: slot.Const(k), Col: width}))
	}
	return g.Map(fromWordsFn(typeList(types)), length, columns...)
}

// resume returns the merge of the two states, and how many rows that has taken in.
func (o *operation) resume(a aggregate) (*fuse.Node, count) {
	g, from, c := o.g, o.resumption(), o.align()
	initial := a.update(o.noRows(c.in[0].cols))
	earlier, later := o.stateIn(from.Earlier, initial.Types), o.stateIn(from.Later, initial.Types)
	if o.isByLabel() {
		labels := c.in[len(c.in)-1].parts[0]
		o.l.check(fitsState, earlier.Len.Plus(later.Len), labels.Len)
		split := slot.Lesser(earlier.Len, labels.Len)
		earlier = o.byItsLabels(earlier, g.Slice(labels, slot.Zero, split), initial)
		later = o.byItsLabels(later, g.Slice(labels, split, labels.Len.Minus(split)), initial)
	}
	counted := o.l.arrays[from.Counts]
	rowsAt := func(k int) *fuse.Node { return counted.slice(g, slot.Const(k), slot.One).values(g) }

	state := initial
	for k, part := range []*fuse.Node{earlier, later} {
		if part.IsEmpty() {
			continue
		}
		if !a.reorders {
			if o.l.check(fitsState, part.Len, initial.Len); !part.Len.Is(initial.Len) {
				continue
			}
		}
		if k > 0 && a.after != nil {
			part = a.after(part, rowsAt(0))
		}
		if state != initial {
			part = a.merge(state, part)
		}
		state = part
	}
	return state, count{node: rowsAt(1)}
}

// byItsLabels returns a table in which the states of some groups lie at their labels, and the rest are initial.
func (o *operation) byItsLabels(states, labels, initial *fuse.Node) *fuse.Node {
	if labels.IsEmpty() || states.IsEmpty() {
		return fuse.Empty(initial.Types)
	}
	g := o.g
	holders := greatestBy(g, initial.Len, labels, g.Iota(slot.One, labels.Len))
	held := gatherNearest(g, states, counts.apply(g, "previous", holders))
	return g.Map(orElseFn(typeList(initial.Types)), initial.Len, held, holders, initial)
}
