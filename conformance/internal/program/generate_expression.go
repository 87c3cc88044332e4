package program

// No operation is made of literals alone, since WGSL refuses some of those.

func (g *generator) scalar(name string, depth int) expression {
	switch {
	case name == "bool":
		return g.condition(depth)
	case name == "f32":
		return toF32.of(g.number(depth))
	case name == "u64":
		return g.wide(depth)
	case name == "i64":
		return toI64.of(g.wide(depth))
	case name == "f64":
		return toF64.of(g.wide(depth))
	case g.oneIn(6):
		return g.literal(0, 9)
	}
	return g.number(depth)
}

// number returns a u32 that is not a constant.
func (g *generator) number(depth int) expression {
	switch {
	case depth == 0:
		return g.read(pick(g, g.visible...))
	case g.isWide() && g.oneIn(4):
		return pick(g, narrowings...).of(g.wide(depth))
	case g.oneIn(5):
		return g.call(depth - 1)
	case g.oneIn(6):
		return g.selection(depth - 1)
	case g.oneIn(8):
		return g.guardedRead(depth - 1)
	case g.oneIn(3):
		return pick(g, arithmetic...).of(g.number(depth-1), g.literal(1, 31))
	}
	return pick(g, arithmetic...).of(g.number(depth-1), g.number(g.random.IntN(depth)))
}

func (g *generator) condition(depth int) expression {
	switch v := pick(g, g.visible...); {
	case v.shape.holds(boolean):
		return place{variable: v}
	case depth == 0:
	case g.isWide() && g.oneIn(5):
		return pick(g, wideComparisons...).of(g.wide(depth-1), g.wide(0))
	case g.oneIn(4):
		return shortCircuit{g.condition(depth - 1), pick(g, "&&", "||"), g.condition(depth - 1)}
	case g.oneIn(8):
		return pick(g, eagerLogic...).of(g.condition(depth-1), not.of(g.condition(depth-1)))
	}
	if g.oneIn(3) {
		return pick(g, comparisons...).of(g.number(depth/2), g.number(0))
	}
	return pick(g, comparisons...).of(remainder.of(g.number(depth/2), g.literal(2, 5)), g.literal(0, 2))
}

func (g *generator) selection(depth int) expression {
	before := g.writes
	s := selection{no: g.number(depth), yes: g.number(depth), condition: g.condition(depth + 1)}
	s.writes = g.writes > before
	return s
}

// call calls an earlier function, if one fits.
func (g *generator) call(depth int) expression {
	if g.program.MaySpin && g.loops < mostLoops && g.oneIn(2) {
		g.loops++
		return spin{g.number(depth)}
	}
	if len(g.program.functions) == 0 {
		return g.number(depth)
	}
	c := call{callee: pick(g, g.program.functions...), argument: g.number(depth)}
	if g.loops+g.loopsIn[c.callee] > mostLoops {
		return c.argument
	}
	if pointer := c.callee.pointer; pointer != nil {
		pointee, ok := g.writablePlace(pointer.shape)
		if !ok {
			return c.argument
		}
		c.pointee = &pointee
	}
	if c.pointee != nil || g.globals != nil {
		g.writes++
	}
	g.loops += g.loopsIn[c.callee]
	return c
}

// guardedRead indexes an array by a number that can be out of range, behind a guard.
func (g *generator) guardedRead(depth int) expression {
	v := pick(g, g.visible...)
	if len(v.shape.lengths) != 1 {
		return g.number(depth)
	}
	index := place{variable: pick(g, g.visibleWith(func(v *variable) bool { return v.shape.String() == "u32" })...)}
	element, inRange := place{v, []expression{index}}, less.of(index, literal(v.shape.lengths[0]))
	if g.oneIn(2) {
		return selection{no: index, yes: element, condition: inRange}
	}
	return toU32.of(shortCircuit{inRange, "&&", less.of(element, index)})
}

func (g *generator) visibleWith(test func(*variable) bool) (found []*variable) {
	for _, v := range g.visible {
		if test(v) {
			found = append(found, v)
		}
	}
	return found
}

// read returns a scalar of v, as a u32.
func (g *generator) read(v *variable) expression {
	if v.shape.holds(word) {
		return g.part(v, word)
	}
	if v.shape.isWide() {
		return pick(g, narrowings...).of(toU64.of(place{variable: v}))
	}
	return toU32.of(place{variable: v})
}

// writablePlace always finds a word, since each function starts with a var of that shape.
func (g *generator) writablePlace(of shape) (place, bool) {
	candidates := g.visibleWith(func(v *variable) bool { return v.writable && v.shape.holds(of) })
	if len(candidates) == 0 {
		return place{}, false
	}
	return g.part(pick(g, candidates...), of), true
}

func (g *generator) part(v *variable, of shape) place {
	p := place{variable: v}
	for _, length := range v.shape.lengths[:len(v.shape.lengths)-len(of.lengths)] {
		p.indices = append(p.indices, g.index(length))
	}
	return p
}

// index is sometimes out of range.
func (g *generator) index(length int) expression {
	if g.oneIn(3) {
		return g.literal(0, length-1)
	}
	scalars := g.visibleWith(func(v *variable) bool { return len(v.shape.lengths) == 0 })
	number := g.read(pick(g, scalars...))
	if g.oneIn(12) {
		number = g.call(0)
	}
	return remainder.of(number, literal(uint32(length)+truth[uint32](g.oneIn(8))))
}
