package fuse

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
	}
	if len(shifts) == 0 {
		return
	}
	for _, n := range c.order {
		if n.isInMemory() || c.forced[n] != "" {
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
