package guarded

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// Cost estimates the operations of an invocation.
type Cost struct {
	// PerTurn is those of one turn of each loop whose length is not known, and Fixed is the rest.
	Fixed, PerTurn float64
}

// CostOf counts both arms of a branch, and a counted loop by its bound. Each function of m must have one call.
func CostOf(m *code.Module) Cost { return costOfCall(m.Entry()) }

func costOfCall(f *code.Function) Cost { return costOfBlocks(countedLoops(f), f.Body) }

func costOfBlocks(counted map[*code.Instruction]int, blocks ...code.Block) (total Cost) {
	const wordBits = 32
	for _, in := range slices.Concat(blocks...) {
		inner, times := costOfBlocks(counted, in.Blocks...), 1.0
		switch {
		case in.Op == code.Call:
			inner = costOfCall(in.Callee)
		case in.Op != code.Loop:
		case counted[in] > 0:
			times = float64(counted[in])
		case slices.ContainsFunc(slices.Concat(in.Blocks...), scalesCounter):
			times = wordBits
		default:
			inner = Cost{PerTurn: inner.Fixed + inner.PerTurn}
		}
		total.Fixed += 1 + times*inner.Fixed
		total.PerTurn += times * inner.PerTurn
	}
	return total
}

// scalesCounter reports whether in is a step such as stride /= 2, which a loop takes only a few times.
func scalesCounter(in *code.Instruction) bool {
	return in.Op == code.Store && appliesTo(in.Var, in.Args[0], "*", "/", "<<", ">>") && small(in.Args[0].Args[1]) > 0
}
