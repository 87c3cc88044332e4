package exec

import (
	"math"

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

// commit moves the registers and slots on.
func (f *frame) commit(plan *lower.Plan) error {
	for _, d := range plan.Drops {
		if s, words := f.registers[d.Register], d.Words.In(f.values); s != nil && words < s.words {
			s.dropFirst(words)
		} else {
			f.assign(d.Register, nil)
		}
	}
	f.setSlots(plan)
	for k, s := range f.results {
		r := &plan.Results[k]
		if r.Count != graph.NoSlot {
			f.slots[r.Count] = s.words / r.Width
		}
		var err error
		switch r.Use {
		case lower.Append:
			err = f.appendResult(r, k)
		case lower.Report:
			err = f.report(s, r.To)
		default:
			f.results[k] = nil
			f.replace(r.To, s)
		}
		if err != nil {
			return err
		}
	}
	f.dropResults()
	return nil
}

func (f *frame) setSlots(plan *lower.Plan) {
	for k := range plan.Sets {
		set := &plan.Sets[k]
		f.slots[set.Slot] = set.Value.In(f.values)
	}
}

func (f *frame) dropResults() {
	for k, s := range f.results {
		if s != nil {
			f.results[k] = nil
			f.drop(s)
		}
	}
	f.results = f.results[:0]
}

func (f *frame) replace(register int, s *store) {
	if s != nil && s.overwrites != nil {
		old := s.overwrites
		s.buffer, s.start, s.room, s.overwrites, s.isOnHost = old.buffer, old.start, old.room, nil, false
		old.buffer = nil
	}
	f.assign(register, s)
}

func (f *frame) appendResult(r *lower.Result, k int) error {
	s := f.results[k]
	switch {
	case s == nil:
		return nil
	case f.registers[r.To] != nil:
	case f.gathersOnHost(r.To):
		gathered := f.newStore(0)
		gathered.isOnHost, gathered.output = true, f.program.outputAt[r.To]+1
		f.registers[r.To] = gathered
	case r.Origin == lower.FromBuffer:
		f.registers[r.To], f.results[k] = s, nil
		return nil
	default:
		f.registers[r.To] = f.newStore(0)
	}
	return f.appendTo(f.registers[r.To], s)
}

// report waits for the words of s, and puts them in the slots from the first on.
func (f *frame) report(s *store, first int) error {
	if s.host == nil {
		onHost := f.newStore(s.words)
		defer f.drop(onHost)
		if err := onHost.lendHost(); err != nil {
			return err
		}
		if err := f.copyToHost(onHost, onHost.host, s); err != nil {
			return err
		}
		s = onHost
	} else if err := f.bringHome(s); err != nil {
		return err
	}
	if err := f.session.wait(); err != nil {
		return err
	}
	for k, word := range s.host[:s.words] {
		f.slots[first+k] = int(min(uint64(word), math.MaxInt))
	}
	return nil
}

// bringHome fetches a store that has memory on the host, unless its words are there or on their way.
func (f *frame) bringHome(s *store) error {
	if s.isOnHost || s.words == 0 {
		return nil
	}
	s.isOnHost = true
	return f.fetch(s, s.host, s.view(0, s.words))
}
