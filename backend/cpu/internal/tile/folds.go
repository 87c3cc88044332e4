package tile

import (
	"math"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// stateWords is room for the state of a Fold or a Prefix on any instruction set.
const stateWords = handler.StateVectors * handler.MaxVector

func (m *Machine) state(output, vector int) []uint32 {
	return m.states[output*stateWords+vector*m.isa.VectorWords:][:m.isa.VectorWords]
}

// StartFold makes a Fold forget what it has seen.
func (m *Machine) StartFold(output int, identity Pair) {
	FillPairs(m.state(output, handler.Total), identity)
	if m.spec.LaneWords == 2 {
		clear(m.state(output, handler.Lost))
	}
}

// StartPrefix makes a Prefix go on from carry.
func (m *Machine) StartPrefix(output int, carry, identity Pair) {
	m.StartFold(output, carry)
	FillPairs(m.state(output, handler.Identity), identity)
}

// TakeFolds goes on with the Folds of a machine that has the same outputs.
func (m *Machine) TakeFolds(from *Machine) { copy(m.states, from.states) }

// FoldWords is the size of the state of a Fold. That starts as the [Identity] throughout.
func (p *Program) FoldWords() int { return handler.Identity * p.isa.VectorWords }

// SetFolds gives a Fold a state for each of some tiles, which lie step words apart, in place of its own.
func (m *Machine) SetFolds(output int, states []uint32, step, tiles int) {
	m.point(m.spec.state(output), As[byte](states), 4*m.FoldWords(), 4*step, tiles)
}

// EndFolds writes the results of some such states to totals, which has a vector to spare.
func (r *Routines) EndFolds(totals []uint32, p *Program, output int, states []uint32, count int) {
	op, t, laneWords := p.spec.Outputs[output].Op, p.spec.resultType(output), p.spec.LaneWords
	if op != ir.FAdd {
		r.FoldLines(totals, &Folded{
			Op: op, Type: t, LaneWords: laneWords,
			Words: states, Lines: count, Length: p.vectorLanes(), LineStep: p.FoldWords() / laneWords,
		})
		return
	}
	for k := range count {
		total := PairOf(p.folded(output, states[k*p.FoldWords():]), t.Words())
		totals[k*t.Words()], totals[(k+1)*t.Words()-1] = total[0], total[1]
	}
}

// Folded ends a Fold and returns the bits of its result.
func (m *Machine) Folded(output int) uint64 { return m.folded(output, m.states[output*stateWords:]) }

func (p *Program) folded(output int, state []uint32) uint64 {
	vector, laneWords := p.isa.VectorWords, p.spec.LaneWords
	total, op, t := state[handler.Total*vector:][:vector], p.spec.Outputs[output].Op, p.spec.resultType(output)
	switch {
	case op == ir.FAdd && t == ir.Double:
		var sum Sum
		lost := As[float64](state[handler.Lost*vector:][:vector])
		for lane, x := range As[float64](total) {
			sum.Add(x)
			sum.lost += lost[lane]
		}
		return math.Float64bits(sum.Value())
	case t == ir.Double:
		return reduce(As[uint64](total), 1, op.On(t).Eval)
	case op == ir.FAdd:
		var sum float64
		for _, x := range As[float64](total) {
			sum += x
		}
		if laneWords == 2 { // each value has been added twice
			sum /= 2
		}
		return t.Bits(sum)
	case op == ir.FMin:
		return uint64(math.Float32bits(reduce(As[float32](total), 1, func(a, b float32) float32 { return min(a, b) })))
	case op == ir.FMax:
		return uint64(math.Float32bits(reduce(As[float32](total), 1, func(a, b float32) float32 { return max(a, b) })))
	case op == ir.Or: // as for faults, after each call
		return uint64(reduce(total, 1, func(a, b uint32) uint32 { return a | b }))
	}
	eval := op.On(t).Eval
	return uint64(reduce(total, laneWords, func(a, b uint32) uint32 { return uint32(eval(uint64(a), uint64(b))) }))
}

// reduce combines values that lie stride apart, and overwrites them. It works as a tree, whose steps need not
// wait for each other.
func reduce[T any](values []T, stride int, combine func(a, b T) T) T {
	for half := len(values) / 2; half >= stride; half /= 2 {
		for k, later := range values[half : 2*half] {
			values[k] = combine(values[k], later)
		}
	}
	return values[0]
}
