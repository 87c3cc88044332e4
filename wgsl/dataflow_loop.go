package wgsl

import (
	"maps"
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// fuel is the variable that counts the turns left to a nest of loops. Only loops
// of unknown length read it, so a nest of counted loops pays nothing for it.
const fuel = 0

// maxCountedTurns is how far the checker follows a loop's counter to learn its length.
const maxCountedTurns = 1 << 16

func (l dataFlow) loop(s *syntax.Stmt) {
	if l.loopDepth == ir.MaxLoopDepth-1 && !l.inPrelude { // one is left for the prelude
		s.Pos.Fail("loops are nested more than %d deep", l.loopDepth)
	}
	if l.loopDepth == 0 {
		l.variables[fuel] = l.constant(i32, ir.MaxTurns)
	}
	carried, count := l.changedBy(s), len(l.variables)
	initial := pick(l.variables, carried)
	open := l.b.Open(irTypes(initial))
	l.place(carried, withRefs(initial, open.Vars))

	outer, turnsBefore := l.activation, l.turns
	l.region, l.turns = l.newRegion(l.running()), 0
	next, endings := l.turn(s, count)
	entered, innerTurns := l.entered, l.turns
	l.activation, l.turns = outer, turnsBefore

	end := l.ending(endings, count, s.Pos)
	control := ir.Control{Init: initial.refs(), Cond: end.when, Else: pick(next, carried).refs()}
	results := pick(end.variables, carried)
	results.parts = append(results.parts, end.result.parts...)
	control.Then = results.refs()

	control.Turns = l.countTurns(endings[0].when, open.Vars, control)
	if total := control.Turns * (1 + innerTurns); control.Turns > 0 && total <= ir.MaxTurns {
		l.turns += total
		if l.loopDepth > 0 {
			l.payForTurns(control, len(endings) > 1)
		}
		results = withRefs(results, l.b.Close(open, control))
	} else {
		results = withRefs(results, l.closeWithFuel(open, control, entered))
	}
	l.place(carried, results)
	l.resume(endings, results.parts[len(carried):])
}

// turn lowers one turn. It returns the variables for the next, and the jumps that end the loop.
func (l dataFlow) turn(s *syntax.Stmt, count int) (next []*value, endings []exit) {
	l.loopDepth++
	l.canBreak, l.canContinue = true, true
	leave := l.nested()
	l.statements(s.Body)
	l.land(syntax.Continue, 0)
	l.canContinue = false
	l.block(s.Else)
	leave()
	l.loopDepth--
	return slices.Clone(l.variables[:count]), l.exits
}

// ending merges the jumps that end a loop. Its result holds whether the function returned, and what.
func (l dataFlow) ending(endings []exit, count int, pos syntax.Pos) exit {
	checkEnds(endings, pos)
	returned := l.b.Bool(false)
	for _, e := range endings {
		if e.kind == syntax.Return {
			returned = l.b.Op(ir.Either, returned, e.when)
		}
	}
	end := l.join(endings, count)
	outcome := []*value{scalar(boolean, returned)}
	if end.result != nil {
		outcome = append(outcome, end.result)
	}
	end.result = tuple(outcome)
	return end
}

// resume goes on after a loop, with the outcome that ending describes.
func (l dataFlow) resume(endings []exit, outcome []*value) {
	has := func(kind syntax.StmtKind) bool {
		return slices.ContainsFunc(endings, func(e exit) bool { return e.kind == kind })
	}
	doReturn := func() { l.leave(syntax.Return, append(outcome, nil)[1]) }
	switch {
	case !has(syntax.Break):
		doReturn()
	case has(syntax.Return):
		l.branch(outcome[0].ref, doReturn, func() {})
	}
}

// payForTurns takes the turns of a counted loop from the fuel of those around it: all at once, if it must take all.
func (l dataFlow) payForTurns(c ir.Control, mayLeaveEarly bool) {
	b, atExit := &l.b, c.Turns
	if mayLeaveEarly {
		c.Else[fuel], atExit = b.Op(ir.Sub, c.Else[fuel], b.Word(1)), 1
	}
	const spent = ^uint32(0) // -1, where the fuel stays so as not to wrap
	c.Then[fuel] = b.Op(ir.SMax, b.Op(ir.Sub, c.Then[fuel], b.Word(uint32(atExit))), b.Word(spent))
}

// closeWithFuel ends a loop of unknown length. It stops where it is not entered and
// where the fuel has run out, which taints its results.
func (l dataFlow) closeWithFuel(open ir.OpenLoop, c ir.Control, entered ir.Ref) []ir.Ref {
	b := &l.b
	empty := b.Op(ir.SLt, open.Vars[fuel], b.Word(0))
	finished := b.Op(ir.Either, b.Op(ir.Not, entered), c.Cond)
	c.Turns, c.Cond = 0, b.Op(ir.Either, finished, empty)
	c.Else[fuel] = b.Op(ir.Sub, c.Else[fuel], b.Word(1))
	c.Then[fuel] = b.Op(ir.SMin, c.Then[fuel], open.Vars[fuel])
	c.Then = append(c.Then, finished)
	results := b.Close(open, c)
	guarded := make([]ir.Ref, len(results)-1)
	for k := range guarded {
		guarded[k] = b.Require(results[k], results[len(guarded)], ir.FaultLoop)
	}
	return guarded
}

// countTurns returns the most turns of a loop whose first exit tests a counter, or 0.
// A counter starts from a constant, and its next value depends on nothing but itself.
func (l dataFlow) countTurns(stop ir.Ref, vars []ir.Ref, c ir.Control) int {
	for k, counter := range vars {
		count, known := l.b.Constant(c.Init[k])
		if !known {
			continue
		}
		const reach = 4 // enough for a cast, a comparison and a negation
		test, next := l.functionOf(counter, stop, reach), l.functionOf(counter, c.Else[k], reach)
		if test == nil || next == nil {
			continue
		}
		turns := 1
		for ; turns <= maxCountedTurns && test(count) == 0; turns++ {
			count = next(count)
		}
		l.work += turns / 16
		if turns <= maxCountedTurns {
			return turns
		}
	}
	return 0
}

// functionOf returns r as a function of x, or nil if r depends on more or lies too deep.
func (l dataFlow) functionOf(x, r ir.Ref, reach int) func(uint64) uint64 {
	n := l.b.Node(r)
	p := n.Op.On(l.b.Node(n.Args[0]).Type)
	switch {
	case r == x:
		return func(x uint64) uint64 { return x }
	case n.Op == ir.Const:
		return func(uint64) uint64 { return n.Imm }
	case p == nil || reach == 0:
		return nil
	}
	a, b := l.functionOf(x, n.Args[0], reach-1), l.functionOf(x, n.Args[p.Arity-1], reach-1)
	if a == nil || b == nil {
		return nil
	}
	return func(x uint64) uint64 { return p.Eval(a(x), b(x)) }
}

// changedBy returns the variables that a loop may change, in order.
func (l dataFlow) changedBy(loop *syntax.Stmt) []int {
	changed := map[int]bool{fuel: true}
	visit := func(e *syntax.Expr) { changed[l.pointsTo(e)] = true }
	syntax.Walk([]*syntax.Stmt{loop}, func(s *syntax.Stmt) {
		if s.Target != nil {
			changed[l.rootVariable(s.Target)] = true
		}
		s.Target.Walk(visit)
		s.Value.Walk(visit)
	})
	for _, private := range l.privatesChangedBy(loop) {
		changed[private] = true
	}
	delete(changed, noVariable)
	return slices.Sorted(maps.Keys(changed))
}

// tuple groups values, so that they can be handled as one.
func tuple(parts []*value) *value {
	return &value{t: &typ{kind: structKind, count: len(parts)}, parts: parts}
}

func pick(variables []*value, which []int) *value {
	var picked []*value
	for _, k := range which {
		picked = append(picked, variables[k])
	}
	return tuple(picked)
}

// place undoes pick.
func (l dataFlow) place(which []int, picked *value) {
	for n, k := range which {
		l.variables[k] = picked.parts[n]
	}
}

// withRefs returns a value shaped like v that is made of refs.
func withRefs(v *value, refs []ir.Ref) *value {
	return tuple(v.parts).mapLeaves(func(leaf *value) *value {
		ref := refs[0]
		refs = refs[1:]
		return scalar(leaf.t, ref)
	})
}

func irTypes(v *value) (types []ir.Type) {
	for _, leaf := range v.leaves() {
		types = append(types, leaf.t.ir())
	}
	return types
}
