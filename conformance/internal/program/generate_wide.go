package program

const dataElements = longestArray + 1

var (
	unsignedWide = shape{scalar: "u64"}
	signedWide   = shape{scalar: "i64"}
	double       = shape{scalar: "f64"}
)

func (s shape) isWide() bool { return s.holds(unsignedWide) || s.holds(signedWide) || s.holds(double) }

// isWide reports whether the program has 64-bit types, and so the array of them.
func (g *generator) isWide() bool { return g.program.data != nil }

// surround gives the program its array in storage, its overrides and its private variables.
func (g *generator) surround() {
	p := &g.program
	for range dataElements {
		p.data = append(p.data, g.random.Uint64()>>g.random.IntN(40))
	}
	p.Call, p.Vars, p.HasFloat64 = "f(&data, x)", map[string]any{"data": p.data}, g.oneIn(2)

	var start expression = g.literal(0, 99)
	for range g.random.IntN(3) {
		start = mix.of(g.override(start), g.literal(0, 9))
	}
	for range g.random.IntN(3) {
		private := &variable{name: g.name("v"), shape: pick(g, word, word, triple, unsignedWide), writable: true}
		d := declaration{keyword: "var<private>", variable: private}
		if private.shape.String() == "u32" {
			d.values = []expression{start}
		}
		p.globals, g.globals = append(p.globals, d), append(g.globals, private)
	}
}

// override declares one that has a default, is given a value, or both.
func (g *generator) override(usual expression) place {
	p := &g.program
	d := declaration{"override", &variable{name: g.name("o"), shape: word}, []expression{usual}}
	g.globals = append(g.globals, d.variable)
	if g.oneIn(2) {
		p.globals = append(p.globals, d)
		return place{variable: d.variable}
	}
	if g.oneIn(2) {
		d.values = nil
	}
	given := g.random.IntN(1000)
	p.Vars[d.name], p.globals = given, append(p.globals, givenOverride{d, uint64(given)})
	return place{variable: d.variable}
}

func (g *generator) wideStatement() statement {
	of := pick(g, unsignedWide, signedWide)
	if g.program.HasFloat64 && g.oneIn(3) {
		of = double
	}
	if target, ok := g.writablePlace(of); ok {
		return assignment{target, "=", g.scalar(of.scalar, 1)}
	}
	return g.declare("var", of)
}

// wide returns a u64 that is not a constant.
func (g *generator) wide(depth int) expression {
	switch v := pick(g, g.visible...); {
	case depth > 0 && g.program.HasFloat64 && g.oneIn(3):
		return pick(g, exactDoubles...).of(g.wide(depth-1), g.wide(0))
	case depth > 0:
		return pick(g, wideArithmetic...).of(g.wide(depth-1), g.wide(0))
	case v.shape.isWide():
		return toU64.of(place{variable: v})
	case g.oneIn(3):
		return dataElement{pick(g, "data[%s]", "(*data)[%s]", "(*&data[%s])"), g.dataIndex()}
	}
	return pick(g, widenings...).of(g.number(0))
}

// dataIndex is sometimes out of range.
func (g *generator) dataIndex() expression {
	switch {
	case g.oneIn(2):
		return remainder.of(g.number(0), dataLength{})
	case g.oneIn(3):
		return toI64.of(g.index(dataElements))
	}
	return g.index(dataElements)
}
