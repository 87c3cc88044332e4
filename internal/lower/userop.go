package lower

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A user's op has no identity, so its state is a value and a word that says whether
// there is one. If the op can fail, a last word gathers its faults.
//
// The value is one word, but for the product of floats. That is carried as the library's Product,
// since partial products can leave the range of a float32 in one order and not in another.

// opKey names a reducer that is made from an op.
type opKey struct {
	*graph.Function
	isMasked bool // each element follows a Bool
	isKeyed  bool // each element is followed by a key, and a new key starts afresh
	isMaybe  bool // the state is always a value and whether there is one, and faults are raised at once
}

// identities holds the ops that are known to commute, and to have an identity.
var identities = map[ir.Op]uint64{
	ir.FAdd: 0, ir.FMin: 0x7f800000, ir.FMax: 0xff800000,
	ir.Add: 0, ir.Mul: 1, ir.And: math.MaxUint32, ir.Or: 0, ir.Xor: 0,
	ir.UMin: math.MaxUint32, ir.UMax: 0, ir.SMin: math.MaxInt32, ir.SMax: 1 << 31,
}

// primitive returns the operation if the op is just one on a and b, and else Const.
func (k opKey) primitive() ir.Op {
	if len(k.Body.Nodes) == 3 && k.Uses(graph.FromLeft) && k.Uses(graph.FromRight) {
		return k.Body.Nodes[k.Body.Results[0]].Op
	}
	return ir.Const
}

func (k opKey) isProduct() bool { return k.primitive() == ir.FMul }

// valueTypes returns the words in which a value is carried.
func (k opKey) valueTypes() []ir.Type {
	if k.isProduct() {
		return reducerOf(reduction{t: graph.F32, name: "product"}).State()
	}
	return k.Body.ResultTypes()
}

func (k opKey) gathersFaults() bool { return k.MayFail() && !k.isMaybe }

func (l *lowering) opReducer(key opKey) *fuse.Reducer {
	isPlain := !key.isKeyed && !key.isMaybe
	if isPlain && key.isProduct() {
		return reducerOf(reduction{graph.F32, "product", key.isMasked})
	}
	return derive(l, key, func() *fuse.Reducer {
		t := key.Body.ResultTypes()[0]
		r := &fuse.Reducer{Rounds: t == ir.Float}
		var step, merge *ir.Func
		op := key.primitive()
		if identity, isKnown := identities[op]; isKnown && isPlain {
			var b ir.Builder
			merge = b.Func(b.Op(op, b.Param(t, 0), b.Param(t, 1)))
			step, r.Identity, r.Commutes, r.Rounds = merge, []uint64{identity}, true, op == ir.FAdd
		} else {
			step, merge = key.define(false), key.define(true)
			r.Identity, r.Faults = make([]uint64, len(merge.Results)), key.gathersFaults()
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

// state declares a state, or an element as the state that has seen just that.
func (b *opBuilder) state(isWhole bool) opState {
	s := opState{has: b.Word(1), key: b.Word(0), faults: b.Word(0)}
	if isWhole {
		for _, t := range b.valueTypes() {
			s.value = append(s.value, b.param(t))
		}
		s.has = b.param(ir.Word)
	} else if s.value = []ir.Ref{b.param(b.Body.ResultTypes()[0])}; b.isProduct() {
		s.value = inline(&b.Builder, graph.F32, "factor", s.value...)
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
		return inline(&b.Builder, graph.F32, "productMerge", slices.Concat(earlier, later)...)
	}
	var args []ir.Ref
	for _, p := range b.opKey.Params {
		switch p.From {
		case graph.FromLeft:
			args = append(args, earlier...)
		case graph.FromRight:
			args = append(args, later...)
		default:
			args = append(args, b.param(p.Type.IR()))
		}
	}
	return b.Call(b.Body, append(args, isWanted)...)
}

// define returns the Merge or the Step of the op.
func (k opKey) define(isMerge bool) *ir.Func {
	b := &opBuilder{opKey: k}
	earlier, later := b.state(true), b.state(isMerge)
	has := func(s opState) ir.Ref { return b.Op(ir.Not, b.Op(ir.Eq, s.has, b.Word(0))) }
	joins := b.Op(ir.Both, b.Op(ir.Both, has(earlier), has(later)), b.Op(ir.Eq, earlier.key, later.key))
	var next []ir.Ref
	for word, joined := range b.join(earlier.value, later.value, joins) {
		next = append(next, b.Select(joins, joined, b.Select(has(later), later.value[word], earlier.value[word])))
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

// opArguments returns what an op takes beside a and b.
func (o *operation) opArguments() (nodes []*fuse.Node) {
	for _, a := range o.Expr.Params {
		if a.From != graph.FromLeft && a.From != graph.FromRight {
			nodes = append(nodes, o.fixedArg(a))
		}
	}
	return append(nodes, o.tables(nil)...)
}

// mergeByOp merges two arrays of states, element by element.
func (o *operation) mergeByOp(key opKey) func(earlier, later *fuse.Node) *fuse.Node {
	return func(earlier, later *fuse.Node) *fuse.Node {
		in := append([]*fuse.Node{earlier, later}, o.opArguments()...)
		return o.g.Map(o.l.opReducer(key).Merge, earlier.Len, in...)
	}
}

type raising struct {
	t     ir.Type
	words int
}

var raisingFn = memo(func(r raising) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Guard(b.Param(r.t, 0), b.Param(ir.Word, r.words-1))), 0)
})

// carriedValues returns the value of each state as it is carried, and raises the faults that the state has gathered.
func (o *operation) carriedValues(states *fuse.Node) *fuse.Node {
	switch {
	case len(states.Types) == len(o.opKey().valueTypes()):
		return states
	case o.Expr.MayFail():
		return o.g.Map(raisingFn(raising{states.Types[0], len(states.Types)}), states.Len, states)
	}
	return project(o.g, states, 0)
}

// asElements turns values as they are carried into elements.
func (o *operation) asElements(values *fuse.Node) *fuse.Node {
	if o.opKey().isProduct() {
		return apply(o.g, graph.F32, "product", values)
	}
	return values
}

func (o *operation) opKey() opKey { return opKey{Function: o.Expr.Function} }

// combining is the aggregate of Reduce.
func (o *operation) combining() aggregate {
	key := o.opKey()
	a := aggregate{merge: o.mergeByOp(key), counts: true}
	a.update = func(c columns) *fuse.Node {
		key.isMasked = c.mask != nil
		return o.fold(c, o.l.opReducer(key), fuse.Elements{Operands: c.operands(o.g), Arguments: o.opArguments()})
	}
	a.finish = func(state *fuse.Node, n count) []*fuse.Node {
		return []*fuse.Node{o.unlessEmpty(o.asElements(o.carriedValues(state)), n)}
	}
	return a
}
