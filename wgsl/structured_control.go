package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// inBlock returns what lower adds, as a block of its own. The start of that is reached.
func (s *structured) inBlock(lower func()) code.Block {
	outer := s.written
	s.written, s.reached = nil, true
	lower()
	inner := s.written
	s.written = outer
	return inner
}

// addControl adds an instruction with blocks.
func (s *structured) addControl(in *code.Instruction, goesOn bool) {
	s.add(in)
	if s.reached = goesOn; !goesOn {
		s.add(&code.Instruction{Op: code.Unreachable})
	}
}

var jumpOps = map[syntax.StmtKind]code.Op{
	syntax.Break: code.Break, syntax.Continue: code.Continue, syntax.Return: code.Return,
}

func (s *structured) leave(kind syntax.StmtKind, result *value) {
	if !s.reached {
		return
	}
	jump := &code.Instruction{Op: jumpOps[kind]}
	if result != nil {
		jump.Args, s.current.resultType = []*code.Instruction{s.operand(result)}, result.t
	}
	s.add(jump)
	s.exits, s.reached = append(s.exits, exit{kind: kind}), false
}

func (s *structured) ifElse(cond *value, yes, no func()) {
	in := &code.Instruction{Op: code.If, Args: s.operands([]*value{cond}), Blocks: make([]code.Block, 2)}
	in.Blocks[0] = s.inBlock(yes)
	goesOn := s.reached
	in.Blocks[1] = s.inBlock(no)
	s.addControl(in, goesOn || s.reached)
}

func (s *structured) shortCircuit(op string, left *value, lowerRight func() *value) *value {
	var right *value
	rest := s.inBlock(func() { right = lowerRight() })
	if !slices.ContainsFunc(rest, mustNotRunAhead) {
		s.written = append(s.written, rest...)
		return s.concreteBinary(op[:1], left, right, syntax.Pos{})
	}
	result := s.newVariable(left).pointee
	if op == "||" {
		left = s.concreteUnary("!", left)
	}
	s.ifElse(left, func() {
		s.written = rest
		s.write(result, right)
	}, func() {})
	return s.load(result, syntax.Pos{})
}

// mustNotRunAhead reports whether it could be told that in has run.
func mustNotRunAhead(in *code.Instruction) bool {
	isSafeLoad := in.Op == code.Load && areConstants(in.Path) && !in.Var.Type.IsUnsized()
	return !in.Op.IsPure() && !isSafeLoad
}

func (s *structured) switchOn(selector *value, clauses []clause) {
	const mostLabels = 16383 // in SPIR-V
	count := 0
	for _, c := range clauses {
		if count += len(c.labels); count > mostLabels {
			c.Pos.Fail("a switch has at most %d cases", mostLabels)
		}
		selector = s.unify("==", c.Pos, append([]*value{selector}, c.labels...)...)[0]
	}
	selector = s.concrete(selector, clauses[0].Pos)
	in := &code.Instruction{Op: code.Switch, Args: s.operands([]*value{selector})}
	first, goesOn := len(s.exits), false
	for _, c := range clauses {
		var labels []*code.Instruction
		for _, label := range c.labels {
			labels = append(labels, s.operand(s.convert(label, selector.t, c.Pos)))
		}
		in.Labels, in.Blocks = append(in.Labels, labels), append(in.Blocks, s.inBlock(func() { s.block(c.Body) }))
		goesOn = goesOn || s.reached
	}
	s.addControl(in, s.takeAny(syntax.Break, first) || goesOn)
}

// takeAny removes the exits of one kind, from position first on, and reports whether there were any.
func (s *structured) takeAny(kind syntax.StmtKind, first int) bool {
	before := len(s.exits)
	s.work += before - first
	rest := slices.DeleteFunc(s.exits[first:], func(e exit) bool { return e.kind == kind })
	s.exits = s.exits[:first+len(rest)]
	return len(s.exits) < before
}

func (s *structured) loop(stmt *syntax.Stmt) {
	outer, first := s.activation, len(s.exits)
	defer s.nested()()
	in := &code.Instruction{Op: code.Loop, Blocks: make([]code.Block, 2), Pos: stmt.Pos}
	in.IsRolled = stmt.Attribute("rolled") != nil
	s.canBreak, s.canContinue = true, true
	in.Blocks[0] = s.inBlock(func() { s.loopBody(stmt) })
	if s.takeAny(syntax.Continue, first) || s.reached {
		s.canBreak, s.canContinue, s.inContinuing = false, false, true
		in.Blocks[1] = s.inBlock(func() { s.continuing(stmt.Else) })
	}
	s.canBreak, s.canContinue, s.inContinuing = outer.canBreak, outer.canContinue, outer.inContinuing
	checkEnds(s.exits[first:], stmt.Pos)
	s.addControl(in, s.takeAny(syntax.Break, first))
}

// loopBody also sees to it that the continuing block uses no name that a continue has skipped.
func (s *structured) loopBody(loop *syntax.Stmt) {
	hasContinued := false
	for k, stmt := range loop.Body {
		if hasContinued && stmt.Kind <= syntax.Const {
			s.refuseSkipped(stmt.Name, loop.Else)
		}
		first := len(s.exits)
		s.statements(loop.Body[k : k+1])
		s.work += len(s.exits) - first
		hasContinued = hasContinued ||
			slices.ContainsFunc(s.exits[first:], func(e exit) bool { return e.kind == syntax.Continue })
	}
}

func (s *structured) refuseSkipped(name string, continuing []*syntax.Stmt) {
	check := func(e *syntax.Expr) {
		s.spend(1, e.Pos)
		if e.Kind == syntax.Name && e.Text == name {
			e.Pos.Fail("a continue skips the declaration of `%s`, so it cannot be used here", name)
		}
	}
	syntax.Walk(continuing, func(stmt *syntax.Stmt) {
		stmt.Target.Walk(check)
		stmt.Value.Walk(check)
	})
}

func (s *structured) continuing(stmts []*syntax.Stmt) {
	defer s.nested()()
	last := len(stmts) - 1
	if last < 0 || !isBreakIf(stmts[last]) {
		s.statements(stmts)
		return
	}
	s.statements(stmts[:last])
	s.add(&code.Instruction{Op: code.BreakIf, Args: s.operands([]*value{s.condition(stmts[last].Value)})})
	s.exits = append(s.exits, exit{kind: syntax.Break})
}

func isBreakIf(s *syntax.Stmt) bool {
	return s.Kind == syntax.If && s.Else == nil && len(s.Body) == 1 && s.Body[0].Kind == syntax.Break
}
