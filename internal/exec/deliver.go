package exec

import (
	"unsafe"

	"github.com/millrace-go/millrace/internal/crew"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/internal/scratch"
)

// aimAt gives s the host memory for an output, which may have some bytes of its last word. That is
// the caller's, unless something else lies there too, or the words would not be all the output's.
func (f *frame) aimAt(s *store, output, lastBytes int) (err error) {
	s.output = output + 1
	out := &f.outputs[output]
	switch isShort := cap(out.Memory) < 4*s.words-(4-lastBytes)%4; {
	case out.IsValue:
		s.host = out.value()[:s.words]
	case isShort && s.words <= lower.ChunkWords:
		s.host = scratch.Make(s.words)
	case isShort: // a temporary that the run has finished with can be as large
		s.host, err = scratch.Take(s.words)
		return lackOfHost(err)
	case f.isAliased[output] || lastBytes != 0 || !isAligned(out.Memory):
		return s.lendHost()
	default:
		s.host = asWords(out.Memory[:4*s.words])
	}
	return nil
}

// aimAtUnknown is aimAt for a store that grows.
func (f *frame) aimAtUnknown(s *store, output int) {
	s.output, s.isOnHost = output+1, true
	if !f.isAliased[output] {
		s.host = graph.Recast[uint32](f.outputs[output].Memory[:0])
	}
}

// deliver hands over the outputs. All that can fail comes first, since the rest may write over inputs.
func (f *frame) deliver() error {
	for k := range f.outputs {
		prepare := f.toHost
		if f.outputs[k].Want == graph.ToKeep {
			prepare = f.toKeep
		}
		s, err := prepare(k)
		f.results = append(f.results, s)
		if err != nil {
			return err
		}
	}
	if err := f.session.wait(); err != nil {
		return err
	}
	for k, s := range f.results {
		out, place := &f.outputs[k], &f.program.Outputs[k]
		out.Rows, out.Cols = f.slots[place.Rows], f.slots[place.Cols]
		switch {
		case out.Want == graph.ToKeep:
			out.Kept = f.keep(s)
		case out.IsValue:
			copy(out.value(), s.host)
		default:
			out.take(graph.Recast[byte](s.host)[:f.outputSize(k)], f.session.copiers())
		}
	}
	return nil
}

// take leaves a result in the caller's memory, if it fits there.
func (out *Output) take(result []byte, threads int) {
	switch {
	case unsafe.SliceData(out.Memory) == unsafe.SliceData(result):
		out.Memory = out.Memory[:len(result)]
	case cap(out.Memory) < len(result):
		out.Memory = result
	default:
		out.Memory = out.Memory[:len(result)]
		crew.Copy(out.Memory, result, threads)
	}
}

// outputSize returns the bytes in an output that has been computed.
func (f *frame) outputSize(output int) int {
	place := &f.program.Outputs[output]
	return f.slots[place.Rows] * f.slots[place.Cols] * f.outputs[output].Node.Type.Size
}

// outputStore returns a use of the store of an output.
func (f *frame) outputStore(output int) *store { return f.use(f.program.Outputs[output].Registers[0]) }

// toHost returns a use of a store whose host memory is the output's alone, and has its words after the next wait.
func (f *frame) toHost(output int) (*store, error) {
	from := f.outputStore(output)
	if from.output == output+1 {
		return from, f.bringHome(from)
	}
	defer f.drop(from)
	s := f.newStore(from.words)
	s.isOnHost = true
	if err := f.aimAt(s, output, f.outputSize(output)%4); err != nil {
		return s, err
	}
	return s, f.copyToHost(s, s.host, from)
}

// toKeep returns a use of a store that is kept already, or whose buffer can be kept.
func (f *frame) toKeep(output int) (*store, error) {
	from := f.outputStore(output)
	switch {
	case from.words == 0, from.kept != nil && (from.kept.owner == f.session.backend || f.isChosen):
		return from, nil
	case from.buffer != nil && from.kept == nil && (from.host == nil || !f.session.limits.Shared):
		from.isPinned = true
		const wasteful = 4
		if from.start > 0 {
			return from, f.insist(from.words, func() error { return f.relocate(from, from.words) })
		} else if from.room >= wasteful*from.words {
			return from, f.session.optional(f.relocate(from, from.words))
		}
		return from, nil
	}

	defer f.drop(from)
	s := f.newStore(0)
	s.isPinned = true
	err := f.insist(from.words, func() error { return f.placeCopy(s, from) })
	return s, err
}

// placeCopy puts a copy of from on the backend, as the new store s.
func (f *frame) placeCopy(s, from *store) (err error) {
	if from.toUpload(0, from.words) != nil && !f.session.limits.Shared && from.words <= movedWords {
		if err := f.awaitHost(from); err != nil {
			return err
		}
		s.buffer, err = f.session.queue.Borrow(from.host)
		err = f.session.retriable(err)
	} else if err = f.reserve(s, from.words, from.words); err == nil {
		err = f.copyToBackend(s, 0, from)
	}
	if err == nil {
		s.words = from.words
	}
	return err
}

// keep returns a handle on a store from toKeep.
func (f *frame) keep(s *store) *Kept {
	if s.kept == nil {
		isMirrored := f.isChosen && f.session.limits.Shared && s.words <= maxMirrored
		s.kept = &memory{owner: f.session.backend, isMirrored: isMirrored}
		s.kept.users.Add(1) // for s
		if s.words > 0 {
			s.kept.buffer, s.isLent = s.buffer, true
		}
	}
	return s.kept.newHandle()
}
