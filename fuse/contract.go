package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Turning the form of a term into a [Contraction].

// mostStretch is how far the uniform factors may scale a value, up or down.
const mostStretch = 0x1p32

// expression returns the function of a Pairs.
func (n *Node) expression() expression {
	var given []dependence
	for k, w := range n.walks {
		r := dependenceOf(w.Row != slot.Zero, w.Col != slot.Zero)
		if w == (Walk{}) {
			r = uniform
		}
		given = append(given, slices.Repeat([]dependence{r}, len(n.in[k].Types))...)
	}
	return newExpression(n.fn.f, given)
}

// suitsMatrices reports whether matrix units are likely to do a Pairs, under the sink of a task.
func (n *Node) suitsMatrices(t *task) bool {
	f, ok := formOf(n.expression())
	if !ok {
		return n.multipliesWords()
	}
	selects := t.sink.Kind == Best || t.sink.Kind == Fold && t.node.reducer.Prefers != 0
	return f.kind == DotProduct || selects
}

// multipliesWords reports whether a Pairs could be a [ByteProduct].
func (n *Node) multipliesWords() bool {
	f := n.fn.f
	return len(f.Results) == 1 && f.Nodes[f.Results[0]].Op == ir.Mul
}

// term returns the function of a Pairs as its form would have it run. It is then
// the same in each kernel: beside another term too, and for a single row.
func (n *Node) term() *Fn {
	if f, ok := formOf(n.expression()); ok && f.Func != n.fn.f {
		return NewFn(f.Func, n.fn.tables)
	}
	return n.fn
}

// dependences returns that of each input.
func (k *Kernel) dependences() []dependence {
	all := make([]dependence, len(k.Inputs))
	for n, in := range k.Inputs {
		switch in.Kind {
		case Load, Index:
			all[n] = dependenceOf(in.Row != Still, in.Col != Still)
		case TermSum:
			all[n] = withBoth
		}
	}
	k.addLoneSide(all)
	return all
}

// addLoneSide is for a single row or column. Its line stands still, and is the side that the depth otherwise lacks.
func (k *Kernel) addLoneSide(all []dependence) {
	lacking := withBoth
	for n, in := range k.Inputs {
		if in.Depth != Still {
			lacking &^= all[n]
		}
	}
	for n, in := range k.Inputs {
		if in.Kind == Load && in.Depth != Still && all[n] == withData && lacking != withBoth {
			all[n] |= lacking
		}
	}
}

// findContraction sets that of a kernel whose inputs are bound.
func (k *Kernel) findContraction(inputs []input, group []*task) {
	if k.Term == nil {
		return
	}
	f, ok := formOf(newExpression(k.Term, k.dependences()))
	if !ok {
		return
	}
	b := &numbers{t: f.resultType()}
	stretch, direction := f.gain(b).stretch, b.number(0)
	if chosen, selects := k.selection(f.withWholeSides(), b, group); selects {
		f, stretch, direction = f.withWholeSides(), chosen.stretch, chosen.sign
	}
	isInRange := b.Op(ir.FLe, stretch, b.number(mostStretch))
	factor, direction := b.orZero(isInRange, f.gain(b).factor), b.orZero(isInRange, direction)

	right := f.multiplied(b, f.right)
	if f.negatesRight {
		right = b.Op(ir.FNeg, right)
	}
	c := &Contraction{
		Kind: f.kind, Factor: b.Func(factor),
		Left: sideOf(b.Func(f.multiplied(b, f.left)), inputs), Right: sideOf(b.Func(right), inputs),
	}
	if direction != b.number(0) {
		c.Direction = b.Func(direction)
	}
	if factor != b.number(0) {
		k.Term, k.Contraction = f.Func, c
	}
}

func (e expression) multiplied(b *numbers, factors []ir.Ref) ir.Ref {
	product := b.number(1)
	for _, r := range factors {
		product = b.Op(ir.FMul, product, e.copyTo(&b.Builder, r))
	}
	return product
}

func sideOf(value *ir.Func, inputs []input) Side {
	return Side{Value: value, IsNarrow: grainOf(value, value.Results[0], grainsOf(inputs)) == narrowFloat}
}

// findByteProduct sets the contraction of a kernel whose term multiplies a byte of each side.
func (k *Kernel) findByteProduct(inputs []input) {
	if k.Term == nil || len(k.Term.Results) != 1 || k.Term.Nodes[k.Term.Results[0]].Op != ir.Mul {
		return
	}
	e, b := newExpression(k.Term, k.dependences()), &numbers{t: ir.Float}
	sides := map[dependence]Side{}
	for _, factor := range e.Nodes[e.Results[0]].Args[:2] {
		if g := grainOf(e.Func, factor, grainsOf(inputs)); g == unsignedByte || g == signedByte {
			value := b.Func(b.Op(ir.SToF, e.copyTo(&b.Builder, factor)))
			sides[e.dependence[factor]&withBoth] = Side{Value: value, IsNarrow: true}
		}
	}
	if left, right := sides[withRows], sides[withColumns]; left.Value != nil && right.Value != nil {
		k.Contraction = &Contraction{Kind: ByteProduct, Left: left, Right: right, Factor: b.Func(b.number(1))}
	}
}

// numbers builds functions of one type of float.
type numbers struct {
	ir.Builder
	t ir.Type
}

func (b *numbers) number(x float64) ir.Ref { return b.Const(b.t, b.t.Bits(x)) }

func (b *numbers) orZero(cond, value ir.Ref) ir.Ref { return b.Select(cond, value, b.number(0)) }

// gain is what some scales do to a value, as nodes of a builder.
type gain struct {
	b *numbers
	// sign is 1 or -1, or else 0 if the value no longer follows the sum.
	factor, sign ir.Ref
	// stretch is the most that any of the scales together can change a size, up or down.
	stretch ir.Ref
}

func (f form) gain(b *numbers) gain {
	one := b.number(1)
	return gain{b, one, one, one}.by(f.expression, f.isNegative, f.scales)
}

// by returns g with more scales, which are nodes of e.
func (g gain) by(e expression, negates bool, scales []scale) gain {
	b := g.b
	if negates {
		g.factor, g.sign = b.Op(ir.FNeg, g.factor), b.Op(ir.FNeg, g.sign)
	}
	for _, s := range scales {
		by := e.copyTo(&b.Builder, s.by)
		size := b.Op(ir.FAbs, by)
		g.factor = b.Op(s.op, g.factor, by)
		g.sign = b.Select(b.Op(ir.FLt, by, b.number(0)), b.Op(ir.FNeg, g.sign), g.sign)
		g.stretch = b.Op(ir.FMul, g.stretch, b.Op(ir.FMax, size, b.Op(ir.FDiv, b.number(1), size)))
	}
	return g
}
