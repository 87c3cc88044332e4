package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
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
		return l.load(s, place).only(s.needs)
	}
	o := &operation{step: s, l: l, g: l.g, number: k}
	l.g.Site, l.origin = s.site, s.origin
	if l.stage.turn != nil {
		o.carry = l.stage.turn.carries[k]
	}
	if s.Op == graph.Filter {
		return o.compact(o.align())
	}
	return o.lower().only(s.needs)
}

func (o *operation) lower() array {
	l, s := o.l, o.step
	switch s.Op {
	case graph.Source:
		return l.decode(s, l.slot(s.Rows), slot.Const(s.Width))
	case graph.Range:
		return matrixOf(l.g, indices(l.g, l.slot(s.Rows)), l.slot(s.Rows), slot.One)
	case graph.Map, graph.Cross:
		return o.evaluate(o.align())
	case graph.Stencil:
		return o.stencil(o.align())
	case graph.Pairs:
		return o.pairs(o.align())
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
	case graph.Scatter:
		return o.scatter()
	case graph.Search:
		return o.search(o.align())
	case graph.Label:
		labelPhases[l.stage.phase](labeller{o, s.census})
		return array{}
	case graph.Zip:
		return zip(o.align())
	case graph.Select:
		x := o.align().in[0]
		return array{x.parts[s.Items:][:len(s.Type.Parts)], x.rows, x.cols}
	case graph.Encode:
		return o.encoded(o.align().in[0])
	case graph.Collect:
		o.collect(o.align())
		return array{}
	}
	panic("lower: a " + s.Op.String() + " is always read from its place")
}

func (o *operation) side(k int) array { return o.l.arrays[o.sides()[k]] }

// other returns the second input of Pairs or Cross.
func (o *operation) other() array { return o.side(len(o.sides()) - 1) }

func (o *operation) otherType() *graph.Type { return o.l.stage.steps[o.sides()[len(o.sides())-1]].Type }

// input returns the type of the first input.
func (o *operation) input() *graph.Type { return o.l.stage.steps[o.In[0]].Type }

// numbers returns some values as a scalar, whose words are the node's Numbers from the first on.
func (o *operation) numbers(types []ir.Type, first int) *fuse.Node {
	var words []slot.Int
	for _, number := range o.Numbers[first:][:ir.Words(types)] {
		words = append(words, o.l.slot(number))
	}
	return o.g.Scalar(types, words...)
}

// fullRows returns how many rows the schedule is chosen for: in a chunk, those of the whole.
func (o *operation) fullRows(rows slot.Int) slot.Int {
	if o.carry == nil {
		return rows
	}
	return o.l.slot(o.carry.fullRows)
}

func (o *operation) compact(c chunk) array {
	x, mask := c.in[0].only(o.needs), c.in[1].parts[0]
	if !slices.Contains(o.needs, true) { // only its length is
		x.parts[0] = o.g.Repeat(constant(o.g, 0), x.rows)
	}
	return x.each(x.rows, slot.One, func(column *fuse.Node) *fuse.Node { return o.g.Compact(mask, column) })
}

func zip(c chunk) array {
	all := array{rows: c.rows(), cols: c.in[0].cols}
	for _, in := range c.in {
		all.parts = append(all.parts, in.parts...)
	}
	return all
}

func (o *operation) encoded(x array) array {
	return array{[]*fuse.Node{o.l.encode(o.Type, x)}, x.rows, x.cols}
}

func (o *operation) collect(c chunk) {
	x, place := c.in[0].only(o.needs), o.carry.collected
	if o.encodes {
		x = o.encoded(x)
	}
	if o.handsOut {
		o.l.put(o.step, x, place)
		return
	}
	o.l.set(place.Rows, c.first.Plus(x.rows))
	o.l.set(place.Cols, x.cols)
	for k, column := range x.present {
		o.l.result(column, Append, place.Registers[k])
	}
}
