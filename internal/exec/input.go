package exec

import (
	"sync"
	"unsafe"

	"github.com/millrace-go/millrace/internal/crew"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/internal/lower"
)

// wordReader makes the words of an input, which do not lie in memory as they are needed.
type wordReader interface {
	Read(dst []uint32, start int) error
}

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
	s.isInput, s.isOnHost = true, true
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

// ragged is memory that starts or ends within a word, whose other bytes are not ours to read.
type ragged []byte

func (r ragged) Read(dst []uint32, start int) error {
	bytes := graph.Recast[byte](dst)
	clear(bytes[copy(bytes, r[4*start:]):])
	return nil
}

// sharedReader shares out long reads among threads. Its error is that of the earliest part.
type sharedReader struct {
	wordReader
	threads int
}

func (r *sharedReader) Read(dst []uint32, start int) (err error) {
	var (
		lock     sync.Mutex
		earliest = len(dst)
	)
	crew.EachSpan(len(dst), float64(len(dst)), r.threads, func(from, to int) { // a word takes about a nanosecond
		if failure := r.wordReader.Read(dst[from:to], start+from); failure != nil {
			lock.Lock()
			defer lock.Unlock()
			if from <= earliest {
				earliest, err = from, failure
			}
		}
	})
	return err
}

// picker sets the parts of a bank side by side.
type picker struct {
	memory []byte
	size   int // of an element
	bank   *lower.Bank
}

func (p *picker) Read(dst []uint32, start int) error {
	switch p.bank.Size {
	case 1:
		pick(graph.Recast[uint8](dst), 4*start, p, p.bank.Offsets)
	case 2:
		pick(graph.Recast[uint16](dst), 2*start, p, p.bank.Offsets)
	case 4:
		pick(dst, start, p, p.bank.Offsets)
	default: // a range of words can cut one in two
		var words []int
		for _, offset := range p.bank.Offsets {
			words = append(words, offset, offset+4)
		}
		pick(dst, start, p, words)
	}
	return nil
}

// pick fills dst with the units at some offsets of each element, from a unit on. Past the last it gives zeros.
func pick[U uint8 | uint16 | uint32](dst []U, first int, p *picker, offsets []int) {
	const block = 256 // elements, which stay in the cache while each offset is picked
	each := len(offsets)
	count := min(len(dst), len(p.memory)/p.size*each-first)
	clear(dst[count:])
	for done := 0; done < count; done += block * each {
		units := dst[done:min(done+block*each, count)]
		for k := range min(each, len(units)) {
			unit := first + done + k
			at := unit/each*p.size + offsets[unit%each]
			for to := k; to < len(units); to, at = to+each, at+p.size {
				units[to] = *(*U)(unsafe.Pointer(&p.memory[at]))
			}
		}
	}
}
