package cpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/sorting"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// worker is one thread's machines and scratch memory for a kernel.
type worker struct {
	*job
	sweepers   [roles][axes]*sweeper
	bound      []*sweeper // those that point into the window
	states     stateStack
	block      []uint32
	terms      terms
	multiplier multiplier
	search     searcher
	packer     packer
	team       sorting.Team
	shortlist  any // a [sorting.Shortlist] of the kernel's keys
	ordering   []uint32
	wordSums   []uint32
	keepers    []keeper
	parts      parts
	bandStates [3]bandStates
	weigher    weigher
	// listed holds each fact for the rows at hand, and spread for all their points.
	listed, spread [][]uint32
	asked          *tile.Ahead // which the stages of a kernel share
	stager         *stager
	roller         roller
	peak           tile.Pair // see [worker.seek]
}

// hire returns a worker for a job. It can go back by dismiss.
func (k *kernel) hire(j *job) *worker {
	w, ok := k.idle.Get().(*worker)
	if !ok {
		w = &worker{asked: new(tile.Ahead)}
		w.packer.ISA = k.isa
	}
	w.job = j
	return w
}

func (k *kernel) dismiss(w *worker) {
	w.leaveWindow()
	w.job = nil
	k.idle.Put(w)
}

// leaveWindow forgets the window, so that its memory can be collected.
func (w *worker) leaveWindow() {
	for _, s := range w.bound {
		s.leaveWindow()
	}
	w.bound = w.bound[:0]
	if w.Term != nil {
		w.terms.leaveWindow()
		w.search.forgetColumns()
	}
}

// scratch returns n words that last until the next call.
func (w *worker) scratch(n int) []uint32 { return staged(&w.block, n)[:n] }

// asWide returns words as n elements made of 64-bit numbers. It needs a word to spare, in order to align them.
func asWide[T any](words []uint32, n int) []T {
	return tile.As[T](words[uintptr(unsafe.Pointer(&words[0]))/4%2:])[:n]
}

// sweeper returns the machine for a program, with what is fixed in this window set.
func (w *worker) sweeper(r role, a axis) *sweeper {
	s := w.sweepers[r][a]
	if s == nil {
		s = newSweeper(w, r, a)
		w.sweepers[r][a] = s
	}
	return w.entered(s)
}

// entered returns s, once it has entered the window.
func (w *worker) entered(s *sweeper) *sweeper {
	if !s.isBound {
		s.enterWindow()
		w.bound = append(w.bound, s)
	}
	return s
}
