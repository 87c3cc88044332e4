package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// specifier builds the spec of one program.
type specifier struct {
	*kernel
	b      ir.Builder
	spec   tile.Spec
	inputs []ir.Ref
	// stateParam is the kind of parameter that holds a state.
	stateParam tile.Param
	// counts says which lanes can raise a fault.
	counts  ir.Ref
	results []ir.Ref
}

func (k *kernel) specify(r role, a axis) tile.Spec {
	s := &specifier{kernel: k, spec: tile.Spec{Tables: k.Buffers, LaneWords: k.laneWords, Asks: k.asks}}
	s.declareInputs(r, a)
	switch r {
	case merging:
		if a == banded {
			s.stateParam = tile.Picked
		}
		s.merge()
	case packing:
		s.pack()
	case peaking, locating:
		s.seek(r)
	case screening, advancing:
		s.screen(r)
	case hoisting:
		for _, fact := range s.call(k.hoisted().ofRow) {
			s.output(fact, tile.Output{})
		}
	case summing:
		for _, term := range s.call(k.Term) {
			t, add := s.b.Node(term).Type, ir.Add
			if t.IsFloat() {
				add = ir.FAdd
			}
			sum := s.param(t, tile.Lanes)
			s.overwrite(sum, s.b.Op(add, sum, term))
		}
	case leftSide:
		s.output(s.call(k.contraction.sides[alongRows].value)[0], tile.Output{})
	case rightSide:
		s.output(s.call(k.contraction.sides[alongCols].value)[0], tile.Output{})
	default:
		if r < reading {
			s.body(r, a)
		} else {
			s.readOrConclude(r, a)
		}
	}
	s.spec.Func = s.b.Func(s.results...)
	return s.spec
}

func (s *specifier) param(t ir.Type, kind tile.Param) ir.Ref {
	s.spec.Params = append(s.spec.Params, kind)
	return s.b.Param(t, len(s.spec.Params)-1)
}

func (s *specifier) output(r ir.Ref, out tile.Output) {
	s.results, s.spec.Outputs = append(s.results, r), append(s.spec.Outputs, out)
}

func (s *specifier) overwrite(param, r ir.Ref) {
	s.output(r, tile.Output{Action: tile.Overwrite, Other: int(s.b.Node(param).Imm)})
}

func (s *specifier) declareInputs(r role, a axis) {
	hasShifts := slices.ContainsFunc(s.Inputs, func(in fuse.Input) bool { return in.IsBehind })
	for k := range s.Inputs {
		in, kind := &s.Inputs[k], tile.Lanes
		switch {
		case isFixed(in):
			kind = tile.Fixed
		case (r == leftSide || r == rightSide) && in.Kind == fuse.Load && s.Units[in.From] < 4:
			kind = tile.Picked
		case a == scattered:
		case in.Kind == fuse.Index:
			kind = tile.Counter
		case in.Kind != fuse.Load:
		case s.along(in, a) == fuse.Still:
			kind = tile.Scalar
		case r == summing: // reads panels
		case s.along(in, a) == fuse.Strided, s.Units[in.From] != 4*s.laneWords:
			kind = tile.Picked
		}
		if hasShifts && in.Kind == fuse.Load && kind == tile.Lanes && !in.IsBehind {
			s.spec.Fetched = append(s.spec.Fetched, k)
		}
		s.inputs = append(s.inputs, s.param(in.Type, kind))
	}
	for k := range s.Inputs {
		if in := &s.Inputs[k]; in.Kind == fuse.Index {
			if ramp := s.param(ir.Word, tile.Lanes); a != scattered && s.along(in, a) != fuse.Still {
				s.inputs[k] = s.b.Op(ir.Add, s.inputs[k], ramp)
			}
		}
	}
	if s.counts = s.b.Bool(true); a == flattened {
		s.counts = s.param(ir.Bool, tile.Lanes)
	}
}

func (s *specifier) copy(f *ir.Func, roots []ir.Ref, args []ir.Ref) []ir.Ref {
	return s.b.Copy(f, roots, ir.Env{Params: args, Input: func(_ ir.Type, k int) ir.Ref { return s.inputs[k] }})
}

func (s *specifier) call(f *ir.Func, args ...ir.Ref) []ir.Ref { return s.copy(f, f.Results, args) }

