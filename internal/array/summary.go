package array

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Summary reduces each column of its input, and so a flow to one value. Its rows can
// arrive in parts, which is how streams and flows of any length are reduced.
type Summary struct {
	// Part summarises at most MaxPart rows, and Merge the summaries of neighbours.
	Part  func(in Chunk) *fuse.Node
	Merge func(in Chunk, earlier, later *fuse.Node) *fuse.Node
	// Finish is given the summary of all rows, and their number as a 64-bit scalar. If nil, the summary is the result.
	Finish func(in Chunk, all, count *fuse.Node) *fuse.Node
	// MaxPart is 0 for the default, within which an index or a count fits an int32.
	MaxPart int
	// Positional says that Part needs the index of each row, and so takes no mask.
	Positional bool
	// Indexes says that those indices must fit a uint32.
	Indexes bool
	// Decided, if not nil, reports whether further rows can no longer change a summary.
	Decided func(summary []uint32) bool
}

func (s *Summary) partRows() int {
	if s.MaxPart > 0 {
		return s.MaxPart
	}
	return 1 << 30
}

// Whole summarises in.
func (s *Summary) Whole(in Chunk) *fuse.Node {
	all := s.Parts(in)
	if s.Finish == nil {
		return all
	}
	return s.Finish(in, all, CountOf(in))
}

// Parts returns the summary of any number of rows, not yet finished.
func (s *Summary) Parts(in Chunk) *fuse.Node {
	if in.In[0].Rows <= s.partRows() {
		return s.Part(in)
	}
	earlier, later := in.halves(s.partRows())
	return s.Merge(in, s.Parts(earlier), s.Parts(later))
}

// halves cuts c at a multiple of unit.
func (c Chunk) halves(unit int) (earlier, later Chunk) {
	rows := c.In[0].Rows
	cut := (rows + unit - 1) / unit / 2 * unit
	return c.Slice(0, cut), c.Slice(cut, rows-cut)
}

// Slice returns n rows from start on.
func (c Chunk) Slice(start, n int) Chunk {
	c.In, c.First = slices.Clone(c.In), c.First+start
	for k := range c.In {
		c.In[k] = c.In[k].Slice(c.Graph, start, n)
	}
	return c
}

// EachRow reduces each row of the input in place of each column.
func (s *Summary) EachRow(in Chunk) *fuse.Node {
	return s.Whole(Chunk{Graph: in.Graph, In: []Array{in.In[0].Transposed(in.Graph)}, Side: in.Side})
}

// byColumn returns a with each column as a row, which is what sinks reduce.
func byColumn(g *fuse.Graph, a Array) *fuse.Node { return g.Transpose(a.Value, a.Rows, a.Cols) }

// CountOf returns the number of rows that are really there, as a 64-bit scalar.
func CountOf(in Chunk) *fuse.Node {
	if x := in.In[0]; x.Mask == nil {
		return Wide(in.Graph, int64(x.Rows))
	}
	return countKept.Parts(in)
}

// AddCounts adds two results of CountOf.
func AddCounts(g *fuse.Graph, a, b *fuse.Node) *fuse.Node {
	return apply(g, wgsl.U32, "wideMerge", a, b)
}

var countKept = Summary{
	Part: func(in Chunk) *fuse.Node {
		mask := in.In[0].Mask
		counted := in.Fold(reducerOf(reduction{t: wgsl.U32, name: "count"}), 1, mask.Len, 1, mask)
		return apply(in.Graph, wgsl.U32, "wideOfCount", counted)
	},
	Merge: mergeBy(wgsl.U32, "wideMerge"),
}

// mergeBy returns the Merge that is a function of the library.
func mergeBy(t wgsl.Type, name string) func(Chunk, *fuse.Node, *fuse.Node) *fuse.Node {
	return func(in Chunk, earlier, later *fuse.Node) *fuse.Node { return apply(in.Graph, t, name, earlier, later) }
}

// reduction names a reducer of the library. A masked one takes a Bool before each element.
type reduction struct {
	t      wgsl.Type
	name   string
	masked bool
}

// rounding lists the reductions that add floats.
var rounding = []string{"sum", "mean", "spread", "soft"}

