package lower

import (
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// partSet says for each part of an element whether it is in a set.
type partSet []bool

func (p partSet) add(other partSet) {
	for k, isIn := range other {
		p[k] = p[k] || isIn
	}
}

func (p partSet) addAll() {
	for k := range p {
		p[k] = true
	}
}

// has reports whether all parts of another set are in p.
func (p partSet) has(other partSet) bool {
	for k, isIn := range other {
		if isIn && !p[k] {
			return false
		}
	}
	return true
}

// key tells sets apart. It is empty for that of all parts.
func (p partSet) key() string {
	if !slices.Contains(p, false) {
		return ""
	}
	key := make([]byte, len(p))
	for k, isIn := range p {
		key[k] = byte(truth(isIn))
	}
	return string(key)
}

// hasField reports whether some part of a field is in the set.
func (p partSet) hasField(f graph.Field) bool { return slices.Contains(p[f.First:][:f.Count], true) }

// markNeeds finds the parts of each step that some output depends on. No other is loaded, computed or stored.
func markNeeds(steps []step, outputs []int) error {
	total := 0
	for k := range steps {
		total += len(steps[k].Type.Parts)
	}
	all := make(partSet, total)
	for k := range steps {
		count := len(steps[k].Type.Parts)
		steps[k].needs, all = all[:count:count], all[count:]
	}
	for _, k := range outputs {
		steps[k].needs.addAll()
	}
	for round := 1; ; round++ {
		for k := range slices.Backward(steps) {
			passNeeds(steps, &steps[k])
		}
		if !needsEarlierTurns(steps, round >= mostRounds) {
			return nil
		}
	}
}

// mostRounds is how often needs are passed round a loop or through an op, before all parts are taken to be needed.
const mostRounds = 8

// needsEarlierTurns reports whether the body of some Iterate needs more of a state than the turn before gives.
func needsEarlierTurns(steps []step, addsAll bool) (needsMore bool) {
	for k := range steps {
		for _, v := range steps[k].variables() {
			state, next := steps[v.state].needs, steps[v.next].needs
			if addsAll {
				state.addAll()
			}
			needsMore = needsMore || !next.has(state) || !steps[v.start].needs.has(state)
		}
	}
	return needsMore
}

// passNeeds adds to the inputs of s what it needs of them.
func passNeeds(steps []step, s *step) {
	input := func(position int) partSet { return steps[s.In[position]].needs }
	rest := 0 // the first input that is needed whole
	switch {
	case s.Op == graph.Map || s.Op == graph.Stencil || s.IsPairwise():
		s.passArguments(input)
		if rest = len(s.In); s.isMasked {
			input(int(s.InStep) - 1).addAll()
		}
	case s.Op == graph.Zip:
		needs := s.needs
		for ; rest < len(s.In); rest++ {
			input(rest).add(needs[:len(input(rest))])
			needs = needs[len(input(rest)):]
		}
	case s.Op == graph.Select:
		input(0)[s.Items:].add(s.needs)
		rest = 1
	case s.Op == graph.Pick:
		input(0).addAll()
		input(1).add(s.needs)
		rest = 2
	case s.Op == graph.Scatter:
		input(0).add(s.needs)
		input(1).addAll()
		input(2).add(s.needs)
		rest = 3
	case s.Op == graph.Reduce && s.Reduction == graph.Distinct:
		rest = len(s.In)
	case s.Op == graph.Reduce && s.Reduction == graph.Bincount && s.isByLabel(): // its values only have a length
		rest = int(s.InStep) - 1
	case s.Op == graph.Concat:
		for ; rest < len(s.In); rest++ {
			input(rest).add(s.needs)
		}
	case slices.Contains([]graph.Op{graph.Filter, graph.Slice, graph.Reshape, graph.Transpose, graph.Collect}, s.Op):
		input(0).add(s.needs)
		rest = 1
	case s.Op == graph.Reduce && s.Reduction == graph.Count:
		rest = 1
	case s.Op == graph.Reduce && s.Reduction.IsByField() && s.Type.IsRecord():
		s.needWholeFields()
		input(0).add(s.needs)
		rest = 1
	case s.Op == graph.Iterate:
		variables := s.variables()
		steps[variables[0].state].needs.add(s.needs)
		if s.Is(graph.Stops) {
			steps[variables[len(variables)-1].state].needs.addAll()
		}
		for _, v := range variables {
			steps[v.start].needs.add(steps[v.state].needs)
			steps[v.next].needs.add(steps[v.state].needs)
		}
		rest = len(s.In)
	case s.Op == graph.Final:
		steps[steps[s.In[0]].variables()[s.Items].state].needs.add(s.needs)
		rest = 1
	case s.Expr != nil && s.Type.IsRecord() && !s.Expr.MayFail():
		input(0).add(s.operandNeeds())
		rest = 1
	}
	if s.isStoredWhole() && s.Op == graph.Reduce {
		s.needs.addAll()
	}
	for position := rest; position < len(s.In); position++ {
		input(position).addAll()
	}
}

// operandNeeds returns the parts of its operands that an op needs, however often it is applied.
func (s *step) operandNeeds() partSet {
	needs, body := slices.Clone(s.needs), s.Expr.Body
	for range mostRounds {
		var results []ir.Ref
		for part, r := range body.Results {
			if needs[part] {
				results = append(results, r)
			}
		}
		var b ir.Builder
		before := needs.key()
		for _, n := range b.Func(b.Copy(body, results, ir.Env{})...).Nodes {
			if n.Op == ir.Param && int(n.Imm) < len(s.Expr.Params) && s.Expr.Params[n.Imm].IsOperand() {
				needs[s.Expr.Params[n.Imm].Part] = true
			}
		}
		if needs.key() == before {
			return needs
		}
	}
	needs.addAll()
	return needs
}

// needWholeFields is for a step that computes all parts of a field together, and at least one field.
func (s *step) needWholeFields() {
	for k, f := range slices.Backward(s.Type.Fields) {
		if s.needs.hasField(f) || k == 0 && !slices.Contains(s.needs, true) {
			s.needs[f.First:][:f.Count].addAll()
		}
	}
}

// passArguments adds what the expression reads for the parts that are needed.
func (s *step) passArguments(input func(position int) partSet) {
	if s.Op == graph.Pairs {
		s.needs.addAll()
	}
	need := func(a graph.Arg) {
		if position, ok := s.inputOf(a); ok {
			input(position)[a.Part] = true
		} else if a.From == graph.FromWide {
			input(int(s.InStep) + a.Position).addAll()
		}
	}
	body := s.Expr.Body
	if s.needs.key() != "" || s.gives != nil {
		var b ir.Builder
		body = b.Func(s.results(&b, b.Bool(true))...)
	}
	s.hasDoubles = body.HasDoubles()
	for _, n := range body.Nodes {
		if n.Op == ir.Param && int(n.Imm) < len(s.Expr.Params) {
			need(s.Expr.Params[n.Imm])
		} else if n.Op == ir.Gather {
			need(s.Expr.Tables[n.Imm])
		}
	}
}

// needsFloat64 reports whether a kernel of s can have Doubles.
func (s *step) needsFloat64() bool {
	for k, part := range s.Type.Parts {
		if part.Type == ir.Double && s.needs[k] {
			return true
		}
	}
	isOp := s.Expr != nil && (s.Op == graph.Reduce || s.Op == graph.Scan)
	return s.hasDoubles || isOp && s.Expr.Body.HasDoubles()
}
