package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
)

// The operations that only move elements.

func (o *operation) slice(c chunk) array {
	x, offset := c.in[0], slot.Zero
	if o.Offset != graph.NoSlot {
		offset = o.l.slot(o.Offset)
	}
	if o.Is(graph.InRows) {
		return o.sliceColumns(x, offset, o.l.slot(o.Count))
	}
	if o.carry == nil {
		x = x.tail(o.g, slot.Lesser(offset, x.rows))
	} else if offset != slot.Zero && c.first.Less(offset) {
		x = x.tail(o.g, slot.Lesser(offset.Minus(c.first), x.rows))
	}
	if o.Count == graph.NoSlot {
		return x
	}
	room := o.l.slot(o.Count)
	if o.carry != nil {
		room = room.Minus(c.first.Minus(offset).Max(slot.Zero)).Max(slot.Zero)
	}
	x = x.head(o.g, slot.Lesser(x.rows, room))
	o.endsIf(room.Minus(x.rows).None())
	return x
}

func (o *operation) sliceColumns(x array, offset, count slot.Int) array {
	end := offset.Plus(count)
	o.l.check(graph.HasColumns, end, x.cols)
	if x.cols.Less(end) { // the check fails
		offset, count = slot.Zero, slot.Zero
	}
	return x.each(x.rows, count, func(column *fuse.Node) *fuse.Node {
		table, at := column.AsTable(x.rows, x.cols)
		at.Offset = at.Offset.Plus(offset)
		return o.g.View(table, x.rows, count, at)
	})
}

// elementSupply returns the input as a flow. Of one in memory a turn sees a chunk, and some elements more.
func (o *operation) elementSupply(more slot.Int) supply {
	given := o.l.arrays[o.In[0]]
	s := o.supplyOf(0, array{given.parts, given.len(), slot.One})
	if o.carry != nil && !s.isChunked {
		pace := o.l.slot(o.l.stage.turn.Pace).Times(o.l.slot(o.carry.isWanted))
		fresh := pace.Times(given.cols).Min(o.l.slot(o.l.stage.turn.grown))
		visible := slot.Lesser(s.rows, fresh.Plus(more))
		s.array, s.ended = s.head(o.g, visible), s.rows.Minus(visible).None()
	}
	return s
}

// reshape takes its input element by element, so that in a loop what fills no row yet can wait.
func (o *operation) reshape() array {
	width, stride := slot.Const(o.Width), slot.Const(o.Stride)
	s := o.elementSupply(width.Minus(slot.One))
	rows := slot.Zero
	switch {
	case width == stride:
		rows = s.rows.Over(width)
	case !s.rows.Less(width):
		rows = s.rows.Minus(width).Over(stride).Plus(slot.One)
	}
	if width == stride && width != slot.One {
		o.l.check(graph.FillsRows, s.rows.Times(s.ended), width)
	}
	if o.widens() {
		o.l.check(graph.Fits, rows, width)
	}
	o.take(0, s, rows.Times(stride))
	o.endsIf(s.ended)
	return s.view(o.g, rows, width, fuse.Strides{Row: stride, Col: slot.One})
}

func (o *operation) concat() array {
	if o.Is(graph.InRows) {
		c := o.align()
		stacked := concat(o.g, c.in...)
		return array{stacked.parts, slot.Const(len(c.in)), c.rows()}.transposed(o.g)
	}
	if o.carry != nil {
		return o.concatChunks()
	}
	var parts []array
	for _, in := range o.In {
		parts = append(parts, o.l.arrays[in])
	}
	return concat(o.g, parts...)
}

// concatChunks gives the rows of a part once those before it are exhausted.
func (o *operation) concatChunks() array {
	supplies := make([]supply, len(o.In))
	room := o.l.slot(o.l.stage.turn.Pace).Times(o.l.slot(o.carry.isWanted))
	for k := range supplies {
		supplies[k] = o.supply(k)
		room = room.Max(supplies[k].fresh.rows)
	}
	var parts []array
	isDue := slot.One
	for k, s := range supplies {
		rows := slot.Zero
		if isDue.Is(slot.One) {
			rows = slot.Lesser(s.rows, room)
		}
		parts, room = append(parts, s.head(o.g, rows)), room.Minus(rows)
		isDue = isDue.And(o.take(k, s, rows))
	}
	o.endsIf(isDue)
	return concat(o.g, parts...)
}

func (o *operation) pick(c chunk) array {
	g, picks, from := o.g, c.in[0], o.side(0)
	o.l.check(graph.Fits, picks.rows, from.cols)
	row := perRow(g, picks.parts[0], from.cols)
	return from.each(picks.rows, from.cols, func(column *fuse.Node) *fuse.Node {
		table, at := column.AsTable(from.rows, from.cols)
		o.l.check(graph.Indexable, slot.One, table.Len)
		col := perColumn(g, g.Iota(at.Offset, from.cols), picks.rows)
		return gather(g, table, counts.apply(g, "pickedAt", row, col, word(g, from.rows), word(g, at.Row)))
	})
}
