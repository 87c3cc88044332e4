package wgsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

// foreignFunctions says what to write for the functions of other languages.
var foreignFunctions = map[string]string{
	"ln": "log(x)", "mod": "a - b * floor(a / b)", "fmod": "a % b", "lerp": "mix(a, b, t)", "frac": "fract(x)",
	"rsqrt": "inverseSqrt(x)", "fabs": "abs(x)", "power": "pow(a, b)", "clip": "clamp(x, lo, hi)",
	"minimum": "min(a, b)", "maximum": "max(a, b)", "where": "select(ifFalse, ifTrue, condition)",
	"arctan2": "atan2(y, x)", "square": "x * x",
}

// call returns nil for a function without a result.
func (l *lowerer) call(e *syntax.Expr) *value {
	d := l.module[e.Text]
	if d == nil && e.Text == "select" {
		return l.selection(e)
	}
	if d == nil && e.Text == "arrayLength" {
		return l.arrayLength(e)
	}
	if d == nil && l.shader == nil && e.Text == NeighbourName {
		return l.neighbour(e)
	}
	if d == nil && l.shader != nil && shaderBuiltins[e.Text] != nil {
		return l.shaderBuiltin(e)
	}
	if candidates := l.goStructs(e); candidates != nil {
		return l.goConstructor(e, candidates)
	}
	t := l.lookupType(e)
	known := t != nil || d != nil || isBuiltin(e.Text)
	if !known && !l.inPrelude {
		l.failUnknownFunction(e)
	}
	args := l.arguments(e)
	switch {
	case t != nil:
		return l.construct(t, args, e.Pos)
	case d != nil && d.Kind == syntax.Func:
		if l.function == nil && !l.inExpression() && !l.inPrelude {
			e.Pos.Fail("a declaration outside a function can call builtins, but not `%s`", e.Text)
		}
		return l.invoke(l.module, d, firstScalar(args), args, e.Pos)
	case d != nil:
		e.Pos.Fail("`%s` is not a function", e.Text)
	case !known:
		name := strings.TrimPrefix(e.Text, "op_")
		return each(e.Text, e.Pos, args, func(args []*value) *value { return l.target.intrinsic(name, args, e.Pos) })
	}
	return l.builtin(e, args)
}

func (l *lowerer) arguments(call *syntax.Expr) []*value {
	args := make([]*value, len(call.Args))
	for k, arg := range call.Args {
		args[k] = l.expr(arg)
	}
	return args
}

func (l *lowerer) failUnknownFunction(e *syntax.Expr) {
	l.refuseForeign(e)
	if form := foreignFunctions[e.Text]; form != "" {
		e.Pos.Fail("WGSL has no `%s`; write %s", e.Text, form)
	}
	candidates := builtinNames()
	for name, d := range l.module {
		if d.Kind == syntax.Func || d.Kind == syntax.Struct || d.Kind == syntax.Alias {
			candidates = append(candidates, name)
		}
	}
	if l.inExpression() {
		candidates = slices.AppendSeq(candidates, maps.Keys(l.given.structs))
	}
	if l.shader != nil {
		candidates = slices.AppendSeq(candidates, maps.Keys(shaderBuiltins))
	}
	slices.Sort(candidates)
	if guess := nearest(e.Text, candidates); guess != "" {
		e.Pos.Fail("unknown function `%s`; did you mean `%s`?", e.Text, guess)
	}
	if l.shader != nil {
		e.Pos.Fail("unknown function `%s`", e.Text)
	}
	e.Pos.Fail("unknown function `%s`; declare it in a library, with Define, and pass that along", e.Text)
}

func checkCount(name string, want, got int, pos syntax.Pos) {
	if got != want {
		pos.Fail("`%s` takes %d argument(s), not %d", name, want, got)
	}
}

// firstScalar returns what the first of args is made of, if there is one.
func firstScalar(args []*value) *typ {
	if len(args) == 0 {
		return nil
	}
	return args[0].t.leaf().concrete()
}

// invoke lowers a call of d, a function of module m. In the prelude, T then stands for generic.
func (l *lowerer) invoke(m module, d *syntax.Stmt, generic *typ, args []*value, pos syntax.Pos) *value {
	checkCount(d.Name, len(d.Params), len(args), pos)
	defer l.enter(m, d, pos)()
	defer l.nested()()
	l.function, l.generic = d, generic
	typed := slices.Clone(args)
	for k, p := range d.Params {
		if !l.isAny(p.Type) {
			typed[k] = l.convert(args[k], l.paramType(p.Type), pos)
		}
	}
	if d.Type != nil && !l.isAny(d.Type) {
		l.result = l.valueType(d.Type)
	}
	return l.target.callFunction(typed, pos)
}

