package wgsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
)

type scope struct {
	parent *scope
	names  map[string]meaning
}

// meaning is what a name stands for: a value, a var that value points to, or a given name.
type meaning struct {
	value *value
	isVar bool
	given int // where value is nil
}

func (s *scope) find(name string) (meaning, bool) {
	for ; s != nil; s = s.parent {
		if b, ok := s.names[name]; ok {
			return b, true
		}
	}
	return meaning{}, false
}

func (s *scope) declare(d *syntax.Stmt, b meaning) {
	if _, taken := s.names[d.Name]; taken {
		d.Pos.Fail("`%s` is declared twice", d.Name)
	}
	if s.names == nil {
		s.names = map[string]meaning{}
	}
	s.names[d.Name] = b
}

// nested opens a scope, until the returned function is called.
func (l *lowerer) nested() (leave func()) {
	outer, count := l.scope, len(l.variables)
	l.scope = &scope{parent: outer}
	return func() { l.scope, l.variables = outer, l.variables[:count] }
}

// visibleNames lists the values that can be named here, in order.
func (l *lowerer) visibleNames() []string {
	names := []string{"pi"}
	for s := l.scope; s != nil; s = s.parent {
		names = slices.AppendSeq(names, maps.Keys(s.names))
	}
	for name, d := range l.module {
		if d.Kind == syntax.Const || d.Kind == syntax.Override || d.Kind == syntax.Var {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// nearest returns the candidate that name is most likely a slip for, or "".
func nearest(name string, candidates []string) string {
	const longestSlip = 64
	best, bestDistance := "", (len(name)+4)/4+min(len(name)/3, 1)
	for _, candidate := range candidates {
		if len(name) > longestSlip || len(candidate) > longestSlip {
			continue
		}
		if d := editDistance(strings.ToLower(name), strings.ToLower(candidate)); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
