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
