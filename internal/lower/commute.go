package lower

import (
	"slices"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// commutes reports whether an op is the same with a and b exchanged, but for the order of the
// operands of primitives that commute.
func commutes(f *graph.Function) bool {
	if f.Body.Has(ir.If) || f.Body.Has(ir.Loop) {
		return false
	}
	numbers := map[ir.Node]ir.Ref{}
	// results numbers the nodes so that equal values have one number, and returns those of the results.
	results := func(first graph.Origin) (refs []ir.Ref) {
		number := make([]ir.Ref, len(f.Body.Nodes))
		for r, n := range f.Body.Nodes {
			for k, operand := range n.Operands() {
				n.Args[k] = number[operand]
			}
			if p := n.Op.Primitive(); p != nil && p.Commutes {
				slices.Sort(n.Operands())
			}
			if n.Op == ir.Param && f.Params[n.Imm].IsOperand() {
				a := f.Params[n.Imm]
				n.Imm = uint64(len(f.Params) + 2*a.Part)
				if a.From != first {
					n.Imm++
				}
			}
			if _, isKnown := numbers[n]; !isKnown {
				numbers[n] = ir.Ref(len(numbers))
			}
			number[r] = numbers[n]
		}
		for _, r := range f.Body.Results {
			refs = append(refs, number[r])
		}
		return refs
	}
	return slices.Equal(results(graph.FromLeft), results(graph.FromRight))
}