// functionBody lowers that of the function in hand, with the given values for its parameters.
func (l *lowerer) functionBody(params []*value) {
	d := l.function
	for k, p := range d.Params {
		l.scope.declare(p, meaning{value: unfixed(params[k])})
	}
	l.statements(d.Body)
	if l.reached && d.Type != nil {
		d.Pos.Fail("`%s` can reach its end without a return", d.Name)
	}
	l.target.leave(syntax.Return, nil)
}

func (l *lowerer) isAny(t *syntax.Expr) bool { return l.inPrelude && t.Text == "any" }

func (l *lowerer) selection(e *syntax.Expr) *value {
	checkCount("select", 3, len(e.Args), e.Pos)
	var no, yes, cond *value
	if l.shader != nil || l.mayWrite(e) {
		no, yes, cond = l.expr(e.Args[0]), l.expr(e.Args[1]), l.selectCondition(e.Args[2])
	} else {
		// The order cannot be told, so the condition comes first, and loops in the arm that is not taken end at once.
		cond = l.selectCondition(e.Args[2])
		lowerNo, lowerYes := func() { no = l.expr(e.Args[0]) }, func() { yes = l.expr(e.Args[1]) }
		if cond.t == boolean {
			l.target.ifElse(l.target.concreteUnary("!", cond), lowerNo, lowerYes)
		} else {
			lowerNo()
			lowerYes()
		}
	}
	if !no.t.hasComponents() && !no.t.isPointer() && cond.t == boolean {
		return l.selectWhole(no, yes, cond, e.Pos)
	}
	checkMix(e, no, yes)
	return each("select", e.Pos, append(l.unify("select", e.Pos, no, yes), cond), func(args []*value) *value {
		return l.selectScalar(args[0], args[1], args[2], e.Pos)
	})
}

// selectWhole picks one of two matrices, arrays or structs.
func (l *lowerer) selectWhole(no, yes, cond *value, pos syntax.Pos) *value {
	t := common(no.t, yes.t)
	if t == nil {
		pos.Fail("`select` cannot mix %s and %s%s", no.t, yes.t, orderAdvice(no.t, yes.t))
	}
	if t.leaf().isCooperative() {
		pos.Fail("`select` does not take %s; write an if", t)
	}
	l.spend(t.scalars(), pos)
	picked := l.target.selectBetween(cond, l.convert(yes, t.concrete(), pos), l.convert(no, t.concrete(), pos))
	return l.derived(unfixed(picked), pos, no, yes, cond)
}

func (l *lowerer) selectCondition(e *syntax.Expr) *value {
	cond := l.expr(e)
	if cond.t.leaf() != boolean {
		e.Pos.Fail("the condition comes last, as in select(ifFalse, ifTrue, condition), and is bool, not %s", cond.t)
	}
	return cond
}

// mayWrite reports whether e could change a variable: a private one, or one that it hands to a function.
func (l *lowerer) mayWrite(e *syntax.Expr) (found bool) {
	isPointer := func(arg *syntax.Expr) bool { return l.pointsTo(arg) != noVariable }
	e.Walk(func(inner *syntax.Expr) {
		found = found || inner.Kind == syntax.Call && slices.ContainsFunc(inner.Args, isPointer)
	})
	return found || l.privates.names != nil && l.privatesChangedBy(evaluation(e)) != nil
}

func (l *lowerer) selectScalar(no, yes, cond *value, pos syntax.Pos) *value {
	if taken, _ := l.b.Constant(cond.ref); allFixed(no, yes, cond) {
		return []*value{no, yes}[taken&1]
	}
	if no.t == untyped {
		apply := func(arms []*value) *value { return l.selectScalar(arms[0], arms[1], cond, pos) }
		return l.deferred(&formula{op: "select", operands: []*value{no, yes}, control: cond, apply: apply}, pos)
	}
	if result := untypedForms[no.t]; result != nil {
		return l.byContext(result, pos, []*value{no, yes, cond}, func(t *typ) *value {
			return l.selectScalar(l.convert(no, t, pos), l.convert(yes, t, pos), cond, pos)
		})
	}
	return unfixed(l.target.selectBetween(cond, l.concrete(yes, pos), l.concrete(no, pos)))
}
