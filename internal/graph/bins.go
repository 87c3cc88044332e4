package graph

import (
	"encoding/binary"
	"math"

	"github.com/millrace-go/millrace/internal/cache"
)

// Bins is what a Histogram needs to know of its range, so that the choice of bin is exact.
//
// Float arithmetic guesses the bin, and only a value too near an edge is compared with a table.
// Where bins are too narrow for that, each value is looked up by bisection.
type Bins struct {
	// Edges holds the words of the side input: the least value of each bin, and then the least beyond. For a
	// float32 they are unsigned keys. Edges that lie past every integer are left out.
	Edges    []uint32
	EdgeType Scalar
	// Guess is the node's Numbers, or nil for bisection. It has the bins in a unit, the doubt of a guess and the low
	// end. That is a float32 for elements of 32 bits, and otherwise an element and the float32 that is left.
	Guess []uint32
}

// knownEdges is the most words of edges that are kept. A few thousand take as long to make as a GPU to count millions.
const knownEdges = 1 << 18

var knownBins = cache.New[Bins](knownEdges)

// BinsOf cuts the range from lo to hi into equal steps, for elements that are not narrow. Callers share the result.
func BinsOf(t Scalar, count int, lo, hi float64) Bins {
	key := make([]byte, 0, 32)
	for _, number := range [...]uint64{uint64(t), uint64(count), math.Float64bits(lo), math.Float64bits(hi)} {
		key = binary.LittleEndian.AppendUint64(key, number)
	}
	bins, isKnown := knownBins.GetBytes(key)
	if isKnown {
		return bins
	}
	bins = newBins(t, count, lo, hi)
	if weight := cap(bins.Edges) + 64; weight <= knownEdges {
		knownBins.Put(string(key), bins, weight)
	}
	return bins
}

// newBins makes NumPy's edges: computed in float64, and for float32 then rounded,
// so that the float32 0.7 lies at the edge 0.7.
func newBins(t Scalar, count int, lo, hi float64) Bins {
	bins := Bins{Edges: make([]uint32, 0, (count+1)*t.Bytes()/4), EdgeType: t}
	if t == F32 {
		bins.EdgeType = U32
	}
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
		if bits, exists := least(t, edge, k == count); exists {
			bins.Edges = t.AppendWords(bins.Edges, bits)
		}
	}

	scale, reach := 1/step, max(math.Abs(lo), math.Abs(hi))
	// The guess is rounded three times, and the edges once.
	doubt := 3.1*0x1p-24*float64(count+1) + (moved+0x1p-50*reach+0x1p-125)*scale
	low := F32.AppendWords(nil, F32.Bits(lo))
	if t.Bytes() == 8 {
		rest := lo - t.Number(t.Bits(lo))
		low = F32.AppendWords(t.AppendWords(nil, t.Bits(lo)), F32.Bits(rest))
		doubt += 0x1p-24 * (float64(count+1) + 3*math.Abs(rest)*scale)
	} else if doubt += math.Abs(float64(float32(lo))-lo) * scale; t != F32 && reach > 1<<23 {
		doubt += 0x1p-23 * reach * scale // a large integer is rounded once more
	}
	if doubt < 0.25 && scale > 1e-30 && scale < 1e30 && reach < 1e37 && len(bins.Edges) == cap(bins.Edges) {
		bins.Guess = append(Recast[uint32]([]float32{float32(scale), float32(doubt)}), low...)
	}
	return bins
}

// least returns the least value that is not below an edge, or that is beyond it.
func least(t Scalar, edge float64, isBeyond bool) (bits uint64, exists bool) {
	if !t.IsFloat() {
		return leastInteger(t, edge, isBeyond)
	}
	if isBeyond {
		edge = math.Nextafter(edge, math.Inf(1))
	}
	if t == F64 {
		if edge > 0 {
			edge = max(edge, 0x1p-1022) // a subnormal may count as zero
		}
		return math.Float64bits(edge), true
	}
	value := float32(edge)
	if float64(value) < edge {
		value = math.Nextafter32(value, float32(math.Inf(1)))
	}
	if value < 0 {
		return uint64(^math.Float32bits(value)), true
	}
	return uint64(math.Float32bits(value) | 1<<31), true
}

func leastInteger(t Scalar, edge float64, isBeyond bool) (bits uint64, exists bool) {
	whole, end := math.Ceil(edge), math.Ldexp(1, 8*t.Bytes())
	if t.IsSigned() {
		end /= 2
	}
	bits = t.Bits(whole)
	if isBeyond && whole == edge && t.Number(bits) == whole {
		return bits + 1, whole < end && bits != t.Bits(end)
	}
	return bits, whole < end
}
