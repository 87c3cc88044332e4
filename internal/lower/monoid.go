package lower

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// monoid is an op that is known to commute and to have an identity, which lets backends apply it in any order.
type monoid struct {
	// op takes the parts of two elements.
	op       *ir.Func
	identity []uint64
	// names has the library's name for the operation on each field, or "" for a primitive that it has no name for.
	names []string
}

// monoidOf recognises an op that does one such operation on each field.
func monoidOf(f *graph.Function) (m monoid, isKnown bool) {
	if f.MayFail() || slices.ContainsFunc(f.Params, func(a graph.Arg) bool { return !a.IsOperand() }) {
		return m, false
	}
	var b ir.Builder
	types := f.Result.Parts()
	left, right := b.Params(0, types), b.Params(len(types), types)
	var args []ir.Ref
	for _, a := range f.Params {
		if a.From == graph.FromLeft {
			args = append(args, left[a.Part])
		} else {
			args = append(args, right[a.Part])
		}
	}
	results := b.Call(f.Body, append(args, b.Bool(true))...)

	for _, field := range f.Result.Scalars() {
		first, end := len(m.identity), len(m.identity)+len(field.Parts())
		name, identity := identify(&b, graph.ScalarOf(field), left[first:end], right[first:end], results[first:end])
		if identity == nil {
			return m, false
		}
		m.identity, m.names = append(m.identity, identity...), append(m.names, name)
	}
	m.op = b.Func(results...)
	return m, true
}

var wordIdentities = map[ir.Op]uint64{ir.Mul: 1, ir.And: math.MaxUint32, ir.Or: 0, ir.Xor: 0}

// identify tries each known operation on x and y. The builder gives the same nodes only for the one that gave result.
func identify(b *ir.Builder, s graph.Scalar, x, y, result []ir.Ref) (name string, identity []uint64) {
	if s == graph.Bool {
		return "", nil
	}
	lib := libraryOf(s)
	for _, operands := range [][]ir.Ref{slices.Concat(x, y), slices.Concat(y, x)} {
		for _, name := range []string{"plus", "min", "max"} {
			if slices.Equal(lib.inline(b, name+"Merge", operands...), result) {
				return name, ir.NewEvaluator(lib.program(name + "Start")).Eval()
			}
		}
		op := b.Node(result[0]).Op
		identity, isKnown := wordIdentities[op]
		isKnown = isKnown && !s.IsFloat()
		for k := 0; k < len(result) && isKnown; k++ {
			isKnown = result[k] == b.Op(op, operands[k], operands[len(x)+k])
		}
		if isKnown {
			return "", slices.Repeat([]uint64{identity}, len(result))
		}
	}
	return "", nil
}
