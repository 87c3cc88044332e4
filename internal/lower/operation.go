package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// operation is a step that is being lowered. Each is written once, for some rows that follow others.
// Outside a loop those are all of its rows, and it carries nothing.
type operation struct {
	*step
	l *lowering
	g *fuse.Graph
	// number is its position among the steps.
	number int
	// carry is nil outside a loop.
	carry *carry
}

// chunk is the rows that all inputs in step have reached.
type chunk struct {
	in []array
	// mask, if not nil, says which rows are really there.
	mask *fuse.Node
	// first is the number of rows before the chunk.
	first slot.Int
}

func (c chunk) rows() slot.Int { return c.in[0].rows }

func (l *lowering) step(k int) array {
	s := &l.stage.steps[k]
	if place, isStored := l.stage.loads[k]; isStored {
		return l.load(s.Type, place)
	}
	o := &operation{step: s, l: l, g: l.g, number: k}
	l.g.Site, l.origin = s.site, s.origin
	if l.stage.turn != nil {
		o.carry = l.stage.turn.carries[k]
	}
	switch s.Op {
	case graph.Source:
		rows, cols := l.slot(s.Rows), slot.Const(s.Width)
		return matrixOf(l.g.Source(wordsOf(s.Type.Scalar()), rows.Times(cols), s.Data), rows, cols)
	case graph.Range:
		return matrixOf(indices(l.g, l.slot(s.Rows)), l.slot(s.Rows), slot.One)
	case graph.Map:
		return o.evaluate(o.align())
	case graph.Pairs:
		return o.pairs(o.align())
	case graph.Filter:
		return o.compact(o.align())
	case graph.Scan:
		return o.scan(o.align())
	case graph.Reduce:
		return o.reduce()
	case graph.Sort:
		return o.sort(o.align())
	case graph.Slice:
		return o.slice(o.align())
	case graph.Reshape:
		return o.reshape()
	case graph.Transpose:
		return o.side(0).transposed(l.g)
	case graph.Concat:
		return o.concat()
	case graph.Pick:
		return o.pick(o.align())
	case graph.Field:
		x := o.align().in[0]
		return matrixOf(x.columns[s.Field], x.rows, x.cols)
	case graph.Collect:
		o.collect(o.align())
		return array{}
	}
	panic("lower: a " + s.Op.String() + " is always read from its place")
}

func (o *operation) side(k int) array { return o.l.arrays[o.sides()[k]] }

// elementType returns the type of the first input.
func (o *operation) elementType() graph.Scalar { return o.l.stage.steps[o.In[0]].Type.Scalar() }

// scalar returns one of the node's Numbers as a scalar.
func (o *operation) scalar(t graph.Scalar, k int) *fuse.Node {
	return o.g.Scalar(wordsOf(t), o.l.slot(o.Numbers[k]))
}

// fullRows returns how many rows the schedule is chosen for: in a chunk, those of the whole.
func (o *operation) fullRows(rows slot.Int) slot.Int {
	if o.carry == nil {
		return rows
	}
	return o.l.slot(o.carry.fullRows)
}

func (o *operation) compact(c chunk) array {
	x, mask := c.in[0], c.in[1].values()
	return x.each(x.rows, slot.One, func(column *fuse.Node) *fuse.Node { return o.g.Compact(mask, column) })
}

func (o *operation) collect(c chunk) {
	x, place := c.in[0], o.carry.collected
	if o.handsOut {
		o.l.put(x, place)
		return
	}
	o.l.set(place.Rows, c.first.Plus(x.rows))
	o.l.set(place.Cols, x.cols)
	for k, column := range x.columns {
		o.l.result(column, Append, place.Registers[k])
	}
}
