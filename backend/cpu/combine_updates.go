package cpu

import (
	"math"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// update applies the first n elements to their cells.
func (c *combiner[L]) update(n int) {
	for v, cells := range c.tiers[0] {
		op, keys, values := c.updates[0][v].Op, c.keys[:n], c.values[v][:n]
		switch {
		case c.state[v].words == 2:
			updateDoubles(op, cells, keys, values)
		case op == ir.FMin || op == ir.FMax:
			updateFloats(op, cells, keys, values)
		default:
			updateWords(op, cells, keys, values)
		}
	}
}

// updateCells is small enough to be inlined together with its op.
func updateCells[L laneBits](cells []cell[L], keys, values []L, op func(a, b L) L) {
	for k, key := range keys {
		c := &cells[min(uint32(key), uint32(len(cells)-1))]
		*c = cell[L]{op(c.value, values[k]), 1}
	}
}

func updateDoubles[L laneBits](op ir.Op, cells []cell[L], keys, values []L) {
	double := func(bits L) float64 { return math.Float64frombits(uint64(bits)) }
	if op == ir.FMin {
		updateCells(cells, keys, values, func(a, b L) L { return L(math.Float64bits(min(double(a), double(b)))) })
	} else {
		updateCells(cells, keys, values, func(a, b L) L { return L(math.Float64bits(max(double(a), double(b)))) })
	}
}

func updateFloats[L laneBits](op ir.Op, cells []cell[L], keys, values []L) {
	float := func(bits L) float32 { return math.Float32frombits(uint32(bits)) }
	if op == ir.FMin {
		updateCells(cells, keys, values, func(a, b L) L { return L(math.Float32bits(min(float(a), float(b)))) })
	} else {
		updateCells(cells, keys, values, func(a, b L) L { return L(math.Float32bits(max(float(a), float(b)))) })
	}
}

// updateWords keeps only the low word of a lane right.
func updateWords[L laneBits](op ir.Op, cells []cell[L], keys, values []L) {
	switch op {
	case ir.UMin:
		updateCells(cells, keys, values, func(a, b L) L { return L(min(uint32(a), uint32(b))) })
	case ir.UMax:
		updateCells(cells, keys, values, func(a, b L) L { return L(max(uint32(a), uint32(b))) })
	case ir.SMin:
		updateCells(cells, keys, values, func(a, b L) L { return L(min(int32(a), int32(b))) })
	case ir.SMax:
		updateCells(cells, keys, values, func(a, b L) L { return L(max(int32(a), int32(b))) })
	case ir.Add:
		updateCells(cells, keys, values, func(a, b L) L { return a + b })
	case ir.Or:
		updateCells(cells, keys, values, func(a, b L) L { return a | b })
	default:
		eval := op.Primitive().Eval
		updateCells(cells, keys, values, func(a, b L) L { return L(eval(uint64(uint32(a)), uint64(uint32(b)))) })
	}
}
