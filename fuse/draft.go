package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// unknownTurns is the guess at a loop whose length is not known.
const unknownTurns = 256

// draft is a kernel without dead inputs, whose reads still name nodes.
type draft struct {
	kernel Kernel
	inputs []input
	tables []*Node
	depth  slot.Int
	whole  Extent // see inliner.termWhole
	why    map[*Node]string
}

// draft builds the kernel that a group of tasks share.
func (p *planner) draft(group []*task) *draft {
	cols := group[0].Cols.Plus(slot.Const(beyond(group[0].sink.Kind, group[0].items)))
	l := &inliner{
		planner: p, space: space{group[0].Rows, cols, slot.One},
		known: map[element][]ir.Ref{}, positions: map[input]int{}, why: map[*Node]string{},
		faults: map[ir.Ref]ir.Fault{},
	}
	d := &draft{why: l.why}
	var results []ir.Ref
	for _, t := range group {
		l.task = t
		sink := t.sink
		for _, r := range l.values(t) {
			sink.Values = append(sink.Values, ir.Position(&results, r))
		}
		if sink.Kind.accumulates() {
			sink.Acc = l.accumulator(t.node)
		}
		if t.finish != nil {
			l.finish(sink.Acc, t.finish)
		}
		d.kernel.Sinks = append(d.kernel.Sinks, sink)
	}
	results, faults := l.b.CallChecked(l.b.Func(results...))
	if d.kernel.Faults = faults != l.b.Word(0); d.kernel.Faults {
		results = append(results, faults)
	}
	d.kernel.Body = l.b.Func(results...)
	d.keepLive(l)
	d.measure()
	return d
}

// values returns what the sink of t is handed.
func (l *inliner) values(t *task) (refs []ir.Ref) {
	at := affine{offset: t.start, row: t.Cols, col: slot.One}
	if t.sink.Kind != Store {
		refs = l.operands(t.node, at)
		if t.sink.Kind == Compact { // the faults of what is dropped do not count
			refs[1] = l.storable(l.keptOnly(refs[0], refs[1]))
		}
		return refs
	}
	for _, r := range l.element(t.node, at) {
		if n := l.b.Node(r); n.Op == ir.Join {
			refs = append(refs, n.Operands()...)
		} else {
			refs = append(refs, l.storable(r))
		}
	}
	return refs
}

// storable turns a Bool into a Word.
func (l *inliner) storable(r ir.Ref) ir.Ref {
	if l.b.Node(r).Type != ir.Bool {
		return r
	}
	return l.b.Select(r, l.b.Word(1), l.b.Word(0))
}

func (l *inliner) keptOnly(mask, value ir.Ref) ir.Ref {
	if !l.b.Func(value).Has(ir.Guard) {
		return value
	}
	return l.b.Select(mask, value, l.b.Const(l.b.Node(value).Type, 0))
}

// accumulator binds the extras and tables of a sink into its reducer.
func (l *inliner) accumulator(n *Node) *Accumulator {
	r := n.reducer
	extraNodes, _ := n.arguments()
	var extras []ir.Ref
	for _, extra := range extraNodes {
		if extra.op == opScalar {
			extras = append(extras, l.scalar(extra)...)
		} else {
			extras = append(extras, l.load(extra, affine{}, whyRepeats)...)
		}
	}
	bind := func(fn *Fn, second []ir.Type) *ir.Func {
		params := l.b.Params(0, slices.Concat(r.State(), second))
		checked := l.b.Func(l.call(n, fn, append(params, extras...), nil)...)
		state, faults := l.b.CallChecked(checked, params...)
		if last := len(state) - 1; r.Faults {
			state[last] = l.b.Op(ir.Or, state[last], faults)
		}
		return l.b.Func(state...)
	}
	element := typesOf(n.in[:n.operands])
	if n.sink == Combine {
		element = element[1:] // without the key
	}
	return &Accumulator{
		Identity: r.Identity, Commutes: r.Commutes, Rounds: r.Rounds, Seeks: r.Seeks, Readings: r.Readings,
		Step: bind(r.Step, element), Merge: bind(r.Merge, r.State()),
	}
}

// rewrite replaces each function of k by a copy.
func (k *Kernel) rewrite(env func(b *ir.Builder) ir.Env) {
	copied := func(f *ir.Func) *ir.Func {
		var b ir.Builder
		return b.Func(b.Copy(f, f.Results, env(&b))...)
	}
	k.Body = copied(k.Body)
	if k.Term != nil {
		k.Term = copied(k.Term)
	}
	k.Sinks = slices.Clone(k.Sinks)
	for i, s := range k.Sinks {
		if s.Acc != nil {
			acc := *s.Acc
			acc.Step, acc.Merge = copied(acc.Step), copied(acc.Merge)
			if acc.Finish != nil {
				acc.Finish = copied(acc.Finish)
			}
			k.Sinks[i].Acc = &acc
		}
	}
}

// keepLive numbers the terms, inputs and tables that are really read.
func (d *draft) keepLive(l *inliner) {
	var terms []ir.Ref
	termOf := map[int]int{}
	for _, n := range d.kernel.Body.Nodes {
		if n.Op == ir.Input && l.inputs[n.Imm].kind == TermSum {
			termOf[int(n.Imm)] = ir.Position(&terms, l.terms[l.inputs[n.Imm].word])
		}
	}
	if terms != nil {
		d.kernel.Term, d.depth, d.whole = l.b.Func(terms...), l.termDepth, l.termWhole
	}
	positions := map[int]int{}
	d.kernel.rewrite(func(b *ir.Builder) ir.Env {
		return ir.Env{
			Input: func(t ir.Type, k int) ir.Ref {
				if _, live := positions[k]; !live {
					in := l.inputs[k]
					if in.kind == TermSum {
						in.word = termOf[k]
					}
					positions[k], d.inputs = len(d.inputs), append(d.inputs, in)
				}
				return b.Input(t, positions[k])
			},
			Gather: func(t ir.Type, table int, index ir.Ref) ir.Ref {
				return b.Gather(t, ir.Position(&d.tables, l.tables[table]), index)
			},
		}
	})
}

func (d *draft) measure() {
	k := &d.kernel
	add := func(f *ir.Func, cost *float64) {
		schedule := f.Schedule()
		*cost += f.Cost(schedule, unknownTurns)
		k.Turns += f.Turns(schedule)
	}
	k.Cost = float64(len(d.inputs) + len(k.Sinks))
	add(k.Body, &k.Cost)
	if k.Term != nil {
		k.TermCost = 1
		add(k.Term, &k.TermCost)
	}
	for _, s := range k.Sinks {
		if s.Acc != nil {
			add(s.Acc.Step, &k.Cost)
		}
		if s.Kind == Roll {
			add(s.Acc.Merge, &k.Cost)
		}
	}
}

// reads returns the loads, and an input for each table.
func (d *draft) reads() (reads []input) {
	for _, in := range d.inputs {
		if in.kind == Load {
			reads = append(reads, in)
		}
	}
	for _, table := range d.tables {
		reads = append(reads, input{node: table})
	}
	return reads
}

// across reports whether most loads find their neighbour in memory in the next row.
func (d *draft) across() bool {
	votes := 0
	for _, in := range d.reads() {
		switch {
		case in.at.row == slot.Zero || in.at.col == slot.Zero:
		case in.at.row.Less(in.at.col):
			votes++
		default:
			votes--
		}
	}
	return votes > 0
}
