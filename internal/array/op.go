package array

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A user's op has no identity, so its state is a value and a word that says whether
// there is one. If the op can fail, a last word gathers its faults.

// opForm picks a reducer for a program that is an op.
type opForm struct {
	left, right int  // the parameters that are a and b, or -1
	masked      bool // each element follows a Bool
	keyed       bool // each element follows a key, and a new key starts afresh
}

func (c *Call) form() opForm {
	at := func(from Origin) int { return slices.IndexFunc(c.Args, func(a Arg) bool { return a.From == from }) }
	return opForm{left: at(Left), right: at(Right)}
}

// extras returns the arguments of an op beside a and b.
func (c *Call) extras(in Chunk) (nodes []*fuse.Node) {
	for k, a := range c.Args {
		if a.From != Left && a.From != Right {
			nodes = append(nodes, c.constant(in, k))
		}
	}
	return nodes
}

// identities holds the ops that are known to commute, and to have an identity.
var identities = map[ir.Op]uint32{
	ir.FAdd: 0, ir.FMul: math.Float32bits(1), ir.FMin: 0x7f800000, ir.FMax: 0xff800000,
	ir.Add: 0, ir.Mul: 1, ir.And: math.MaxUint32, ir.Or: 0, ir.Xor: 0,
	ir.UMin: math.MaxUint32, ir.UMax: 0, ir.SMin: math.MaxInt32, ir.SMax: 1 << 31,
}

// primitive returns the operation, if the op is just one of identities.
func (p *program) primitive(form opForm) (ir.Op, bool) {
	op := p.f.Nodes[p.f.Results[0]].Op
	_, known := identities[op]
	return op, known && len(p.f.Nodes) == 3 && form.left >= 0 && form.right >= 0 && !form.keyed
}

func (p *program) reducer(form opForm) *fuse.Reducer {
	return variant(p, form, func() *fuse.Reducer {
		t := p.f.ResultTypes()[0]
		r := &fuse.Reducer{Rounds: t == ir.Float}
		var step, merge *ir.Func
		if op, ok := p.primitive(form); ok {
			var b ir.Builder
			merge = b.Func(b.Op(op, b.Param(t, 0), b.Param(t, 1)))
			step, r.Identity, r.Commutes, r.Rounds = merge, []uint32{identities[op]}, true, op == ir.FAdd
		} else {
			step, merge = p.stepAndMerge(form)
			r.Identity, r.Faults = make([]uint32, len(merge.Results)), p.mayFail
		}
		if form.masked {
			step = masked(step, r.Identity)
		}
		r.Step, r.Merge = fuse.NewFn(step, p.tables), fuse.NewFn(merge, p.tables)
		return r
	})
}

// opState is a state under construction. Key and faults are not always there.
type opState struct{ value, has, key, faults ir.Ref }

func (p *program) stepAndMerge(form opForm) (step, merge *ir.Func) {
	t := p.f.ResultTypes()[0]
	define := func(isStep bool) *ir.Func {
		var b ir.Builder
		count := 0
		param := func(t ir.Type, exists bool, otherwise ir.Ref) ir.Ref {
			if !exists {
				return otherwise
			}
			count++
			return b.Param(t, count-1)
		}
		state := func(whole bool) (s opState) {
			s.value = param(t, true, 0)
			s.has = param(ir.Word, whole, b.Word(1))
			s.key = param(ir.Word, form.keyed, b.Word(0))
			s.faults = param(ir.Word, whole && p.mayFail, b.Word(0))
			return s
		}
		earlier, later := state(true), state(!isStep)
		args := make([]ir.Ref, len(p.types))
		for k, t := range p.types {
			args[k] = param(t, k != form.left && k != form.right, later.value)
		}
		if form.left >= 0 {
			args[form.left] = earlier.value
		}
		next := p.combine(&b, earlier, later, args)
		results := []ir.Ref{next.value, next.has}
		if form.keyed {
			results = append(results, next.key)
		}
		if p.mayFail {
			results = append(results, next.faults)
		}
		return b.Func(results...)
	}
	return define(true), define(false)
}

