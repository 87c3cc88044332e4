package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A user's op has no identity, so its state is a value and a word that says whether
// there is one. If the op can fail, a last word gathers its faults.
//
// The value is the parts of an element, with a word for each bool. But the product of floats is carried as the
// library's Product, since partial products can leave the range of a float in one order and not in another.

// opKey names a reducer that is made from an op.
type opKey struct {
	*graph.Function
	isMasked bool // each element follows a Bool
	isKeyed  bool // each element is followed by a key, and a new key starts afresh
	isFolded bool // only the last state is wanted
	isMaybe  bool // the state is always a value and whether there is one, and faults are raised at once
}

func (k opKey) isProduct() bool {
	isOneOperation := len(k.Body.Nodes) == 3 && len(k.Body.Results) == 1
	takesBoth := k.Uses(graph.FromLeft) && k.Uses(graph.FromRight)
	return isOneOperation && takesBoth && k.Body.Nodes[k.Body.Results[0]].Op == ir.FMul
}

// floats returns the library of a product.
func (k opKey) floats() library { return libraryOf(graph.ScalarOf(k.Result.Scalars()[0])) }

// valueTypes returns those in which a value is carried.
func (k opKey) valueTypes() []ir.Type {
	if k.isProduct() {
		return k.floats().reducer("product").State()
	}
	types := k.Body.ResultTypes()
	for part, t := range types {
		if t == ir.Bool {
			types[part] = ir.Word
		}
	}
	return types
}

func (k opKey) gathersFaults() bool { return k.MayFail() && !k.isMaybe }

// roundingOps are the primitives whose errors can build up along a chain.
var roundingOps = []ir.Op{ir.FAdd, ir.FSub, ir.FMul, ir.FDiv, ir.FSqrt, ir.Exp2, ir.Log2, ir.SToF, ir.UToF, ir.Narrow}

// rounds reports whether the op computes floats, and does not only pick among them.
func (k opKey) rounds() bool {
	return slices.ContainsFunc(k.valueTypes(), ir.Type.IsFloat) && slices.ContainsFunc(roundingOps, k.Body.Has)
}

func (l *lowering) opReducer(key opKey) *fuse.Reducer {
	isPlain := !key.isKeyed && !key.isMaybe
	if isPlain && key.isProduct() {
		return reducerOf(reduction{key.floats(), "product", key.isMasked})
	}
	return derive(l, key, func() *fuse.Reducer {
		r := &fuse.Reducer{Rounds: key.rounds()}
		var step, merge *ir.Func
		if m, isKnown := monoidOf(key.Function); isKnown && isPlain {
			step, merge, r.Identity, r.Commutes, r.Rounds = m.op, m.op, m.identity, true, m.op.Has(ir.FAdd)
		} else {
			step, merge = key.define(false), key.define(true)
			r.Identity, r.Faults = make([]uint64, len(merge.Results)), key.gathersFaults()
			r.Commutes = key.isFolded && commutes(key.Function)
		}
		if key.isMasked {
			step = underMask(step, r.Identity)
		}
		r.Step, r.Merge = fuse.NewFn(step, len(key.Tables)), fuse.NewFn(merge, len(key.Tables))
		return r
	})
}

// opState is a state under construction. Key and faults are constants where the state has none.
type opState struct {
	value            []ir.Ref
	has, key, faults ir.Ref
}

// opBuilder numbers the parameters of a Step or a Merge as they are asked for.
type opBuilder struct {
	ir.Builder
	opKey
	params int
}

func (b *opBuilder) param(t ir.Type) ir.Ref {
	b.params++
	return b.Param(t, b.params-1)
}

func (b *opBuilder) nextParams(types []ir.Type) []ir.Ref {
	b.params += len(types)
	return b.Params(b.params-len(types), types)
}

// carried returns the parts of an element as they are carried.
func (b *opBuilder) carried(parts []ir.Ref) []ir.Ref {
	for k, part := range parts {
		if b.Node(part).Type == ir.Bool {
			parts[k] = asWord(&b.Builder, part)
		}
	}
	return parts
}

// part returns one part of the element that a value stands for.
func (b *opBuilder) part(value []ir.Ref, k int) ir.Ref {
	if b.Result.Parts()[k] == ir.Bool {
		return asBool(&b.Builder, value[k])
	}
	return value[k]
}

// state declares a state, or an element as the state that has seen just that.
func (b *opBuilder) state(isWhole bool) opState {
	s := opState{has: b.Word(1), key: b.Word(0), faults: b.Word(0)}
	if isWhole {
		s.value, s.has = b.nextParams(b.valueTypes()), b.param(ir.Word)
	} else if s.value = b.carried(b.nextParams(b.Result.Parts())); b.isProduct() {
		s.value = b.floats().inline(&b.Builder, "factor", s.value...)
	}
	if b.isKeyed {
		s.key = b.param(ir.Word)
	}
	if isWhole && b.gathersFaults() {
		s.faults = b.param(ir.Word)
	}
	return s
}

