package cpu

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// kernel holds the programs of a kernel, each compiled when a schedule first needs it.
type kernel struct {
	*fuse.Kernel
	isa   *tile.ISA
	lanes int

	folds, commutes, rounds bool
	onlyFolds               bool
	// hasMetSubnormal says that a job has had to be done again for one.
	hasMetSubnormal atomic.Bool
	sharesKeys      bool // of a Tally that lies across
	across          bool // see [fuse.Kernel.IsAcross]
	isLarge         bool // see [largeKernel]
	// pads says that the spare lanes of a short tile must repeat a real one, lest they raise a fault or loop on.
	pads bool
	// steps says that some accumulator has no Updates, and stepsRound that such a one rounds.
	steps, stepsRound bool
	// updates holds the Updates of each sink that has them.
	updates [][]fuse.Update
	// identity is the states of all accumulators together. That of a sink starts at stateAt.
	identity []uint32
	stateAt  []int
	// stored and updated list the outputs that write items, and those that fold by an Update.
	stored, updated []outputWord

	programs [roles][axes]func() *tile.Program
	idle     sync.Pool // of *worker
}

// outputWord is an output of the kernel's programs, and the word of a sink's items that it gives.
type outputWord struct{ output, sink, word int }

// axis is the way in which the lanes of a tile lie.
type axis uint8

const (
	alongCols axis = iota
	alongRows
	axes
)

// role is the purpose of a program. Its parameters are the kernel's inputs, a ramp for
// each Index among them, and then its own. If the body can fail, its last output folds the faults.
type role uint8

const (
	// values writes the Values of all sinks, and streamedValues does so past the caches.
	values role = iota
	streamedValues
	// stepping writes the values of Store sinks and steps a tile of states, its own parameters.
	stepping
	// gathering is stepping, but for sinks with Updates it folds all lanes into one. Its
	// last parameter says, in gatheringTail, which lanes count.
	gathering
	gatheringTail
	// starting writes the states that have seen one element.
	starting
	// prefixing writes the running results of a Scan that has Updates, and streamedPrefixing does so past the caches.
	prefixing
	streamedPrefixing
	// compressing appends the values of Compact sinks.
	compressing
	// merging writes the merge of two tiles of states, and mergingFour that of four.
	merging
	mergingFour
	// summing adds the terms to tiles of sums.
	summing
	roles
)

func newKernel(isa *tile.ISA, source *fuse.Kernel) *kernel {
	k := &kernel{Kernel: source, isa: isa, lanes: isa.Lanes, commutes: true}
	k.across, k.pads = k.IsAcross(), k.Faults || k.Turns > 0
	k.isLarge = nodesOf(source) >= largeKernel
	outputs := 0
	for n := range k.Sinks {
		outputs += k.addSink(n, outputs)
	}
	k.onlyFolds = !slices.ContainsFunc(k.Sinks, func(s fuse.Sink) bool { return s.Kind != fuse.Fold })
	k.sharesKeys = k.Sinks[0].Kind == fuse.Tally && k.across && keysIgnoreRows(source)
	for r := range roles {
		for a := range axes {
			k.programs[r][a] = sync.OnceValue(func() *tile.Program { return tile.Compile(isa, k.specify(r, a)) })
		}
	}
	return k
}

// addSink notes what the schedules need of sink n, and returns how many outputs it has from the first on.
func (k *kernel) addSink(n, first int) (outputs int) {
	sink := &k.Sinks[n]
	k.stateAt, k.updates = append(k.stateAt, len(k.identity)), append(k.updates, nil)
	acc := sink.Acc
	if acc == nil {
		for word := range sink.Values {
			k.stored = append(k.stored, outputWord{output: first + word, sink: n, word: word})
		}
		return len(sink.Values)
	}
	k.folds = k.folds || sink.Kind == fuse.Fold
	k.commutes, k.rounds = k.commutes && acc.Commutes, k.rounds || acc.Rounds
	k.identity = ir.AppendWords(k.identity, acc.State(), acc.Identity)
	if acc.Commutes {
		k.updates[n] = fuse.UpdatesOf(acc.Step)
	}
	if k.updates[n] == nil {
		k.steps, k.stepsRound = true, k.stepsRound || acc.Rounds
	}
	for word := range k.updates[n] {
		k.updated = append(k.updated, outputWord{output: first + word, sink: n, word: word})
	}
	return len(acc.Identity)
}