// states declares a tile of the states of all accumulators.
func (s *specifier) states() (refs []ir.Ref) {
	for _, sink := range s.Sinks {
		if sink.Acc != nil {
			for _, t := range sink.Acc.Merge.ResultTypes() {
				refs = append(refs, s.param(t, s.stateParam))
			}
		}
	}
	return refs
}

func (s *specifier) merge() {
	earlier, later := s.states(), s.states()
	for n, sink := range s.Sinks {
		if sink.Acc == nil {
			continue
		}
		from, to := s.stateAt[n], s.stateAt[n]+len(sink.Acc.Identity)
		for _, r := range s.call(sink.Acc.Merge, slices.Concat(earlier[from:to], later[from:to])...) {
			s.output(r, tile.Output{})
		}
	}
}

func (s *specifier) pack() {
	words := s.Sinks[0].Words
	for k, value := range s.states() {
		if s.state[k].word < words {
			s.output(value, tile.Output{})
		}
	}
	s.spec.Items = []tile.Item{{Outputs: len(s.results), Bytes: 4 * words}}
}

func (s *specifier) body(r role, a axis) {
	f, facts := s.Body, []ir.Ref(nil)
	if s.factsOf(r, a) > 0 {
		f = s.hoisted().rest
		for _, t := range s.hoisted().ofRow.ResultTypes() {
			facts = append(facts, s.param(t, tile.Lanes))
		}
	}
	body := s.call(f, facts...)
	states, counts := s.states(), s.b.Bool(true)
	if r == gatheringTail || r == steppingTail || r == stepping && a == scattered {
		counts = s.param(ir.Bool, tile.Lanes)
	}
	for n, sink := range s.Sinks {
		var handed []ir.Ref
		for _, v := range sink.Values {
			handed = append(handed, body[v])
		}
		switch {
		case r == compressing:
			s.output(handed[0], tile.Output{Action: tile.Discard})
			s.output(handed[1], tile.Output{Action: tile.Compress, Other: len(s.results) - 1})
		case sink.Kind == fuse.Combine:
			for _, value := range handed {
				s.output(value, tile.Output{})
			}
		case sink.Acc != nil:
			s.accumulate(r, n, states[s.stateAt[n]:][:len(sink.Acc.Identity)], handed, counts)
		default:
			s.store(n, body, r == streamedValues)
		}
	}
	s.foldFaults(body)
}

func (s *specifier) foldFaults(body []ir.Ref) {
	if s.Faults {
		s.output(s.b.Select(s.counts, body[len(body)-1], s.b.Word(0)), tile.Output{Action: tile.Fold, Op: ir.Or})
	}
}

// store adds the items of sink n.
func (s *specifier) store(n int, body []ir.Ref, streamed bool) {
	for _, item := range s.stored {
		if item.sink != n {
			continue
		}
		s.spec.Items = append(s.spec.Items, item.Item)
		for _, result := range item.results {
			s.output(body[result], tile.Output{Streamed: streamed, IsCold: s.Sinks[n].Kind == fuse.Store})
		}
	}
}

// accumulate adds an output for each value of the state of sink n.
func (s *specifier) accumulate(r role, n int, state, element []ir.Ref, counts ir.Ref) {
	acc := s.Sinks[n].Acc
	identity := make([]ir.Ref, len(state))
	for k := range identity {
		identity[k] = s.b.Const(s.b.Node(state[k]).Type, acc.Identity[k])
	}
	switch {
	case r == starting:
		for _, next := range s.call(acc.Step, slices.Concat(identity, element)...) {
			s.output(next, tile.Output{})
		}
	case r == stepping || r == steppingTail || s.updates[n] == nil:
		for k, next := range s.call(acc.Step, slices.Concat(state, element)...) {
			s.overwrite(state[k], s.b.Select(counts, next, state[k]))
		}
	default:
		action := tile.Fold
		if s.Sinks[n].Kind == fuse.Scan {
			action = tile.Prefix
			s.spec.Items = []tile.Item{{Outputs: len(state), Bytes: 4 * s.Sinks[n].Words}}
		}
		for k, u := range s.updates[n] {
			operand := s.copy(acc.Step, []ir.Ref{u.Operand}, slices.Concat(state, element))[0]
			out := tile.Output{Action: action, Op: u.Op, Streamed: r == streamedPrefixing, IsCold: true}
			s.output(s.b.Select(counts, operand, identity[k]), out)
		}
	}
}
