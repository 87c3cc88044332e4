package ir

// Unrolled returns f with those loops written out whose ends follow from constants. It gives up on a
// loop once it has made some number of nodes, dead ones included.
func Unrolled(f *Func, mostNodes int) *Func {
	u := unroller{from: f, mostNodes: mostNodes}
	return u.b.Func(u.copy(f.Results, map[Ref]Ref{})...)
}

type unroller struct {
	b         Builder
	from      *Func
	mostNodes int
	// turns bounds the work on loops whose turns make no node.
	turns int
}

// copy returns the copies of roots, given those of some nodes.
func (u *unroller) copy(roots []Ref, given map[Ref]Ref) []Ref {
	c := copierFrom(&u.b, u.from, roots, Env{}, given)
	for _, r := range c.live {
		if c.node(r); u.from.Nodes[r].Op == Loop {
			u.unroll(c, u.from.Nodes[r].Imm)
		}
	}
	return c.all(roots)
}

// unroll puts other results in the place of those that c has just given a loop, if it can.
func (u *unroller) unroll(c *copier, index uint64) {
	loop := c.prune(index, Loop)
	if len(loop.Vars) == 0 {
		return
	}
	given, firstVar := map[Ref]Ref{}, u.from.Controls[index].Vars[0]
	for r, moved := range c.moved {
		if r < firstVar { // and so the same in each turn
			given[r] = moved
		}
	}
	values := c.all(loop.Init)
	for ; u.b.Len() < u.mostNodes && u.turns < u.mostNodes; u.turns += 1 + len(given)/16 {
		for k, v := range loop.Vars {
			given[v] = values[k]
		}
		switch hasEnded, isKnown := u.b.Constant(u.copy([]Ref{loop.Cond}, given)[0]); {
		case !isKnown:
			return
		case hasEnded != 0:
			c.bind(loop.Results, u.copy(loop.Then, given))
			return
		}
		values = u.copy(loop.Else, given)
	}
}