func (p *program) combine(b *ir.Builder, earlier, later opState, args []ir.Ref) opState {
	has := func(s opState) ir.Ref { return b.Op(ir.Not, b.Op(ir.Eq, s.has, b.Word(0))) }
	joins := b.Op(ir.Both, b.Op(ir.Both, has(earlier), has(later)), b.Op(ir.Eq, earlier.key, later.key))
	joined := b.Call(p.f, append(args, joins)...)[0]
	return opState{
		value:  b.Select(joins, joined, b.Select(has(later), later.value, earlier.value)),
		has:    b.Op(ir.Or, earlier.has, later.has),
		key:    b.Select(has(later), later.key, earlier.key),
		faults: b.Op(ir.Or, earlier.faults, later.faults),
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

// values returns the value of each state, and raises the faults that it has gathered.
func (c *Call) values(g *fuse.Graph, states *fuse.Node) *fuse.Node {
	switch {
	case len(states.Types) == 1:
		return states
	case c.mayFail:
		return g.Map(raisingFn(raising{states.Types[0], len(states.Types)}), states.Len, states)
	}
	return Word(g, states, 0)
}

// Combine applies the op to the elements of two arrays, either of which can have just one.
func (c *Call) Combine(in Chunk, earlier, later *fuse.Node) *fuse.Node {
	nodes := make([]*fuse.Node, len(c.Args))
	for k, a := range c.Args {
		switch a.From {
		case Left:
			nodes[k] = earlier
		case Right:
			nodes[k] = later
		default:
			nodes[k] = c.constant(in, k)
		}
	}
	return in.Map(c.fn(everywhere), later.Len, nodes...)
}

func (c *Call) mergeStates(in Chunk, r *fuse.Reducer, earlier, later *fuse.Node) *fuse.Node {
	return in.Map(r.Merge, earlier.Len, append([]*fuse.Node{earlier, later}, c.extras(in)...)...)
}

// Reduce is the summary by the op.
func (c *Call) Reduce(t wgsl.Type) *Summary {
	s := &Summary{
		Part: func(in Chunk) *fuse.Node {
			x, form := in.In[0], c.form()
			operands := []*fuse.Node{byColumn(in.Graph, x)}
			if form.masked = x.Mask != nil; form.masked {
				operands = []*fuse.Node{x.Mask, x.Value}
			}
			return in.Fold(c.reducer(form), x.Cols, x.Rows, len(operands), append(operands, c.extras(in)...)...)
		},
		Merge: func(in Chunk, earlier, later *fuse.Node) *fuse.Node {
			return c.mergeStates(in, c.reducer(c.form()), earlier, later)
		},
	}
	unlessEmpty := s.unlessEmpty(t).Finish
	s.Finish = func(in Chunk, all, count *fuse.Node) *fuse.Node {
		return unlessEmpty(in, c.values(in.Graph, all), count)
	}
	return s
}

// Scan returns the running result of the op over a flow without a mask.
func (c *Call) Scan(in Chunk) *fuse.Node { return c.scan(in, c.form(), in.In[0].Value) }

func (c *Call) scan(in Chunk, form opForm, operands ...*fuse.Node) *fuse.Node {
	r, words := c.reducer(form), 1
	if r.Faults {
		words = len(r.Identity)
	}
	return c.values(in.Graph, in.Scan(r, words, len(operands), append(operands, c.extras(in)...)...))
}

// ReduceBy is the summary of the first input by the op, within the groups that the second names.
// It sorts by key, scans each run of a key, and reads the end of each run.
func (c *Call) ReduceBy(t wgsl.Type, groups int, whenEmpty uint32) *Summary {
	keyed := c.form()
	keyed.keyed = true
	return &Summary{
		MaxPart: sortedPart,
		Part: func(in Chunk) *fuse.Node {
			g, values, keys := in.Graph, in.In[0].Value, checkedKeys(in, in.In[1], groups)
			counts := tallyCounts(g, keys, 1, groups)
			if keys.Len == 0 {
				return apply(g, t, "maybe", g.Repeat(g.Scalar(Types(t)), groups), counts)
			}
			order := g.Sort(keys, 1, keys.Len, true)
			running := c.scan(in, keyed, gather(g, values, order), gather(g, keys, order))
			last := apply(g, wgsl.U32, "lastBefore", runningCount(g, counts))
			return apply(g, t, "maybe", gather(g, running, last), counts)
		},
		Merge: func(in Chunk, earlier, later *fuse.Node) *fuse.Node {
			return in.Map(c.mergeMaybes(keyed), groups, append([]*fuse.Node{earlier, later}, c.extras(in)...)...)
		},
		Finish: func(in Chunk, all, _ *fuse.Node) *fuse.Node {
			return apply(in.Graph, t, "orElse", all, in.Scalar(Types(t), whenEmpty))
		},
	}
}

type maybesOf opForm

// mergeMaybes is the Merge of an op's states without their keys and faults.
func (p *program) mergeMaybes(form opForm) *fuse.Fn {
	return variant(p, maybesOf(form), func() *fuse.Fn {
		form.keyed = true
		_, merge := p.stepAndMerge(form)
		var b ir.Builder
		types := merge.ResultTypes()
		var args []ir.Ref
		for side := range 2 {
			args = append(args, b.Params(2*side, types[:2])...)
			args = append(args, slices.Repeat([]ir.Ref{b.Word(0)}, len(types)-2)...)
		}
		for k, t := range p.types {
			if k != form.left && k != form.right {
				args = append(args, b.Param(t, 4+len(args)-2*len(types)))
			}
		}
		return fuse.NewFn(b.Func(b.Call(merge, args...)[:2]...), p.tables)
	})
}
