package wgsl

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

const (
	// maxWork bounds the time that one expression or declaration takes, to about a second.
	maxWork = 4_000_000
	// maxLibraryWork bounds the time of one Define.
	maxLibraryWork = 8 * maxWork
	// maxCallDepth is how deeply calls and declarations can depend on each other.
	maxCallDepth = 256
)

// lowerer checks syntax, and has its target build the program.
type lowerer struct {
	target target
	// b holds the program in data flow. Of a shader it holds the constants.
	b      ir.Builder
	given  *given      // nil unless the text is an expression
	shader *structured // nil unless the text is a shader
	work   int
	// allowance multiplies the limits on size.
	allowance int
	// isChecking says that the program is built only for the sake of its errors.
	isChecking bool

	activation
	// variables holds the present value of each var in scope, in all open calls. The first is the fuel of loops.
	variables []*value
	// privates names the variables that all functions share.
	privates scope
	// known holds the consts and types of modules, once they are needed.
	known map[*syntax.Stmt]*value
	// open lists the declarations that are being worked on, to find cycles.
	open []*syntax.Stmt

	loopDepth int
	turns     int // taken by the loops of known length so far
}

// activation is the state of one call, or of the expression itself.
type activation struct {
	module    module
	inPrelude bool
	scope     *scope
	function  *syntax.Stmt
	result    *typ
	generic   *typ // what T stands for in the prelude
	region

	canBreak, canContinue, inContinuing bool
}

func newLowerer(m module) *lowerer {
	l := &lowerer{known: map[*syntax.Stmt]*value{}, allowance: 1}
	l.target = dataFlow{l}
	l.activation = activation{module: m, scope: &scope{}, region: l.newRegion(l.b.Bool(true))}
	l.variables = []*value{l.zero(i32)}
	return l
}

// spend counts work, and refuses a program that has grown too large.
func (l *lowerer) spend(work int, pos syntax.Pos) {
	l.work += work
	if l.inPrelude || l.b.Len() <= l.allowance*MaxNodes && l.work <= l.allowance*maxWork {
		return
	}
	what := "the expression"
	if len(l.open) > 0 {
		what, pos = "`"+l.open[0].Name+"`", l.open[0].Pos
	}
	pos.Fail("%s is too large once its calls are inlined: the limit is %d operations", what, MaxNodes)
}

// enter starts work on a declaration of module m, until the returned function is called.
func (l *lowerer) enter(m module, d *syntax.Stmt, from syntax.Pos) (leave func()) {
	switch {
	case slices.Contains(l.open, d) && d.Kind == syntax.Func:
		from.Fail("`%s` calls itself, and WGSL has no recursion; write a loop", d.Name)
	case slices.Contains(l.open, d):
		from.Fail("`%s` is defined in terms of itself", d.Name)
	case len(l.open) >= maxCallDepth && !l.inPrelude:
		from.Fail("declarations depend on each other more than %d deep", maxCallDepth)
	}
	outer := l.activation
	l.open = append(l.open, d)
	inPrelude := prelude()[d.Name] == d
	l.activation = activation{module: m, inPrelude: inPrelude, scope: &scope{}, region: l.newRegion(l.running())}
	if d.Kind == syntax.Func && !l.inPrelude {
		l.scope.parent = &l.privates
	}
	return func() { l.activation, l.open = outer, l.open[:len(l.open)-1] }
}

// declared returns the value of a module's const. For a struct or an alias only the value's type is set.
func (l *lowerer) declared(d *syntax.Stmt) *value {
	if l.known[d] == nil {
		defer l.enter(l.module, d, d.Pos)()
		switch d.Kind {
		case syntax.Const:
			l.known[d] = l.initialValue(d)
		case syntax.Struct:
			l.known[d] = &value{t: l.structType(d)}
		default:
			l.known[d] = &value{t: l.completeType(d.Type)}
		}
	}
	return l.known[d]
}
