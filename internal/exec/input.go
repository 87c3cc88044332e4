package exec

import (
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// bindInput fills the registers of an array in memory.
func (f *frame) bindInput(in *lower.Input) (err error) {
	n := f.slots[in.Rows] * in.Cols
	switch data := f.data[in.Data].(type) {
	case *byte:
		f.bindMemory(in.Memory, unsafe.Slice(data, n*in.Size))
	case *graph.Converted:
		f.newInput(in.Banks[0].Register, n*in.Size).made = &sharedReader{data, f.session.copiers()}
	case *Kept:
		s := f.newInput(in.Banks[0].Register, n*in.Size)
		if s.kept, err = data.use(); err != nil || s.words == 0 {
			return err
		}
		if s.kept.owner == f.session.backend {
			s.buffer = s.kept.buffer
		} else if s.kept.isMirrored && !f.session.limits.Shared {
			s.buffer, err = s.kept.mirrorOn(&f.session, s.words)
		}
		s.isLent = s.buffer != nil
	}
	return err
}

// inputMemory returns the host memory that an input is read from, if it has any.
func (f *frame) inputMemory(in *lower.Input) []byte {
	switch data := f.data[in.Data].(type) {
	case *byte:
		return unsafe.Slice(data, f.slots[in.Rows]*in.Cols*in.Size)
	case *graph.Converted:
		return data.Memory
	}
	return nil
}

func wordsFor(bytes int) int { return (bytes + 3) / 4 }

func (f *frame) newInput(register, bytes int) *store {
	s := f.newStore(wordsFor(bytes))
	s.isOnHost = true
	f.registers[register] = s
	return s
}

func isAligned(memory []byte) bool { return uintptr(unsafe.Pointer(unsafe.SliceData(memory)))%4 == 0 }

// asWords returns the words that some aligned memory starts in. The last may reach past it, but not into another page.
// The race detector's check of pointers would end the process for that.
//
//go:nocheckptr
func asWords(memory []byte) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(memory))), wordsFor(len(memory)))
}

// bindMemory fills the register of each bank from elements in Go's memory.
func (f *frame) bindMemory(m *lower.Memory, memory []byte) {
	limits := &f.session.limits.Limits
	for k := range m.Banks {
		b := &m.Banks[k]
		switch {
		case !m.IsInPlace(b, limits):
			s := f.newInput(b.Register, len(memory)/m.Size*m.Bytes(b, limits))
			s.made = &sharedReader{&picker{memory, m.Size, b}, f.session.copiers()}
		case !isAligned(memory):
			f.newInput(b.Register, len(memory)).made = ragged(memory)
		default:
			s := f.newInput(b.Register, len(memory))
			if s.host = asWords(memory); len(memory)%4 != 0 {
				s.made = ragged(memory)
			}
		}
	}
}
