package array

import (
	"math"
	"math/bits"
	"sync"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The choice of bin is exact. A table holds, as keys, the least value of each bin
// and then the least beyond. Float arithmetic guesses the bin, and only a value
// too near an edge is compared with the table. Where bins are too narrow for
// that, each value is looked up by bisection.

// Histogram counts the elements in each of bins equal steps from lo to hi.
func Histogram(t wgsl.Type, bins int, lo, hi float64) *Summary {
	edges := sync.OnceValue(func() []uint32 { return edgeKeys(t, bins, lo, hi) })
	scale, reach := float64(bins)/(hi-lo), max(math.Abs(lo), math.Abs(hi))
	// The guess is rounded three times, lo once, and a large integer once more.
	doubt := 3.1*0x1p-24*float64(bins+1) + (math.Abs(float64(float32(lo))-lo)+0x1p-50*reach+0x1p-125)*scale
	if t != wgsl.F32 && reach > 1<<23 {
		doubt += 0x1p-23 * reach * scale
	}
	canGuess := doubt < 0.25 && scale > 1e-30 && scale < 1e30 && reach < 1e37

	return counts(bins, func(in Chunk) *fuse.Node {
		g, x := in.Graph, in.In[0]
		float := func(f float64) *fuse.Node { return g.Scalar(oneFloat, math.Float32bits(float32(f))) }
		values, count := byColumn(g, x), len(edges())
		table := g.Source(oneWord, count, exec.SliceOf(edges()))
		var keys *fuse.Node
		if canGuess && count == bins+1 {
			keys = g.Map(guessingFn(t), values.Len, values, float(lo), float(scale), float(doubt), word(g, bins), table)
		} else {
			keys = g.Map(bisectingFn(bisection{t, bits.Len(uint(count))}), values.Len, values, word(g, count), table)
		}
		if x.Mask != nil {
			keys = apply(g, wgsl.U32, "keyIf", keys, x.Mask)
		}
		return keys
	})
}

var guessingFn = memo(func(t wgsl.Type) *fuse.Fn {
	var b ir.Builder
	params := b.Params(0, []ir.Type{t.IR(), ir.Float, ir.Float, ir.Float})
	guess := b.Call(routine{t: t, name: "guessBin"}.program(), params...)
	bin, edge, isSure := guess[0], guess[1], guess[2]
	// An edge past the table gives no bin, whatever it is compared with.
	least := b.Gather(ir.Word, 0, b.Op(ir.UMin, edge, b.Param(ir.Word, len(params))))
	exact := b.Call(routine{t: t, name: "binAtEdge"}.program(), params[0], edge, least)
	return fuse.NewFn(b.Func(b.If(isSure, []ir.Ref{bin}, exact)...), 1).Unchecked()
})

type bisection struct {
	t     wgsl.Type
	steps int
}

var bisectingFn = memo(func(s bisection) *fuse.Fn {
	var b ir.Builder
	key := b.Call(routine{t: s.t, name: "ascending"}.program(), b.Param(s.t.IR(), 0))[0]
	count, passed := b.Param(ir.Word, 1), b.Word(0)
	for step := s.steps - 1; step >= 0; step-- {
		further := b.Op(ir.UMin, b.Op(ir.Add, passed, b.Word(1<<step)), count)
		edge := b.Gather(ir.Word, 0, b.Op(ir.Sub, further, b.Word(1)))
		passed = b.Select(b.Op(ir.ULt, key, edge), passed, further)
	}
	return fuse.NewFn(b.Func(b.Op(ir.Sub, passed, b.Word(1))), 1).Unchecked()
})

// edgeKeys leaves out the edges that lie past every integer.
func edgeKeys(t wgsl.Type, bins int, lo, hi float64) []uint32 {
	keys := make([]uint32, 0, bins+1)
	for k := range bins + 1 {
		edge := min(lo+(hi-lo)*float64(k)/float64(bins), hi)
		if k == bins {
			edge = math.Nextafter(hi, math.Inf(1))
		}
		if key, exists := leastKey(t, edge); exists {
			keys = append(keys, key)
		}
	}
	return keys
}

// leastKey returns the key of the least value that is not below edge.
func leastKey(t wgsl.Type, edge float64) (key uint32, exists bool) {
	const middle = 1 << 31
	if t != wgsl.F32 {
		least := math.Ceil(edge)
		if t == wgsl.I32 {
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
