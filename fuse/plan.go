package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

// Plan is the passes that compute some nodes. It is immutable.
type Plan struct {
	Buffers []Buffer
	Passes  []Pass
	// Results holds the buffer of each node that was asked for. No two are the same, and none is a source.
	Results []int
}

// Buffer is an array of words.
type Buffer struct {
	Words slot.Int
	// Register is that of the source that the buffer stands for, or [Written].
	Register int
	// Readers counts the passes that read it, and LastUse is the last that reads or writes it.
	Readers, LastUse int
}

// Written is the Register of a buffer that passes write.
const Written = -1

// Size counts the passes of a plan and their operations, for a cache to weigh it by.
func (p *Plan) Size() int {
	const perPass, perKernel = 8, 24
	size, counted := perPass*len(p.Passes), map[*Kernel]bool{}
	for k := range p.Passes {
		if kernel := p.Passes[k].Kernel; !counted[kernel] {
			size, counted[kernel] = size+perKernel+len(kernel.Body.Nodes), true
		}
	}
	return size
}

// countUses fills in when each buffer is needed.
func (p *Plan) countUses() {
	for k := range p.Passes {
		pass := &p.Passes[k]
		read := map[int]bool{}
		for _, r := range pass.Reads {
			read[r.Buffer] = true
		}
		if pass.Kernel.IsCarried() {
			read[pass.Carries.Buffer] = true
		}
		for buffer := range read {
			p.Buffers[buffer].Readers++
			p.Buffers[buffer].LastUse = k
		}
		for _, w := range pass.Writes {
			p.Buffers[w.Buffer].LastUse = k
		}
	}
}

// compactLists moves the lists of all passes side by side, so that a long plan is read as a stream.
func (p *Plan) compactLists() {
	moveTogether(p.Passes, func(pass *Pass) *[]Read[slot.Int] { return &pass.Reads })
	moveTogether(p.Passes, func(pass *Pass) *[]Access[slot.Int] { return &pass.Inputs })
	moveTogether(p.Passes, func(pass *Pass) *[]Write[slot.Int] { return &pass.Writes })
}

func moveTogether[T any](passes []Pass, listOf func(*Pass) *[]T) {
	total := 0
	for k := range passes {
		total += len(*listOf(&passes[k]))
	}
	all := make([]T, 0, total)
	for k := range passes {
		list, start := listOf(&passes[k]), len(all)
		all = append(all, *list...)
		*list = slices.Clip(all[start:])
	}
}
