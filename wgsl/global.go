package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// What a library declares beside constants: private variables and overrides.

// declarePrivates gives a variable to each var<private> that stmts can get to.
func (l *lowerer) declarePrivates(stmts []*syntax.Stmt) {
	declare := func(e *syntax.Expr) {
		d := l.module[e.Text]
		if _, done := l.privates.find(e.Text); !done && e.Kind == syntax.Name && d != nil && d.Kind == syntax.Var {
			l.privates.declare(d, meaning{value: l.target.newVariable(l.privateStart(d)), isVar: true})
		}
	}
	l.walkWithCallees(stmts, func(s *syntax.Stmt) {
		s.Target.Walk(declare)
		s.Value.Walk(declare)
	})
}

func (l *lowerer) privateStart(d *syntax.Stmt) *value {
	defer l.enter(l.module, d, d.Pos)()
	return l.initialValue(d)
}

// privatesChangedBy returns the private variables that stmts may change, going by their syntax alone.
func (l *lowerer) privatesChangedBy(stmts ...*syntax.Stmt) (changed []int) {
	if l.inPrelude || l.privates.names == nil {
		return nil
	}
	add := func(e *syntax.Expr) {
		if b, found := l.privates.find(root(e).Text); found {
			changed = append(changed, b.value.pointee.variable)
		}
	}
	l.walkWithCallees(stmts, func(s *syntax.Stmt) {
		addIfPointedTo := func(e *syntax.Expr) {
			if e.Kind == syntax.Unary && e.Text == "&" {
				add(e)
			}
		}
		if s.Target != nil {
			add(s.Target)
		}
		s.Target.Walk(addIfPointedTo)
		s.Value.Walk(addIfPointedTo)
	})
	return changed
}

// walkWithCallees visits each statement in stmts, and in the functions that they lead to, once.
func (l *lowerer) walkWithCallees(stmts []*syntax.Stmt, visit func(*syntax.Stmt)) {
	pending, seen := slices.Clone(stmts), map[*syntax.Stmt]bool{}
	follow := func(e *syntax.Expr) {
		l.work++
		if d := l.module[e.Text]; e.Kind == syntax.Call && d != nil && !seen[d] {
			pending, seen[d] = append(pending, d), true
		}
	}
	for len(pending) > 0 {
		next := pending
		pending = nil
		syntax.Walk(next, func(s *syntax.Stmt) {
			visit(s)
			s.Target.Walk(follow)
			s.Value.Walk(follow)
		})
	}
}

// override returns the value of an override, which is used at from. Only in a shader is it a constant.
func (l *lowerer) override(d *syntax.Stmt, from syntax.Pos) *value {
	if l.shader != nil {
		return l.shader.constantOverride(d, from)
	}
	defer l.enter(l.module, d, from)()
	k := l.given.overriding(d.Name)
	var v *value
	if d.Value != nil && (k < 0 || d.Type == nil) {
		v = l.initialValue(d)
	} else {
		v = unfixed(l.zero(l.valueType(d.Type)))
	}
	checkOverride(d, v.t)
	switch {
	case k >= 0:
		return l.overridingValue(d, k, v.t)
	case d.Value == nil && !l.isChecking:
		d.Pos.Fail("the override `%s` has no default; give it a value with Vars{%[1]q: ...}", d.Name)
	}
	return v
}

func checkOverride(d *syntax.Stmt, t *typ) {
	if !t.isScalar() {
		d.Pos.Fail("an override is a scalar, not %s", t)
	}
}

// overriding returns the position of the name that gives an override its value, or -1.
func (g *given) overriding(override string) int {
	if g == nil {
		return -1
	}
	if k := slices.IndexFunc(g.Names[g.Own:], func(n Name) bool { return n.Name == override }); k >= 0 {
		return g.Own + k
	}
	return -1
}

func (l *lowerer) overridingValue(d *syntax.Stmt, k int, t *typ) *value {
	if kind := l.given.Names[k].Kind; kind != Value && kind != Integer && kind != Real {
		d.Pos.Fail("the override `%s` takes one value, but Vars gives it an array", d.Name)
	}
	v := l.givenValue(k, d.Pos)
	if !converts(v.t, t) {
		d.Pos.Fail("the override `%s` is %s, but Vars gives it %s", d.Name, t, v.t)
	}
	return l.convert(v, t, d.Pos)
}

// refuseOverrides explains why e is no constant, if it names an override.
func (l *lowerer) refuseOverrides(e *syntax.Expr, what string) {
	e.Walk(func(name *syntax.Expr) {
		_, isHidden := l.scope.find(name.Text)
		if name.Kind == syntax.Name && !isHidden && l.shader == nil && l.module.isOverride(name.Text) {
			name.Pos.Fail("%s cannot depend on the override `%s`, which is known only at run time; "+
				"make that a const", what, name.Text)
		}
	})
}

func (m module) isOverride(name string) bool {
	return m[name] != nil && m[name].Kind == syntax.Override
}