// join applies the op to two values. Its faults count only where it is wanted.
func (b *opBuilder) join(earlier, later []ir.Ref, isWanted ir.Ref) []ir.Ref {
	if b.isProduct() {
		return b.floats().inline(&b.Builder, "productMerge", slices.Concat(earlier, later)...)
	}
	var args []ir.Ref
	for _, p := range b.opKey.Params {
		switch p.From {
		case graph.FromLeft:
			args = append(args, b.part(earlier, p.Part))
		case graph.FromRight:
			args = append(args, b.part(later, p.Part))
		default:
			args = append(args, b.param(p.IR()))
		}
	}
	return b.carried(b.Call(b.Body, append(args, isWanted)...))
}

// define returns the Merge or the Step of the op.
func (k opKey) define(isMerge bool) *ir.Func {
	b := &opBuilder{opKey: k}
	earlier, later := b.state(true), b.state(isMerge)
	has := func(s opState) ir.Ref { return asBool(&b.Builder, s.has) }
	joins := b.Op(ir.Both, b.Op(ir.Both, has(earlier), has(later)), b.Op(ir.Eq, earlier.key, later.key))
	var next []ir.Ref
	for part, joined := range b.join(earlier.value, later.value, joins) {
		next = append(next, b.Select(joins, joined, b.Select(has(later), later.value[part], earlier.value[part])))
	}
	next = append(next, b.Op(ir.Or, earlier.has, later.has))
	if k.isKeyed {
		next = append(next, b.Select(has(later), later.key, earlier.key))
	}
	if k.gathersFaults() {
		next = append(next, b.Op(ir.Or, earlier.faults, later.faults))
	}
	return b.Func(next...)
}

// operands returns the elements that an op is given, with zeros for the parts that no needed result depends on.
func (o *operation) operands(x array) array {
	x.parts = slices.Clone(x.parts)
	for k := range x.parts {
		x.parts[k] = o.part(x, graph.Arg{Type: o.Expr.Result, Part: k})
	}
	return x
}

// opArguments returns what an op takes beside a and b.
func (o *operation) opArguments() (nodes []*fuse.Node) {
	for _, a := range o.Expr.Params {
		if !a.IsOperand() {
			nodes = append(nodes, o.fixedArg(a))
		}
	}
	return append(nodes, o.tables(array{})...)
}

// mergeByOp merges two arrays of states, element by element.
func (o *operation) mergeByOp(key opKey) func(earlier, later *fuse.Node) *fuse.Node {
	return func(earlier, later *fuse.Node) *fuse.Node {
		in := append([]*fuse.Node{earlier, later}, o.opArguments()...)
		return o.g.Map(o.l.opReducer(key).Merge, earlier.Len, in...)
	}
}

// raising names the function that takes the first values of a state, and raises the faults in its last.
type raising struct {
	values typeList
	last   int
}

var raisingFn = memo(func(r raising) *fuse.Fn {
	var b ir.Builder
	values := b.Params(0, []ir.Type(r.values))
	for k, value := range values {
		values[k] = b.Guard(value, b.Param(ir.Word, r.last))
	}
	return fuse.NewFn(b.Func(values...), 0)
})

// carriedValues returns the value of each state as it is carried, and raises the faults that the state has gathered.
func (o *operation) carriedValues(states *fuse.Node) *fuse.Node {
	types := o.opKey().valueTypes()
	if o.Expr.MayFail() {
		return o.g.Map(raisingFn(raising{typeList(types), len(states.Types) - 1}), states.Len, states)
	}
	return o.g.Project(states, 0, len(types))
}

// asElements turns values as they are carried into elements.
func (o *operation) asElements(values *fuse.Node) *fuse.Node {
	if key := o.opKey(); key.isProduct() {
		values = key.floats().apply(o.g, "product", values)
	}
	var fields []*fuse.Node
	for _, f := range o.Type.Fields {
		fields = append(fields, convert(o.g, o.g.Project(values, f.First, f.Count), arithmetic(f.Scalar), f.Scalar))
	}
	return o.g.Zip(fields...)
}

func (o *operation) opKey() opKey { return opKey{Function: o.Expr.Function} }

// combining is the aggregate of Reduce.
func (o *operation) combining() aggregate {
	key := opKey{Function: o.Expr.Function, isFolded: true}
	a := aggregate{merge: o.mergeByOp(key), counts: true}
	a.update = func(c columns) *fuse.Node {
		key.isMasked, c = c.mask != nil, c.with(o.operands(c.in[0]))
		return o.fold(c, o.l.opReducer(key), fuse.Elements{Operands: c.operands(o.g), Arguments: o.opArguments()})
	}
	a.finish = func(state *fuse.Node, n count) *fuse.Node {
		return o.asElements(o.unlessEmpty(o.carriedValues(state), n))
	}
	return a
}
