package shader

import (
	"fmt"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/emit"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Threads pass states to each other through slots in workgroup memory. A state
// that is too wide for a slot goes in several parts, with barriers between them.
// The lanes of a subgroup need neither.

// size counts cells.
type size struct{ words, doubles int }

func (s size) bytes() int { return 4*s.words + 8*s.doubles }

func (s *size) of(t ir.Type) *int {
	if t == ir.Double {
		return &s.doubles
	}
	return &s.words
}

func sizeOfState(acc *fuse.Accumulator) (s size) {
	for k := range acc.Merge.Results {
		*s.of(resultType(acc.Merge, k))++
	}
	return s
}

// widestState has room for the state of any sink.
func widestState(k *fuse.Kernel) (widest size) {
	for _, sink := range k.Sinks {
		if sink.Acc != nil {
			s := sizeOfState(sink.Acc)
			widest = size{max(widest.words, s.words), max(widest.doubles, s.doubles)}
		}
	}
	return widest
}

// exchange writes the code that uses the slots.
type exchange struct {
	*writer
	slot size
}

// declareExchange declares some slots, in at most so many bytes.
func (w *writer) declareExchange(slots, room int) exchange {
	e := exchange{writer: w, slot: widestState(w.Kernel)}
	for e.slot.bytes()*slots > room {
		e.slot = size{ceilDiv(e.slot.words, 2), ceilDiv(e.slot.doubles, 2)}
	}
	for _, cell := range []ir.Type{ir.Word, ir.Double} {
		if lines := *e.slot.of(cell); lines > 0 {
			w.line("var<workgroup> exchange_%s: array<array<%[1]s, %d>, %d>;", emit.Cell(cell), slots, lines)
		}
	}
	return e
}

// passenger is a value of a state, with its line in the exchange for its cell.
type passenger struct {
	value, line int
	cell        string
}

// part is those that pass together.
type part []passenger

// parts cuts the state of sink n into those that fit a slot.
func (e exchange) parts(n int) (parts []part) {
	var seen size
	for k, t := range e.Sinks[n].Acc.State() {
		earlier, lines := *seen.of(t), *e.slot.of(t)
		number, line := earlier/lines, earlier%lines
		if number == len(parts) {
			parts = append(parts, nil)
		}
		parts[number] = append(parts[number], passenger{value: k, line: line, cell: emit.Cell(t)})
		*seen.of(t)++
	}
	return parts
}

// pass calls put and then get for each part of the state of sink n, with the barriers that lie between.
func (e exchange) pass(n int, put func(part), get func(p part, isLast bool)) {
	parts := e.parts(n)
	for number, p := range parts {
		if number > 0 {
			e.line("workgroupBarrier();")
		}
		put(p)
		e.line("workgroupBarrier();")
		get(p, number == len(parts)-1)
	}
}

func (e exchange) put(p part, slot, state string) {
	for _, v := range p {
		e.line("exchange_%s[%d][%s] = %s;", v.cell, v.line, slot, member(state, v.value))
	}
}

func (e exchange) get(p part, slot, state string) {
	for _, v := range p {
		e.line("%s = exchange_%s[%d][%s];", member(state, v.value), v.cell, v.line, slot)
	}
}

// shuffled returns the expression for a state of sink n in the lane that is some way "Up" or "Down",
// or whose number differs by "Xor". Up is towards the first.
func (w *writer) shuffled(n int, state, direction, distance string) string {
	w.usesLanes = true
	return fmt.Sprintf("%s(%s)", stateType(n), listOf(len(w.Sinks[n].Acc.Identity), func(k int) string {
		return fmt.Sprintf("subgroupShuffle%s(%s, %s)", direction, member(state, k), distance)
	}))
}
