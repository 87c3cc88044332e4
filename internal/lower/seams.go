package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
)

// A reduction takes the parts of a Concat one at a time, so that they are not copied. The planner does that by itself
// for a fold of one row. Other sinks need the aggregate's merge, or give results that are joined.

// cutsOf returns the rows at which to cut x, from 0 to its last. A row that lies in two parts is cut out.
// A chunk stays whole, since where its parts meet can depend on timing.
func (o *operation) cutsOf(x array) []slot.Int {
	const mostSeams, leastElements = 16, 1 << 18
	var seams []slot.Int
	for _, column := range x.present {
		if seams == nil && o.carry == nil {
			seams = o.g.Seams(column)
		}
	}
	cuts := []slot.Int{slot.Zero}
	if seams == nil || len(seams) > mostSeams || !x.len().Exceeds(leastElements) {
		return append(cuts, x.rows)
	}
	for _, seam := range seams {
		for _, row := range []slot.Int{seam.Over(x.cols), seam.CeilOver(x.cols)} {
			if cuts[len(cuts)-1].Less(row) && row.Less(x.rows) {
				cuts = append(cuts, row)
			}
		}
	}
	return append(cuts, x.rows)
}

// stateOfParts is stateOf for the columns of an input as it is given.
func (o *operation) stateOfParts(a aggregate, c columns) *fuse.Node {
	x := c.in[0]
	cuts := o.cutsOf(x)
	switch {
	case len(cuts) == 2,
		x.cols.Is(slot.One) && o.Items == 0,
		!x.cols.Is(slot.One) && a.reorders,                   // such a merge takes one column
		!x.rows.Over(slot.Const(len(cuts))).Exceeds(o.Items): // the tables would be larger than the copy
		return o.stateOf(a, c)
	}
	var between func(cuts []slot.Int) *fuse.Node
	between = func(cuts []slot.Int) *fuse.Node {
		if middle := len(cuts) / 2; len(cuts) > 2 {
			return a.merge(between(cuts[:middle+1]), between(cuts[middle:]))
		}
		part := c
		part.chunk = c.slice(o.g, cuts[0], cuts[1].Minus(cuts[0]))
		return o.stateOf(a, part)
	}
	return between(cuts)
}

// rowResults returns those of each row of x.
func (o *operation) rowResults(a aggregate, x array) *fuse.Node {
	var results []*fuse.Node
	cuts := o.cutsOf(x)
	for k, end := range cuts[1:] {
		c := columns{chunk: chunk{in: []array{x.slice(o.g, cuts[k], end.Minus(cuts[k])).transposed(o.g)}}}
		if o.carry != nil && o.rounds() {
			c.full = o.fullRows(x.rows)
		}
		state := o.stateOf
		if len(cuts) == 2 { // its transpose may have parts
			state = o.stateOfParts
		}
		results = append(results, a.finished(state(a, c), o.countOf(c)))
	}
	return o.g.Concat(results...)
}
