package fuse

import (
	"cmp"
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
)

// maxShiftedOperations is the most that a point may spend on computing one array anew at several offsets.
const maxShiftedOperations = 96

// limitShifts stores each array that most points read at three offsets or more, unless it is a light map of what
// lies in memory. Each offset would compute it again, and would cut its pieces anew.
func (p *planner) limitShifts() {
	const fewest = 3
	c, shifts, operations := p.cuts, map[*Node]int{}, map[*Node]int{}
	for _, n := range c.order {
		if n.isLinearView() && c.notes[n.in[0]].users >= fewest && !n.in[0].isInMemory() && !n.isSmallPart() {
			shifts[n.in[0]]++
		}
		if n.op == opSink && n.sink == Roll {
			for _, operand := range n.in[:n.operands] {
				shifts[operand] += fewest
			}
		}
	}
	if len(shifts) == 0 {
		return
	}
	for _, n := range c.order {
		if n.isInMemory() || c.forced[n] != "" || p.isFinish(n) {
			continue
		}
		own := 0
		if n.fn != nil {
			own = n.fn.operations + n.fn.turns
		}
		for _, in := range n.in {
			own = min(own+operations[in], maxShiftedOperations)
		}
		if shifts[n] >= fewest && (own*shifts[n] > maxShiftedOperations || !isLine(p.allPiecesOf(n))) {
			c.forced[n] = whyStencil
		} else {
			operations[n] = own
		}
	}
}

// maxLineGap is the furthest that a load can lie from the one before it on its line.
const maxLineGap = 4

// findShifts notes which loads read the same memory along the columns, a constant distance apart.
func (p *Pass) findShifts() {
	type stream struct {
		buffer     int
		start, row slot.Int
	}
	inputs, streams, shifts := p.Kernel.Inputs, map[stream][]int{}, map[int]int{}
	for k, in := range inputs {
		if in.Kind == Load && in.Col == Unit && in.Depth == Still {
			s := stream{buffer: in.From, row: p.Inputs[k].Row}
			s.start, shifts[k] = p.Inputs[k].Offset.Split()
			streams[s] = append(streams[s], k)
		}
	}
	for _, loads := range streams {
		slices.SortFunc(loads, func(a, b int) int { return cmp.Compare(shifts[a], shifts[b]) })
		for n := 1; n < len(loads); n++ {
			before, in := &inputs[loads[n-1]], &inputs[loads[n]]
			before.IsBehind = true
			if gap := shifts[loads[n]] - shifts[loads[n-1]]; gap <= maxLineGap {
				before.Line = cmp.Or(before.Line, 1+loads[n-1])
				in.Line, in.Shift = before.Line, before.Shift+gap
			}
		}
	}
}
