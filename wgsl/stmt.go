package wgsl

import (
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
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
		l.scope.declare(s, meaning{value: l.initialValue(s)})
	case syntax.Var:
		l.scope.declare(s, meaning{value: l.target.newVariable(l.initialValue(s)), isVar: true})
	case syntax.Assign:
		l.assign(s)
	case syntax.Evaluate:
		l.exprOrNothing(s.Value)
	case syntax.Assert:
		if cond := l.condition(s.Value); !cond.fixed || !l.holds(cond) {
			l.refuseOverrides(s.Value, "a const_assert")
			s.Pos.Fail("this const_assert does not hold")
		}
	case syntax.Block:
		l.block(s.Body)
	case syntax.If:
		l.target.ifElse(l.condition(s.Value), func() { l.block(s.Body) }, func() { l.block(s.Else) })
	case syntax.Switch:
		l.switchStatement(s)
	case syntax.Loop:
		l.target.loop(s)
	case syntax.Return:
		l.target.leave(s.Kind, l.returnValue(s))
	default:
		if s.Kind == syntax.Break && !l.canBreak || s.Kind == syntax.Continue && !l.canContinue {
			s.Pos.Fail("this jump is not inside the body of a loop")
		}
		l.target.leave(s.Kind, nil)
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
	case v.t == untyped:
		same := func(args []*value) *value { return unfixed(args[0]) }
		return l.deferred(&formula{op: named, operands: []*value{v}, apply: same}, s.Pos)
	case v.t.takesEitherFloat() && l.shader == nil:
		return unfixed(l.convert(v, v.t.withLeaf(untypedF32), s.Value.Pos))
	}
	return unfixed(l.concrete(v, s.Value.Pos))
}

func (l *lowerer) assign(s *syntax.Stmt) {
	targets := l.targets(s.Target)
	t, load := targets[0].t.elem, func(k int) *value { return l.target.load(targets[k].pointee, s.Pos) }
	if len(targets) > 1 {
		t = vectorOf(t, len(targets))
	}
	l.refuseMemoryOnly(t, s.Pos)
	var old *value
	switch {
	case s.Name == "":
	case len(targets) == 1:
		old = load(0)
	default:
		old = compose(t, load)
	}
	v := l.expr(s.Value)
	if !isShift(s.Name) {
		checkAssignable(s, t.leaf(), v.t.leaf())
	}
	if old != nil {
		v = l.binary(s.Name, old, v, s.Pos)
	}
	v = l.convert(v, t, s.Value.Pos)
	l.spend(t.scalars(), s.Pos)
	if len(targets) == 1 {
		l.target.store(targets[0].pointee, v, root(s.Target).Pos)
		return
	}
	for k, target := range targets {
		l.target.store(target.pointee, v.parts[k], root(s.Target).Pos)
	}
}

// checkAssignable refuses a value whose scalars are not those of its target.
func checkAssignable(s *syntax.Stmt, target, source *typ) {
	if target.isScalar() && source.isScalar() && !converts(source, target) {
		s.Pos.Fail("`%s` holds %s, not %s; declare it with %[3]s, or convert the value with %[2]s(...)%[4]s",
			root(s.Target).Text, target, source.concrete(), wrapWarning(source, target))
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
	case l.inContinuing:
		s.Pos.Fail("a continuing block cannot return")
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

// clause is a case of a switch, with the values of its labels.
type clause struct {
	*syntax.Stmt
	labels []*value
}

func (l *lowerer) switchStatement(s *syntax.Stmt) {
	selector := l.expr(s.Value)
	if !selector.t.isInteger() {
		s.Value.Pos.Fail("switch takes an integer, not %s", selector.t)
	}
	clauses, couldBreak := l.clauses(s), l.canBreak
	l.canBreak = true
	l.target.switchOn(selector, clauses)
	l.canBreak = couldBreak
}

// clauses returns those of a switch, the default last.
func (l *lowerer) clauses(s *syntax.Stmt) []clause {
	var cases, defaults []clause
	seen := map[int64]bool{}
	for _, written := range s.Body {
		c := clause{Stmt: written}
		for _, label := range c.Labels {
			if label != nil {
				c.labels = append(c.labels, l.caseLabel(label, seen))
			}
		}
		if len(c.labels) == len(c.Labels) {
			cases = append(cases, c)
		}
		for range len(c.Labels) - len(c.labels) {
			defaults = append(defaults, c)
		}
	}
	switch {
	case len(defaults) == 0:
		s.Pos.Fail("a switch needs a default case")
	case len(defaults) > 1:
		defaults[1].Pos.Fail("a switch has one default")
	}
	return append(cases, defaults[0])
}

func (l *lowerer) caseLabel(e *syntax.Expr, seen map[int64]bool) *value {
	v := l.expr(e)
	n, known := l.constantInteger(v)
	if !known || seen[n] {
		l.refuseOverrides(e, "a case")
		e.Pos.Fail("a case must be a constant whole number that no other case has")
	}
	seen[n] = true
	return v
}

// checkEnds refuses the loop at pos if no jump ends it.
func checkEnds(endings []exit, pos syntax.Pos) {
	if len(endings) == 0 {
		pos.Fail("this loop never ends: it has no break or return")
	}
}
