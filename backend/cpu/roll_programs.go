package cpu

import (
	"slices"
	"sync"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// rollProgram names a program of a Roll. Its own parameters and its outputs are tiles of values.
type rollProgram struct {
	role rollRole
	// ofStates says that the elements are the totals of the level beneath, and that the results stay states.
	ofStates bool
	// count is the length of a chain, or by how much the width passes whole blocks.
	count int
}

type rollRole uint8

const (
	// evaluating writes the elements that the body gives.
	evaluating rollRole = iota
	// chaining writes the state of some elements.
	chaining
	// windowing writes the results of the windows that start in a block. It takes the elements of that block, the
	// state of the whole blocks that follow it, and the elements after those.
	windowing
	// delivering writes results as items and folds their faults. The streamed one writes past the caches.
	delivering
	streamedDelivering
)

func (w *worker) rollSweeper(p rollProgram) *sweeper {
	s := w.roller.sweepers[p]
	if s == nil {
		k := w.kernel
		compile, _ := k.rollPrograms.LoadOrStore(p, sync.OnceValue(func() *tile.Program {
			return tile.Compile(k.isa, k.specifyRoll(p))
		}))
		s = sweeperFor(w, compile.(func() *tile.Program)(), alongCols)
		if p.role == evaluating && w.Faults || p.role >= delivering && w.Sinks[0].Acc.FinishFaults {
			s.faults = s.Outputs() - 1
		}
		if w.roller.sweepers == nil {
			w.roller.sweepers = map[rollProgram]*sweeper{}
		}
		w.roller.sweepers[p] = s
	}
	return w.entered(s)
}

// rollSpecifier builds the spec of such a program.
type rollSpecifier struct {
	specifier
	rollProgram
	acc *fuse.Accumulator
}

func (k *kernel) specifyRoll(p rollProgram) tile.Spec {
	s := &rollSpecifier{rollProgram: p, acc: k.Sinks[0].Acc}
	s.kernel, s.spec = k, tile.Spec{Tables: k.Buffers, LaneWords: k.laneWords}
	s.declareInputs(values, alongCols)
	if p.role != evaluating {
		s.spec.Fetched = []int{} // all that it reads lies in a cache
	}
	switch p.role {
	case evaluating:
		s.evaluate()
	case chaining:
		state := s.start()
		for range p.count {
			state = s.step(state, s.element())
		}
		s.outputs(state)
	case windowing:
		s.windows()
	default:
		s.deliver()
	}
	s.spec.Func = s.b.Func(s.results...)
	return s.spec
}

func (s *rollSpecifier) params(types []ir.Type) (refs []ir.Ref) {
	for _, t := range types {
		refs = append(refs, s.param(t, tile.Lanes))
	}
	return refs
}

func (s *rollSpecifier) outputs(refs []ir.Ref) {
	for _, r := range refs {
		s.output(r, tile.Output{})
	}
}

func (s *rollSpecifier) evaluate() {
	body := s.call(s.Body)
	for _, v := range s.Sinks[0].Values {
		s.output(body[v], tile.Output{})
	}
	s.foldFaults(body)
}

func (s *rollSpecifier) element() []ir.Ref {
	if s.ofStates {
		return s.states()
	}
	var types []ir.Type
	for _, v := range s.Sinks[0].Values {
		types = append(types, s.Body.Nodes[s.Body.Results[v]].Type)
	}
	return s.params(types)
}

func (s *rollSpecifier) start() (state []ir.Ref) {
	for k, t := range s.acc.State() {
		state = append(state, s.b.Const(t, s.acc.Identity[k]))
	}
	return state
}

func (s *rollSpecifier) merged(earlier, later []ir.Ref) []ir.Ref {
	switch start := s.start(); {
	case slices.Equal(earlier, start):
		return later
	case slices.Equal(later, start):
		return earlier
	}
	return s.call(s.acc.Merge, slices.Concat(earlier, later)...)
}

func (s *rollSpecifier) step(state, element []ir.Ref) []ir.Ref {
	if s.ofStates {
		return s.merged(state, element)
	}
	return s.call(s.acc.Step, slices.Concat(state, element)...)
}

func (s *rollSpecifier) windows() {
	var block, suffixes [fuse.RollBlock][]ir.Ref
	for t := range block {
		block[t] = s.element()
	}
	suffix := s.start()
	for t, element := range slices.Backward(block[:]) {
		if s.acc.StepsBackward() {
			suffix = s.step(suffix, element)
		} else {
			suffix = s.merged(s.step(s.start(), element), suffix)
		}
		suffixes[t] = suffix
	}

	prefix := s.states()
	for range s.count {
		prefix = s.step(prefix, s.element())
	}
	for t, suffix := range suffixes {
		if t > 0 {
			prefix = s.step(prefix, s.element())
		}
		result := s.merged(suffix, prefix)
		if !s.ofStates && s.acc.Finish != nil {
			result = s.call(s.acc.Finish, result...)
		}
		s.outputs(result)
	}
}

func (s *rollSpecifier) deliver() {
	item := s.params(s.acc.Item())
	s.spec.Items = []tile.Item{{Outputs: len(item), Bytes: 4 * s.Sinks[0].Words}}
	for _, r := range item {
		s.output(r, tile.Output{Streamed: s.role == streamedDelivering, IsCold: true})
	}
	if s.acc.FinishFaults {
		s.output(s.param(ir.Word, tile.Lanes), tile.Output{Action: tile.Fold, Op: ir.Or})
	}
}
