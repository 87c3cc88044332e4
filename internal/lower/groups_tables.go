package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A table knows which of its groups have met an element. So its states are bare: a value as it is
// carried and, if the op can fail, a word of faults.

// bareKey names the reducer of such states, and bareElementKey the function that makes one of an element.
type (
	bareKey        struct{ opKey }
	bareElementKey struct{ opKey }
)

func (k opKey) bareTypes() []ir.Type {
	if k.gathersFaults() {
		return append(k.valueTypes(), ir.Word)
	}
	return k.valueTypes()
}

func (l *lowering) bareReducer(key opKey) *fuse.Reducer {
	return derive(l, bareKey{key}, func() *fuse.Reducer {
		b, values := &opBuilder{opKey: key}, len(key.valueTypes())
		earlier, later := b.nextParams(key.bareTypes()), b.nextParams(key.bareTypes())
		next := b.join(earlier[:values], later[:values], b.Bool(true))
		if key.gathersFaults() {
			next = append(next, b.Op(ir.Or, earlier[values], later[values]))
		}
		merge := fuse.NewFn(b.Func(next...), len(key.Tables))
		r := &fuse.Reducer{
			Identity: make([]uint64, len(next)), Step: merge, Merge: merge,
			Rounds: key.rounds(), Faults: key.gathersFaults(),
		}
		if m, isKnown := monoidOf(key.Function); isKnown {
			r.Identity, r.Commutes = m.identity, true
		}
		return r
	})
}

func (l *lowering) bareElement(key opKey) *fuse.Fn {
	return derive(l, bareElementKey{key}, func() *fuse.Fn {
		b := &opBuilder{opKey: key}
		element := b.state(false)
		return fuse.NewFn(b.Func(slices.Concat(element.value, []ir.Ref{element.faults})[:len(key.bareTypes())]...), 0)
	})
}

var isGroupFn = memo(func(struct{}) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(asWord(&b, b.Op(ir.ULt, b.Param(ir.Word, 0), b.Word(fuse.NoGroup)))), 0)
})

// hasElements returns a word for each item of a table, which says whether its group has met any.
func hasElements(g *fuse.Graph, table *fuse.Node) *fuse.Node {
	return g.Map(isGroupFn(struct{}{}), table.Len, g.Project(table, 0, 1))
}

// combineInTables is the [combiner] that leaves all to the backend.
func (o *operation) combineInTables(keys, elements *fuse.Node) *fuse.Node {
	g, key := o.g, o.opKey()
	states := g.Map(o.l.bareElement(key), keys.Len, elements)
	keyed := fuse.Elements{Operands: []*fuse.Node{keys, states}, Arguments: o.opArguments()}
	table := g.Combine(o.l.bareReducer(key), keys.Len, o.groups(), keyed)
	return g.Zip(o.carriedValues(g.Project(table, 1, len(states.Types))), hasElements(g, table))
}
