package tile

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// value is a node of the program, or one past them that the compiler has made up.
type value = ir.Ref

const nothing value = -1

// step is an instruction whose operands are still values. A jump has its target in a.
type step struct {
	handler.Handler
	a, b value
}

// compiler stores every value that it computes. Assembling drops the stores that nothing reads.
type compiler struct {
	Spec
	*ir.Func
	steps []step
	acc   value
	// isUniform says that the steps which are being emitted are Uniform, and accIsUniform that such a one set acc.
	isUniform, accIsUniform bool

	same    []value // what holds the bits of each value
	forms   []handler.Form
	types   []ir.Type
	uses    []int
	fixed   []ir.Ref
	inPlace map[value]int // the operand of a value that needs no slot
	fused   map[ir.Ref]bool
	fetched map[int]bool // the parameters whose memory has been asked for
	written []bool       // for each output

	fixedParams map[int]value
	// pickedHalves holds the FromHalf of each Picked parameter that has no other use.
	pickedHalves map[value]value
}

// Compile translates spec for an instruction set.
func Compile(isa *ISA, spec Spec) *Program {
	spec = prepare(spec)
	c := &compiler{
		Spec: spec, Func: spec.Func, acc: nothing, written: make([]bool, len(spec.Outputs)),
		inPlace: map[value]int{}, fused: map[ir.Ref]bool{}, fetched: map[int]bool{},
		fixedParams: map[int]value{},
	}
	c.classify()
	c.findUniforms()
	c.skipUnchanged()
	schedule := c.Schedule()
	c.fetchListed()
	c.makeParams(schedule)
	c.block(schedule, c.writeEarly)
	c.finish()
	c.emit(handler.Next, 0, nothing, nothing)
	return c.assemble(isa)
}

// fetchListed loads the parameters that the spec wants fetched, since no other instruction asks for memory.
func (c *compiler) fetchListed() {
	for r, n := range c.Nodes {
		if n.Op == ir.Param && slices.Contains(c.Fetched, int(n.Imm)) {
			c.load(value(r))
		}
	}
}

// makeParams computes the parameters that do not lie in memory as they are. It ends with the one most likely to
// be needed first.
func (c *compiler) makeParams(schedule ir.Block) {
	c.findPickedHalves()
	for r, n := range slices.Backward(c.Nodes) {
		made := value(r)
		widened, isHalf := c.pickedHalves[made]
		switch param := int(n.Imm); {
		case isHalf:
			made = widened
			c.emit(handler.PickHalves, 0, c.operand(param), c.operand(c.picking(param)))
		case n.Op == ir.Param && c.Params[param] == Counter:
			c.emit(handler.Count, 0, c.operand(param), nothing)
		case n.Op == ir.Param && c.Params[param] == Picked:
			c.emit(handler.Pick, 0, c.operand(param), c.operand(c.picking(param)))
		default:
			continue
		}
		c.computed(made)
		c.writeEarly(made, schedule)
	}
}

func (c *compiler) findPickedHalves() {
	c.pickedHalves = map[value]value{}
	for r, n := range c.Nodes {
		if n.Op != ir.FromHalf {
			continue
		}
		if half := &c.Nodes[n.Args[0]]; half.Op == ir.Param && c.Params[half.Imm] == Picked && c.uses[n.Args[0]] == 1 {
			c.pickedHalves[n.Args[0]] = value(r)
		}
	}
}

// isPickedHalf reports whether makeParams has computed a node.
func (c *compiler) isPickedHalf(n *ir.Node) bool {
	_, isPicked := c.pickedHalves[n.Args[0]]
	return n.Op == ir.FromHalf && isPicked
}

func (c *compiler) classify() {
	for r := range c.Nodes {
		c.uses = append(c.uses, 0)
		c.Uses(value(r), func(used ir.Ref) { c.uses[used]++ })
		v := c.newValue(c.Nodes[r].Type)
		switch n := &c.Nodes[r]; {
		case c.isFixed(n):
			c.forms[v], c.inPlace[v] = handler.Scalar, c.operands()+len(c.fixed)
			c.fixed = append(c.fixed, v)
			if n.Op == ir.Param {
				c.fixedParams[int(n.Imm)] = v
			}
		case n.Op == ir.Param && c.Params[n.Imm] == Scalar:
			c.forms[v], c.inPlace[v] = handler.Scalar, int(n.Imm)
		case n.Op == ir.Param && c.Params[n.Imm] == Lanes:
			c.inPlace[v] = int(n.Imm)
		}
	}
	for _, r := range c.Results {
		c.uses[r]++
	}
}

