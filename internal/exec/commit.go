package exec

import (
	"math"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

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
