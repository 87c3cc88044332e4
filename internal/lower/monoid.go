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
}

// monoidOf recognises an op that does one such operation on each field.
func monoidOf(f *graph.Function) (m monoid, isKnown bool) {
	if f.MayFail() || slices.ContainsFunc(f.Params, func(a graph.Arg) bool { return !a.IsOperand() }) {
		return m, false
	}
	var b ir.Builder
	types := f.Result.Parts()
	left, right := b.Params(0, types), b.Params(len(types), types)
	results := applyOp(&b, f, left, right)

	for _, field := range f.Result.Scalars() {
		first, end := len(m.identity), len(m.identity)+len(field.Parts())
		identity := identityOf(&b, graph.ScalarOf(field), left[first:end], right[first:end], results[first:end])
		if identity == nil {
			return m, false
		}
		m.identity = append(m.identity, identity...)
	}
	m.op = b.Func(results...)
	return m, true
}

// commutes reports whether an op gives the very same nodes with its operands exchanged.
func commutes(f *graph.Function) bool {
	var b ir.Builder
	types := f.Result.Parts()
	left, right := b.Params(0, types), b.Params(len(types), types)
	return slices.Equal(applyOp(&b, f, left, right), applyOp(&b, f, right, left))
}

// applyOp calls an op. What it takes beside its operands are the parameters after those.
func applyOp(b *ir.Builder, f *graph.Function, left, right []ir.Ref) []ir.Ref {
	var args []ir.Ref
	for k, a := range f.Params {
		switch a.From {
		case graph.FromLeft:
			args = append(args, left[a.Part])
		case graph.FromRight:
			args = append(args, right[a.Part])
		default:
			args = append(args, b.Param(a.IR(), len(left)+len(right)+k))
		}
	}
	return b.Call(f.Body, append(args, b.Bool(true))...)
}

var wordIdentities = map[ir.Op]uint64{ir.Mul: 1, ir.And: math.MaxUint32, ir.Or: 0, ir.Xor: 0}

// identityOf tries each known operation on x and y. The builder gives the same nodes only for the one that gave result.
func identityOf(b *ir.Builder, s graph.Scalar, x, y, result []ir.Ref) []uint64 {
	if s == graph.Bool {
		return nil
	}
	lib := libraryOf(s)
	for _, operands := range [][]ir.Ref{slices.Concat(x, y), slices.Concat(y, x)} {
		for _, name := range []string{"plus", "min", "max"} {
			if slices.Equal(lib.inline(b, name+"Merge", operands...), result) {
				return ir.NewEvaluator(lib.program(name + "Start")).Eval()
			}
		}
		op := b.Node(result[0]).Op
		identity, isKnown := wordIdentities[op]
		isKnown = isKnown && !s.IsFloat()
		for k := 0; k < len(result) && isKnown; k++ {
			isKnown = result[k] == b.Op(op, operands[k], operands[len(x)+k])
		}
		if isKnown {
			return slices.Repeat([]uint64{identity}, len(result))
		}
	}
	return nil
}