func (c *compiler) isFixed(n *ir.Node) bool {
	if n.Op.Primitive() == nil && n.Op != ir.Select {
		return n.Op == ir.Const || n.Op == ir.Param && c.Params[n.Imm] == Fixed
	}
	return !slices.ContainsFunc(n.Operands(), func(r ir.Ref) bool { return c.inPlace[r] < c.operands() })
}

func (c *compiler) newValue(t ir.Type) value {
	v := value(len(c.same))
	c.same, c.forms, c.types = append(c.same, v), append(c.forms, handler.Tile), append(c.types, t)
	return v
}

// operand returns a value for an operand of the spec.
func (c *compiler) operand(number int) value {
	v := c.newValue(ir.Word)
	c.inPlace[v] = number
	return v
}

func (c *compiler) emit(kind handler.Kind, op ir.Op, a, b value) {
	s := step{handler.Handler{Kind: kind, Op: op}, a, b}
	if a != nothing {
		s.a, s.A = c.same[a], c.forms[c.same[a]]
	}
	if b != nothing {
		s.b, s.B = c.same[b], c.forms[c.same[b]]
	}
	if kind == handler.Store { // a scalar too lies in a slot
		s.A, s.Uniform = handler.Tile, s.A == handler.Scalar
	} else {
		s.Uniform, s.Format = c.isUniform, c.formatOf(&s)
	}
	c.steps = append(c.steps, s)
}

// formatOf returns the format of the values that a step is about to work on.
func (c *compiler) formatOf(s *step) handler.Format {
	subject := c.acc
	switch s.Kind {
	case handler.Load, handler.Select, handler.Gather, handler.Compress:
		subject = s.a
	case handler.Unary, handler.Binary, handler.Reversed, handler.Fold, handler.Prefix:
	case handler.KeepIf, handler.KeepUnless, handler.Square, handler.MulAdd, handler.AddMul, handler.SquareAdd:
	default:
		return handler.Single
	}
	switch {
	case c.types[subject] == ir.Double:
		return handler.Double
	case c.LaneWords == 2 && s.Kind.CrossesLanes() && !c.isUniform:
		return handler.Twice
	}
	return handler.Single
}

func (c *compiler) holds(v value) bool { return c.acc == c.same[v] && (c.isUniform || !c.accIsUniform) }

func (c *compiler) load(v value) {
	if c.holds(v) {
		return
	}
	kind := handler.Load
	param, placed := c.inPlace[c.same[v]]
	isInput := placed && param < len(c.Params) && c.Params[param] == Lanes && !c.isOverwritten(param)
	if isInput && !c.fetched[param] && (c.Fetched == nil || slices.Contains(c.Fetched, param)) {
		kind, c.fetched[param] = handler.Fetch, true
	}
	c.emit(kind, 0, v, nothing)
	c.acc, c.accIsUniform = c.same[v], c.isUniform
}

func (c *compiler) computed(v value) {
	c.emit(handler.Store, 0, v, nothing)
	c.acc, c.accIsUniform = v, c.isUniform
}

// asTile returns a value with the bits of v that lies in a tile of its own.
func (c *compiler) asTile(v value) value { return c.copyAs(handler.Tile, v) }

func (c *compiler) copyAs(form handler.Form, v value) value {
	copied := c.newValue(c.types[v])
	c.forms[copied] = form
	c.like(copied, func() {
		c.load(v)
		c.computed(copied)
	})
	return copied
}

