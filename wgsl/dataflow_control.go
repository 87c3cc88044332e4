package wgsl

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Control flow becomes data flow. Both arms of a branch are lowered and their
// variables merged. A jump records the variables and the condition under which it
// is taken, and the construct that it leaves merges those records.

// region is a call or one turn of a loop.
type region struct {
	entered ir.Ref // where the region runs at all
	live    ir.Ref // where, if it runs, it gets to the present statement
	reached bool   // whether any path leads to the present statement
	exits   []exit
}

// exit is a jump. At most one of a region's exits is taken.
type exit struct {
	kind      syntax.StmtKind
	when      ir.Ref
	variables []*value
	result    *value
}

func (l *lowerer) newRegion(entered ir.Ref) region {
	return region{entered: entered, live: l.b.Bool(true), reached: true}
}

// running is where the present statement is really run.
func (l *lowerer) running() ir.Ref { return l.b.Op(ir.Both, l.entered, l.live) }

// leave ends the present path with a jump.
func (l dataFlow) leave(kind syntax.StmtKind, result *value) {
	if l.reached {
		l.work += len(l.variables)
		l.exits = append(l.exits, exit{kind, l.live, slices.Clone(l.variables), result})
		l.reached = false
	}
}

func (l dataFlow) callFunction(args []*value, _ syntax.Pos) *value {
	outer := len(l.variables)
	l.functionBody(args)
	returned := l.join(l.exits, outer)
	l.variables = returned.variables
	return returned.result
}

func (l dataFlow) ifElse(cond *value, yes, no func()) { l.branch(cond.ref, yes, no) }

func (l dataFlow) shortCircuit(op string, left *value, lowerRight func() *value) *value {
	combine, needed := ir.Both, left.ref
	if op == "||" {
		combine, needed = ir.Either, l.b.Op(ir.Not, left.ref)
	}
	var right *value
	l.branch(needed, func() { right = lowerRight() }, func() {})
	return scalar(boolean, l.b.Op(combine, left.ref, right.ref))
}

func (l dataFlow) switchOn(selector *value, clauses []clause) {
	conds := make([]ir.Ref, len(clauses))
	for k, c := range clauses {
		conds[k] = l.b.Bool(false)
		for _, label := range c.labels {
			conds[k] = l.b.Op(ir.Either, conds[k], l.binary("==", selector, label, c.Pos).ref)
		}
	}
	var from func(k int)
	from = func(k int) {
		if k == len(clauses)-1 {
			l.block(clauses[k].Body)
		} else {
			l.branch(conds[k], func() { l.block(clauses[k].Body) }, func() { from(k + 1) })
		}
	}
	before, first := l.live, len(l.exits)
	from(0)
	l.land(syntax.Break, first)
	if len(l.exits) == first {
		l.live = before
	}
}

// branch lowers two alternatives and merges what they leave behind.
func (l dataFlow) branch(cond ir.Ref, yes, no func()) {
	l.work += len(l.variables)
	before, start, exits := l.live, slices.Clone(l.variables), len(l.exits)
	l.live = l.b.Op(ir.Both, before, cond)
	yes()
	afterYes, yesReached := exit{when: l.live, variables: l.variables}, l.reached

	l.live, l.variables, l.reached = l.b.Op(ir.Both, before, l.b.Op(ir.Not, cond)), start, true
	no()
	switch {
	case !yesReached:
	case !l.reached:
		l.live, l.variables, l.reached = afterYes.when, afterYes.variables, true
	case len(l.exits) == exits:
		l.live, l.variables = before, l.merge(cond, afterYes.variables, l.variables)
	default:
		l.variables = l.merge(cond, afterYes.variables, l.variables)
		l.live = l.b.Op(ir.Either, afterYes.when, l.live)
	}
}

// merge picks between two lists of values, of which a nil one is of no interest.
func (l dataFlow) merge(cond ir.Ref, yes, no []*value) []*value {
	var then, otherwise []ir.Ref
	var open []*value
	merged := make([]*value, len(yes))
	for k := range merged {
		if yes[k] == nil || no[k] == nil {
			merged[k] = cmp.Or(yes[k], no[k])
			continue
		}
		merged[k] = zipLeaves(yes[k], no[k], func(a, b *value) *value {
			then, otherwise = append(then, a.ref), append(otherwise, b.ref)
			open = append(open, &value{t: a.t})
			return open[len(open)-1]
		})
	}
	l.work += len(open)
	for k, ref := range l.b.If(cond, then, otherwise) {
		open[k].ref = ref
	}
	return merged
}

// join merges exits into one that has the first count variables.
func (l dataFlow) join(exits []exit, count int) exit {
	state := func(e exit) []*value { return append(e.variables[:count:count], e.result) }
	last := exits[len(exits)-1]
	when, merged := last.when, state(last)
	for _, e := range slices.Backward(exits[:len(exits)-1]) {
		when, merged = l.b.Op(ir.Either, e.when, when), l.merge(e.when, state(e), merged)
	}
	return exit{when: when, variables: merged[:count], result: merged[count]}
}

// take removes the exits of one kind, from position first on, and returns them.
func (l *lowerer) take(kind syntax.StmtKind, first int) (taken []exit) {
	rest := slices.Clone(l.exits[:first])
	for _, e := range l.exits[first:] {
		if e.kind == kind {
			taken = append(taken, e)
		} else {
			rest = append(rest, e)
		}
	}
	l.exits = rest
	return taken
}

// land goes on from the present path and from the jumps of one kind since position first.
func (l dataFlow) land(kind syntax.StmtKind, first int) {
	l.leave(kind, nil)
	arrivals := l.take(kind, first)
	if len(arrivals) == 0 {
		return
	}
	count := len(l.variables)
	for _, e := range arrivals {
		count = min(count, len(e.variables))
	}
	joined := l.join(arrivals, count)
	l.live, l.reached = joined.when, true
	copy(l.variables, joined.variables)
}
