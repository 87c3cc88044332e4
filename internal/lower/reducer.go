package lower

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// reduction names a reducer of the library. A masked one takes a Bool before each element.
type reduction struct {
	library
	name     string
	isMasked bool
}

// rounding lists the reducers that add floats.
var rounding = []string{"sum", "mean", "moments", "soft"}

var reducerOf = memo(func(r reduction) *fuse.Reducer {
	identity := ir.NewEvaluator(r.program(r.name + "Start")).Eval()
	step, merge := r.program(r.name+"Step"), routine{library: r.library, name: r.name + "Merge"}
	if r.isMasked {
		step = underMask(step, identity)
	}
	addsFloats := slices.Contains(rounding, r.name) && slices.ContainsFunc(step.ResultTypes(), ir.Type.IsFloat)
	reducer := &fuse.Reducer{
		Identity: identity, Step: fuse.NewFn(step, 0), Merge: fnOf(merge), Commutes: true,
		Rounds: addsFloats || r.name == "short",
	}
	if !r.isMasked {
		reducer.Prefers, reducer.Seeks, reducer.Readings = r.preference(r.name), r.sought(), r.readings()
	}
	return reducer
})

// sought returns the primitive that gives the value whose index a reducer finds, or 0.
func (r reduction) sought() ir.Op {
	extreme, isSeeker := map[string]string{"argMin": "minStep", "argMax": "maxStep"}[r.name]
	if !isSeeker {
		return 0
	}
	if updates := fuse.UpdatesOf(r.program(extreme)); len(updates) == 1 {
		return updates[0].Op
	}
	return 0
}

func (lib library) reducer(name string) *fuse.Reducer {
	return reducerOf(reduction{library: lib, name: name})
}

func elements(operands ...*fuse.Node) fuse.Elements { return fuse.Elements{Operands: operands} }

// underMask returns a step that takes one more parameter after the state, and does nothing where it is false.
// Where it can, it feeds the identity to the state, which keeps the form that backends do fastest.
func underMask(step *ir.Func, identity []uint64) *ir.Func {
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
		neutral := b.Const(b.Node(operand).Type, identity[k])
		next[k] = b.Op(updates[k].Op, state[k], b.Select(kept, operand, neutral))
	}
	return b.Func(next...)
}
