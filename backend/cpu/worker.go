package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// worker is one thread's machines and scratch memory for a kernel.
type worker struct {
	*job
	sweepers [roles][axes]*sweeper
	states   stateStack
	block    []uint32
	terms    terms
	counts   []uint32
	integers []int64
	floats   []float64
	keepers  []keeper
}

func (j *job) newWorker() *worker {
	w, ok := j.workers.Get().(*worker)
	if !ok {
		w = new(worker)
	}
	w.job = j
	w.terms.packed = false
	return w
}

func (w *worker) release() {
	for r := range w.sweepers {
		for _, s := range w.sweepers[r] {
			if s != nil && s.isBound {
				s.isBound = false
				s.Forget()
				clear(s.targets)
			}
		}
	}
	pool := &w.workers
	w.job = nil
	pool.Put(w)
}

// scratch returns n words that last until the next call.
func (w *worker) scratch(n int) []uint32 {
	if len(w.block) < n {
		w.block = tile.Aligned(n)
	}
	return w.block[:n]
}

// sweeper returns the machine for a program, with what is fixed in this window set.
func (w *worker) sweeper(r role, a axis) *sweeper {
	s := w.sweepers[r][a]
	if s == nil {
		s = newSweeper(w, r, a)
		w.sweepers[r][a] = s
	}
	if s.isBound {
		return s
	}
	s.isBound = true
	for k := range w.Inputs {
		switch in, offset := &w.Inputs[k], w.Accesses[k].Offset; {
		case !isFixed(in):
		case in.Kind == fuse.Load:
			s.Fix(k, wordsOf(w.Views[in.From])[offset])
		default:
			s.Fix(k, offset)
		}
	}
	for table, view := range w.Views {
		s.SetTable(table, wordsOf(view))
	}
	s.Refresh()
	return s
}
