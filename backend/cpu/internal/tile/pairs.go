package tile

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// PairRows is how many rows a block of [Pairs] has.
const PairRows = handler.PairRows

// PanelsPerTile is how many blocks of [Pairs] side by side are as wide as a tile.
const PanelsPerTile = 4

// Pairs is a block of sums over a depth: PairRows rows, each of some lanes. Steps are in bytes.
type Pairs struct {
	// Panel holds the lanes' values, for one step of the depth after another.
	Panel *uint32
	// Rows is the first row's first value.
	Rows               *uint32
	RowStep, DepthStep int
	Depth              int
	Sums               *uint32
	SumStep            int
}

// PairKernels fill the sums of a block.
type PairKernels struct {
	// Products sets each sum to that of lane × row, and Differences to that of (lane - row)².
	Products, Differences func(*Pairs)
}

// PairKernels returns those for Floats or for Doubles.
func (isa *ISA) PairKernels(t ir.Type) PairKernels {
	if t == ir.Double {
		return isa.doubles
	}
	return isa.floats
}

func portablePairs[F float]() PairKernels {
	return PairKernels{func(p *Pairs) { sumPairs[F](p, false) }, func(p *Pairs) { sumPairs[F](p, true) }}
}

func sumPairs[F float](p *Pairs, differences bool) {
	const width = portableWords / PanelsPerTile
	panel := unsafe.Slice((*[width]uint32)(unsafe.Pointer(p.Panel)), p.Depth)
	for row := range PairRows {
		sums := As[F](unsafe.Slice((*uint32)(unsafe.Add(unsafe.Pointer(p.Sums), row*p.SumStep)), width))
		clear(sums)
		for k := range panel {
			y := *(*F)(unsafe.Add(unsafe.Pointer(p.Rows), row*p.RowStep+k*p.DepthStep))
			for lane, x := range As[F](panel[k][:])[:len(sums)] {
				if differences {
					sums[lane] += (x - y) * (x - y)
				} else {
					sums[lane] += x * y
				}
			}
		}
	}
}