var reducerOf = memo(func(r reduction) *fuse.Reducer {
	identity := ir.NewEvaluator(routine{t: r.t, name: r.name + "Start"}.program()).Eval()
	step, merge := routine{t: r.t, name: r.name + "Step"}.program(), routine{t: r.t, name: r.name + "Merge"}
	if r.masked {
		step = masked(step, identity)
	}
	return &fuse.Reducer{
		Identity: identity, Step: fuse.NewFn(step, 0), Merge: fnOf(merge),
		Commutes: true, Rounds: slices.Contains(rounding, r.name) && slices.Contains(step.ResultTypes(), ir.Float),
	}
})

// masked returns a step that takes one more parameter after the state, and does nothing where it is false.
// Where it can, it feeds the identity to the state, which keeps the form that backends do fastest.
func masked(step *ir.Func, identity []uint32) *ir.Func {
	var b ir.Builder
	words := len(identity)
	kept, state := b.Param(ir.Bool, words), b.Params(0, step.ResultTypes())
	env := ir.Env{Params: slices.Clone(state)}
	for _, n := range step.Nodes {
		if k := int(n.Imm); n.Op == ir.Param && k >= words {
			env.Params = append(env.Params, make([]ir.Ref, max(k+1-len(env.Params), 0))...)
			env.Params[k] = b.Param(n.Type, k+1)
		}
	}
	next := b.Copy(step, step.Results, env)
	updates := fuse.UpdatesOf(step)
	for k := range next {
		if updates == nil {
			next[k] = b.Select(kept, next[k], state[k])
			continue
		}
		operand := b.Copy(step, []ir.Ref{updates[k].Operand}, env)[0]
		next[k] = b.Op(updates[k].Op, state[k], b.Select(kept, operand, b.Const(b.Node(operand).Type, identity[k])))
	}
	return b.Func(next...)
}

// foldColumns runs a reducer of the library down each column.
func foldColumns(in Chunk, t wgsl.Type, name string) *fuse.Node {
	x := in.In[0]
	if x.Mask != nil {
		return in.Fold(reducerOf(reduction{t, name, true}), 1, x.Rows, 2, x.Mask, x.Value)
	}
	return in.Fold(reducerOf(reduction{t, name, false}), x.Cols, x.Rows, 1, byColumn(in.Graph, x))
}

// folding is the summary whose parts are the states of a reducer of the library.
func folding(t wgsl.Type, name string) *Summary {
	return &Summary{
		Part:  func(in Chunk) *fuse.Node { return foldColumns(in, t, name) },
		Merge: mergeBy(t, name+"Merge"),
	}
}

// then sets Finish to a function of the library that takes the summary alone.
func (s *Summary) then(t wgsl.Type, name string, fault ir.Fault) *Summary {
	return s.thenByCount(t, name, func(*fuse.Node) ir.Fault { return fault })
}

// thenByCount is then, for a fault that some numbers of rows rule out.
func (s *Summary) thenByCount(t wgsl.Type, name string, fault func(count *fuse.Node) ir.Fault) *Summary {
	s.Finish = func(in Chunk, all, count *fuse.Node) *fuse.Node { return checked(in.Graph, t, name, fault(count), all) }
	return s
}

// thenUnlessEmpty sets Finish to a function of the library that takes the count too, and fails if it is 0.
func (s *Summary) thenUnlessEmpty(t wgsl.Type, name string) *Summary {
	s.Finish = func(in Chunk, all, count *fuse.Node) *fuse.Node {
		return checked(in.Graph, t, name, ifEmpty(count), all, count)
	}
	return s
}

// unlessEmpty makes the summary itself the result.
func (s *Summary) unlessEmpty(t wgsl.Type) *Summary {
	s.Finish = func(in Chunk, all, count *fuse.Node) *fuse.Node {
		if ifEmpty(count) == noCheck {
			return all
		}
		return checked(in.Graph, t, "unlessEmpty", ir.FaultEmpty, all, count)
	}
	return s
}

// ifEmpty returns the fault of a result that needs a row.
func ifEmpty(count *fuse.Node) ir.Fault {
	if words, known := count.Scalar(); known && words[0]|words[1] != 0 {
		return noCheck
	}
	return ir.FaultEmpty
}

// ifWide returns the fault of a 32-bit result that is at most the number of rows.
func ifWide(count *fuse.Node) ir.Fault {
	if words, known := count.Scalar(); known && words[1] == 0 {
		return noCheck
	}
	return ir.FaultOverflow
}