// block computes some steps. If after is not nil, it is called with each value and the steps that are left.
func (c *compiler) block(steps ir.Block, after func(v value, later ir.Block)) {
	steps = c.withLateConditions(steps)
	c.findFusions(steps)
	for k, s := range steps {
		n := &c.Nodes[s.Ref]
		_, isFixed := c.inPlace[s.Ref]
		switch {
		case isFixed || c.fused[s.Ref] || c.isPickedHalf(n):
			continue
		case n.Op == ir.If && !c.varies(c.Controls[n.Imm].Cond):
			c.uniformBranch(s, &c.Controls[n.Imm])
		case n.Op == ir.If:
			c.branch(s, &c.Controls[n.Imm])
		case n.Op == ir.Loop:
			c.loop(s, &c.Controls[n.Imm])
		case n.Op == ir.Pin || n.Op == ir.Bits || n.Op == ir.FromBits:
			c.same[s.Ref] = c.same[n.Args[0]]
		default:
			c.like(s.Ref, func() {
				c.compute(n)
				c.computed(s.Ref)
			})
		}
		if after != nil {
			after(s.Ref, steps[k+1:])
		}
	}
}

// findFusions marks the products whose one use is a sum in the same block.
func (c *compiler) findFusions(steps ir.Block) {
	products := map[ir.Ref]bool{}
	for _, s := range steps {
		n := &c.Nodes[s.Ref]
		_, isFixed := c.inPlace[s.Ref]
		products[s.Ref] = n.Op == ir.FMul && c.uses[s.Ref] == 1 && !isFixed
		switch {
		case n.Op != ir.FAdd:
		case products[n.Args[1]]:
			c.fused[n.Args[1]] = true
		case products[n.Args[0]]:
			c.fused[n.Args[0]] = true
		}
	}
}

func (c *compiler) compute(n *ir.Node) {
	x, y := n.Args[0], n.Args[1]
	switch {
	case n.Op == ir.Select:
		c.choose(x, y, n.Args[2])
	case n.Op == ir.Gather:
		c.gather(n)
	case n.Op.Arity() == 1:
		c.load(x)
		c.emit(handler.Unary, n.Op, nothing, nothing)
	case c.fused[x]:
		c.mulAdd(&c.Nodes[x], y)
	case c.fused[y]:
		c.mulAdd(&c.Nodes[y], x)
	case n.Op == ir.FMul && x == y:
		c.load(x)
		c.emit(handler.Square, 0, nothing, nothing)
	case c.holds(y) && n.Op.Primitive().Commutes:
		c.emit(handler.Binary, n.Op, x, nothing)
	case c.holds(y):
		c.emit(handler.Reversed, n.Op, x, nothing)
	case c.isState(x) && !c.holds(x) && n.Op.Primitive().Commutes: // loading the other can fetch it
		c.load(y)
		c.emit(handler.Binary, n.Op, x, nothing)
	case c.forms[c.same[x]] == handler.Scalar && !c.holds(x) && !n.Op.Primitive().Commutes:
		c.load(y)
		c.emit(handler.Reversed, n.Op, x, nothing)
	default:
		c.load(x)
		c.emit(handler.Binary, n.Op, y, nothing)
	}
}

func (c *compiler) gather(n *ir.Node) {
	table, last := c.operand(c.table(int(n.Imm))), nothing
	c.types[table] = n.Type
	if !c.isUniform {
		last = c.fixedParams[c.lastOf(int(n.Imm))]
	}
	c.load(n.Args[0])
	c.emit(handler.Gather, 0, table, last)
}

func (c *compiler) choose(cond, yes, no value) {
	switch isKept := c.varies(c.same[cond]) && !c.holds(cond); {
	case isKept && c.holds(yes):
		c.emit(handler.KeepIf, 0, cond, no)
	case isKept && c.holds(no):
		c.emit(handler.KeepUnless, 0, cond, yes)
	default:
		c.load(cond)
		c.emit(handler.Select, 0, yes, no)
	}
}

func (c *compiler) mulAdd(product *ir.Node, addend value) {
	x, y := product.Args[0], product.Args[1]
	if c.holds(y) || !c.holds(x) && c.forms[c.same[x]] == handler.Scalar {
		x, y = y, x
	}
	switch {
	case c.holds(addend) && !c.holds(x) && c.forms[c.same[x]] == handler.Tile:
		c.emit(handler.AddMul, 0, x, y)
	case x == y:
		c.load(x)
		c.emit(handler.SquareAdd, 0, addend, nothing)
	default:
		c.load(x)
		c.emit(handler.MulAdd, 0, y, addend)
	}
}
