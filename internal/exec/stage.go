package exec

import (
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

func (f *frame) doStage(stage *lower.Stage) error {
	plan, err := f.plan(stage, &f.session.limits.Limits)
	if err != nil {
		return err
	}
	for k := range plan.Checks {
		c := &plan.Checks[k]
		if err := c.Rule(c.A.In(f.values), c.B.In(f.values)); err != nil {
			return misfit{error: err, step: c.Step}
		}
	}
	if len(plan.Results) > 0 {
		if err := f.compute(plan); err != nil {
			return err
		}
	}
	return f.commit(plan)
}

// compute sets f.results to those of the plan.
func (f *frame) compute(plan *lower.Plan) error {
	f.kernels.start(plan.Kernels)
	for k := range plan.Results {
		s, err := f.resultStore(&plan.Results[k])
		f.results = append(f.results, s)
		if err != nil {
			return err
		}
	}
	err := f.kernels.run()
	f.kernels.end()
	return err
}

// resultStore returns a use of the store in which a result will lie, or nil if it is empty.
func (f *frame) resultStore(r *lower.Result) (*store, error) {
	var s *store
	switch r.Origin {
	case lower.FromWords:
		return f.wordsStore(r), nil
	case lower.FromRegister:
		s = f.registers[r.From]
		s.users++
		return s, nil
	}
	s = f.kernels.written(r.From)
	s.users++
	if r.Count != graph.NoSlot {
		s.words = 0 // it grows as windows run
	}

	output := noOutput
	if r.Use != lower.Report {
		output = f.program.outputAt[r.To]
	}
	switch {
	case r.Use == lower.Report, r.Use == lower.Append && f.gathersOnHost(r.To):
		return s, s.lendHost()
	case r.Use == lower.Update:
		f.planOverwrite(s, f.registers[r.To])
	case r.Use == lower.Append || output == noOutput:
	case f.outputs[output].Want == graph.ToKeep:
		s.isPinned = f.program.Outputs[output].IsLast
	case r.Count != graph.NoSlot:
		f.aimAtUnknown(s, output)
	default:
		return s, f.aimAt(s, output, r.Ragged.In(f.values))
	}
	return s, nil
}

// gathersOnHost reports whether a register that grows is wanted on the host in the end.
func (f *frame) gathersOnHost(register int) bool {
	output := f.program.outputAt[register]
	return output != noOutput && f.outputs[output].Want == graph.OnHost
}

func (f *frame) wordsStore(r *lower.Result) *store {
	if len(r.Words) == 0 {
		return nil
	}
	s := f.newStore(len(r.Words))
	s.isOnHost = true
	s.host = make([]uint32, s.words) // not lent, since a recording may go on reading it
	for k, word := range r.Words {
		s.host[k] = uint32(word.In(f.values))
	}
	return s
}

// planOverwrite lets a large result take the place of the store that it updates, so that the two never coexist.
func (f *frame) planOverwrite(s, old *store) {
	const ownUses = 2 // by its register, and by the plan
	isFree := old != nil && old.buffer != nil && !old.isOnHost && old.users == ownUses
	if isFree && old.words == s.words && s.words > lower.ChunkWords {
		s.overwrites = old
	}
}
