package graph

import "math"

// Bins is what a Histogram needs to know of its range, so that the choice of bin is exact.
//
// Float arithmetic guesses the bin, and only a value too near an edge is compared with a table.
// Where bins are too narrow for that, each value is looked up by bisection.
type Bins struct {
	// Edges is the side input. It holds, as unsigned keys, the least value of each bin and then the
	// least beyond. Edges that lie past every integer are left out.
	Edges []uint32
	// Guess is the node's Numbers: the low end, the bins in a unit and the doubt of a guess. It is nil for bisection.
	Guess []uint32
}

// NewBins cuts the range from lo to hi into equal steps, for elements of type t. The edges are NumPy's:
// computed in float64, and for floats then rounded, so that the float32 0.7 lies at the edge 0.7.
func NewBins(t Scalar, count int, lo, hi float64) Bins {
	bins := Bins{Edges: make([]uint32, 0, count+1)}
	step, moved := (hi-lo)/float64(count), 0.0
	for k := range count + 1 {
		edge := min(float64(float64(k)*step)+lo, hi) // the conversion keeps a compiler from fusing
		if k == count {
			edge = hi
		}
		if t == F32 && math.Abs(edge) <= math.MaxFloat32 {
			rounded := float64(float32(edge))
			edge, moved = rounded, max(moved, math.Abs(rounded-edge))
		}
		if k == count {
			edge = math.Nextafter(edge, math.Inf(1))
		}
		if key, exists := leastKey(t, edge); exists {
			bins.Edges = append(bins.Edges, key)
		}
	}

	scale, reach := 1/step, max(math.Abs(lo), math.Abs(hi))
	// The guess is rounded three times, lo and the edges once, and a large integer once more.
	doubt := 3.1*0x1p-24*float64(count+1) + (math.Abs(float64(float32(lo))-lo)+moved+0x1p-50*reach+0x1p-125)*scale
	if t != F32 && reach > 1<<23 {
		doubt += 0x1p-23 * reach * scale
	}
	if doubt < 0.25 && scale > 1e-30 && scale < 1e30 && reach < 1e37 && len(bins.Edges) == count+1 {
		bins.Guess = Recast[uint32]([]float32{float32(lo), float32(scale), float32(doubt)})
	}
	return bins
}

// leastKey returns the key of the least value that is not below edge.
func leastKey(t Scalar, edge float64) (key uint32, exists bool) {
	const middle = 1 << 31
	if t != F32 {
		least := math.Ceil(edge)
		if t == I32 {
			least += middle
		}
		return uint32(min(max(least, 0), math.MaxUint32)), least <= math.MaxUint32
	}
	least := float32(edge)
	if float64(least) < edge {
		least = math.Nextafter32(least, float32(math.Inf(1)))
	}
	if least < 0 {
		return ^math.Float32bits(least), true
	}
	return math.Float32bits(least) | middle, true
}
