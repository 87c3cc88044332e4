package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

func (l *lowerer) statements(stmts []*syntax.Stmt) {
	for _, s := range stmts {
		if l.reached {
			l.statement(s)
		}
	}
}

func (l *lowerer) block(stmts []*syntax.Stmt) {
	defer l.nested()()
	l.statements(stmts)
}

func (l *lowerer) statement(s *syntax.Stmt) {
	l.spend(1, s.Pos)
	switch s.Kind {
	case syntax.Let, syntax.Const:
		l.scope.declare(s, binding{value: l.initialValue(s)})
	case syntax.Var:
		l.scope.declare(s, binding{value: l.newVariable(l.initialValue(s)), isVar: true})
	case syntax.Assign:
		l.assign(s)
	case syntax.Evaluate:
		l.exprOrNothing(s.Value)
	case syntax.Assert:
		if cond := l.condition(s.Value); !cond.fixed || cond.ref != l.b.Bool(true) {
			l.refuseOverrides(s.Value, "a const_assert")
			s.Pos.Fail("this const_assert does not hold")
		}
	case syntax.Block:
		l.block(s.Body)
	case syntax.If:
		l.branch(l.condition(s.Value).ref, func() { l.block(s.Body) }, func() { l.block(s.Else) })
	case syntax.Switch:
		l.switchStatement(s)
	case syntax.Loop:
		l.loop(s)
	case syntax.Return:
		l.leave(s.Kind, l.returnValue(s))
	default:
		if s.Kind == syntax.Break && !l.canBreak || s.Kind == syntax.Continue && !l.canContinue {
			s.Pos.Fail("this jump is not inside the body of a loop")
		}
		l.leave(s.Kind, nil)
	}
}

func (l *lowerer) initialValue(s *syntax.Stmt) *value {
	if s.Value == nil {
		return l.construct(l.valueType(s.Type), nil, s.Pos)
	}
	v := l.expr(s.Value)
	if s.Type != nil {
		v = l.convert(v, l.paramType(s.Type), s.Value.Pos)
	}
	l.spend(v.t.scalars(), s.Pos)
	switch {
	case s.Kind == syntax.Const && !allFixed(v):
		l.refuseOverrides(s.Value, "a const")
		s.Value.Pos.Fail("a const is made of literals, consts and builtins; use let for this value")
	case s.Kind == syntax.Const:
		return v
	case s.Kind == syntax.Var:
		refusePointer(v.t, s.Pos)
	case v.t.takesEitherFloat():
		return unfixed(l.convert(v, v.t.withLeaf(untypedF32), s.Value.Pos))
	}
	return unfixed(l.concrete(v, s.Value.Pos))
}

func (l *lowerer) assign(s *syntax.Stmt) {
	targets := l.targets(s.Target)
	current := func() *value {
		if len(targets) == 1 {
			return l.load(targets[0].pointee)
		}
		swizzle := vectorOf(targets[0].t.elem, len(targets))
		return compose(swizzle, func(k int) *value { return l.load(targets[k].pointee) })
	}
	old := current()
	v := l.expr(s.Value)
	if !isShift(s.Name) {
		checkAssignable(s, old.t.leaf(), v.t.leaf())
	}
	if s.Name != "" {
		v = l.binary(s.Name, old, v, s.Pos)
	}
	v = l.convert(v, old.t, s.Value.Pos)
	l.spend(v.t.scalars(), s.Pos)
	if len(targets) == 1 {
		l.store(targets[0].pointee, v)
		return
	}
	for k, target := range targets {
		l.store(target.pointee, v.parts[k])
	}
}

// checkAssignable refuses a value whose scalars are not those of its target.
func checkAssignable(s *syntax.Stmt, target, source *typ) {
	if target.isScalar() && source.isScalar() && !converts(source, target) {
		s.Pos.Fail("`%s` holds %s, not %s; declare it with %[3]s, or convert the value with %[2]s(...)",
			root(s.Target).Text, target, source.concrete())
	}
}

// targets returns a pointer to what e names, or one to each component of a swizzle.
func (l *lowerer) targets(e *syntax.Expr) (pointers []*value) {
	if e.Kind != syntax.Member {
		return []*value{l.changeable(l.access(e), e)}
	}
	outer := l.changeable(l.container(e), e)
	for _, k := range l.members(outer.t.elem, e) {
		pointers = append(pointers, l.memberAddress(outer, k))
	}
	return pointers
}

func (l *lowerer) returnValue(s *syntax.Stmt) *value {
	switch f := l.function; {
	case f.Type == nil && s.Value != nil:
		s.Pos.Fail("`%s` has no result type; declare one with `->`", f.Name)
	case f.Type == nil:
		return nil
	case s.Value == nil:
		s.Pos.Fail("`%s` must return %s", f.Name, l.result)
	case l.result == nil:
		return l.concrete(l.expr(s.Value), s.Value.Pos)
	}
	return unfixed(l.convert(l.expr(s.Value), l.result, s.Value.Pos))
}

func (l *lowerer) switchStatement(s *syntax.Stmt) {
	selector := l.expr(s.Value)
	if !selector.t.isInteger() {
		s.Value.Pos.Fail("switch takes an integer, not %s", selector.t)
	}
	conds, fallback := l.caseConditions(s, selector)
	var from func(k int)
	from = func(k int) {
		switch {
		case k == len(s.Body):
			l.block(fallback.Body)
		case s.Body[k] == fallback:
			from(k + 1)
		default:
			l.branch(conds[k], func() { l.block(s.Body[k].Body) }, func() { from(k + 1) })
		}
	}
	before, first, couldBreak := l.live, len(l.exits), l.canBreak
	l.canBreak = true
	from(0)
	l.canBreak = couldBreak
	l.land(syntax.Break, first)
	if len(l.exits) == first {
		l.live = before
	}
}

// caseConditions returns where each case of s is taken, and the default case.
func (l *lowerer) caseConditions(s *syntax.Stmt, selector *value) (conds []ir.Ref, fallback *syntax.Stmt) {
	seen := map[int64]bool{}
	for _, clause := range s.Body {
		cond := l.b.Bool(false)
		for _, label := range clause.Labels {
			if label == nil && fallback != nil {
				clause.Pos.Fail("a switch has one default")
			}
			if label == nil {
				fallback = clause
				continue
			}
			v := l.expr(label)
			n, known := l.constantInteger(v)
			if !known || seen[n] {
				l.refuseOverrides(label, "a case")
				label.Pos.Fail("a case must be a constant whole number that no other case has")
			}
			seen[n] = true
			cond = l.b.Op(ir.Either, cond, l.binary("==", selector, v, label.Pos).ref)
		}
		conds = append(conds, cond)
	}
	if fallback == nil {
		s.Pos.Fail("a switch needs a default case")
	}
	return conds, fallback
}
