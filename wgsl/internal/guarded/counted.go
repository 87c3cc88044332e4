package guarded

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/internal/code"
)

// countedLoops returns the most turns of each loop in f that is written as for (var k = a; k < b; k += c),
// with constants, and whose counter nothing else changes. A test in each turn would slow such a loop the most.
func countedLoops(f *code.Function) map[*code.Instruction]int {
	changes := map[*code.Variable]int{}
	blocks := []code.Block{f.Body}
	f.Body.Walk(func(in *code.Instruction) {
		blocks = append(blocks, in.Blocks...)
		if in.Op == code.Store || in.Op == code.Address {
			changes[in.Var]++
		}
	})
	counted := map[*code.Instruction]int{}
	for _, b := range blocks {
		for k := 1; k < len(b); k++ {
			start, loop := b[k-1], b[k]
			isCounter := start.Op == code.Store && changes[start.Var] == 2
			if loop.Op == code.Loop && isCounter && slices.Contains(f.Locals, start.Var) {
				counted[loop] = turns(start, loop.Blocks[0], loop.Blocks[1])
			}
		}
	}
	return counted
}

// testLength is the instructions that test a counter: a load, a comparison and an if.
const testLength = 3

// turns returns 0 unless the body starts with the test of a counter, and the continuing block is its step.
func turns(start *code.Instruction, body, continuing code.Block) int {
	if len(body) < testLength || len(continuing) != 3 {
		return 0
	}
	counter, test, exit, step, store := start.Var, body[1], body[2], continuing[1], continuing[2]
	leaves := exit.Op == code.If && exit.Args[0] == test && len(exit.Blocks[0]) == 0 && isBreak(exit.Blocks[1])
	steps := store.Op == code.Store && store.Var == counter && store.Args[0] == step
	if !leaves || !steps || !appliesTo(counter, test, "<", "<=") || !appliesTo(counter, step, "+") {
		return 0
	}
	first, last, stride := small(start.Args[0]), small(test.Args[1]), small(step.Args[1])
	if first < 0 || last < first || stride < 1 {
		return 0
	}
	return (last-first)/stride + 1
}

// leavesEarly reports whether a counted loop has a way out beside the test of its counter.
func leavesEarly(loop *code.Instruction) bool {
	rest, returns := loop.Blocks[0][testLength:], false
	rest.Walk(func(in *code.Instruction) { returns = returns || in.Op == code.Return })
	return returns || breaks(rest)
}

// breaks reports whether b has a break that belongs to no loop or switch inside it.
func breaks(b code.Block) bool {
	return slices.ContainsFunc(b, func(in *code.Instruction) bool {
		return in.Op == code.Break || in.Op == code.If && slices.ContainsFunc(in.Blocks, breaks)
	})
}

func isBreak(b code.Block) bool { return len(b) == 1 && b[0].Op == code.Break }

// appliesTo reports whether in has one of some operators, and the value of a variable on its left.
func appliesTo(v *code.Variable, in *code.Instruction, operators ...string) bool {
	return in.Op == code.Binary && slices.Contains(operators, in.Name) &&
		in.Args[0].Op == code.Load && in.Args[0].Var == v && in.Args[0].Type == v.Type
}

// small returns the value of a constant integer that is too small for a counter to wrap, or else -1.
func small(c *code.Instruction) int {
	isInteger := c.Type.Kind == code.Signed || c.Type.Kind == code.Unsigned
	if c.Op != code.Constant || !isInteger || c.Bits > 1<<16 {
		return -1
	}
	return int(c.Bits)
}