// along returns how an input moves from lane to lane.
func along(in *fuse.Input, a axis) fuse.Stride {
	if a == alongRows {
		return in.Row
	}
	return in.Col
}

// specifier builds the spec of one program.
type specifier struct {
	*kernel
	b       ir.Builder
	spec    tile.Spec
	inputs  []ir.Ref
	results []ir.Ref
}

func (k *kernel) specify(r role, a axis) tile.Spec {
	s := &specifier{kernel: k, spec: tile.Spec{Tables: k.Buffers}}
	s.declareInputs(a)
	switch r {
	case merging:
		s.merge(2)
	case mergingFour:
		s.merge(4)
	case summing:
		for _, term := range s.call(k.Term) {
			sum := s.param(s.b.Node(term).Type, tile.Lanes)
			add := map[ir.Type]ir.Op{ir.Float: ir.FAdd, ir.Word: ir.Add}[s.b.Node(term).Type]
			s.overwrite(sum, s.b.Op(add, sum, term))
		}
	default:
		s.body(r)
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

// isFixed reports whether an input is the same at all points.
func isFixed(in *fuse.Input) bool {
	return in.Kind != fuse.TermSum && in.Row == fuse.Still && in.Col == fuse.Still && in.Depth == fuse.Still
}

func (s *specifier) declareInputs(a axis) {
	for k := range s.Inputs {
		in, kind := &s.Inputs[k], tile.Lanes
		switch {
		case isFixed(in):
			kind = tile.Fixed
		case in.Kind == fuse.Index:
			kind = tile.Counter
		case in.Kind == fuse.Load && along(in, a) == fuse.Still:
			kind = tile.Word
		}
		s.inputs = append(s.inputs, s.param(in.Type, kind))
	}
	for k := range s.Inputs {
		if in := &s.Inputs[k]; in.Kind == fuse.Index {
			if ramp := s.param(ir.Word, tile.Lanes); along(in, a) != fuse.Still {
				s.inputs[k] = s.b.Op(ir.Add, s.inputs[k], ramp)
			}
		}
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
				refs = append(refs, s.param(t, tile.Lanes))
			}
		}
	}
	return refs
}

func (s *specifier) merge(count int) {
	var states [][]ir.Ref
	for range count {
		states = append(states, s.states())
	}
	for n, sink := range s.Sinks {
		if sink.Acc == nil {
			continue
		}
		part := func(k int) []ir.Ref { return states[k][s.stateAt[n]:][:len(sink.Acc.Identity)] }
		merged := part(0)
		for k := 1; k < count; k++ {
			merged = s.call(sink.Acc.Merge, slices.Concat(merged, part(k))...)
		}
		for _, r := range merged {
			s.output(r, tile.Output{})
		}
	}
}

func (s *specifier) body(r role) {
	body := s.call(s.Body)
	states, counts := s.states(), s.b.Bool(true)
	if r == gatheringTail {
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
		case sink.Acc != nil:
			s.accumulate(r, n, states[s.stateAt[n]:][:len(sink.Acc.Identity)], handed, counts)
		default:
			for _, v := range handed {
				s.output(v, tile.Output{Streamed: r == streamedValues})
			}
		}
	}
	if s.Faults {
		s.output(body[len(body)-1], tile.Output{Action: tile.Fold, Op: ir.Or})
	}
}

// accumulate adds an output for each word of the state of sink n.
func (s *specifier) accumulate(r role, n int, state, element []ir.Ref, counts ir.Ref) {
	acc := s.Sinks[n].Acc
	identity := make([]ir.Ref, len(state))
	for k := range identity {
		identity[k] = s.b.Const(s.b.Node(state[k]).Type, acc.Identity[k])
	}
	switch {
	case r == starting:
		for _, word := range s.call(acc.Step, slices.Concat(identity, element)...) {
			s.output(word, tile.Output{})
		}
	case r == stepping || s.updates[n] == nil:
		for k, word := range s.call(acc.Step, slices.Concat(state, element)...) {
			s.overwrite(state[k], s.b.Select(counts, word, state[k]))
		}
	default:
		action := tile.Fold
		if s.Sinks[n].Kind == fuse.Scan {
			action = tile.Prefix
		}
		for k, u := range s.updates[n] {
			operand := s.copy(acc.Step, []ir.Ref{u.Operand}, slices.Concat(state, element))[0]
			s.output(s.b.Select(counts, operand, identity[k]), tile.Output{Action: action, Op: u.Op, Streamed: r == streamedPrefixing})
		}
	}
}
