package array

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// ByType holds a summary for each element type.
type ByType [3]*Summary

func byType(define func(t wgsl.Type) *Summary) ByType {
	return ByType{define(wgsl.F32), define(wgsl.I32), define(wgsl.U32)}
}

// The reductions. Those that give an index or a count give 64 bits, but for the narrow ones.
var (
	Sum = byType(func(t wgsl.Type) *Summary {
		if t == wgsl.F32 {
			return folding(t, "sum")
		}
		return exactSum(t).then(t, "totalAs", ir.FaultOverflow)
	})
	Sum64 = byType(func(t wgsl.Type) *Summary { return exactSum(t).then(t, "totalAsWide", ir.FaultOverflow) })

	Product = byType(func(t wgsl.Type) *Summary {
		if t == wgsl.F32 {
			return folding(t, "product")
		}
		return folding(t, "product").then(t, "product", ir.FaultOverflow)
	})

	Min = byType(func(t wgsl.Type) *Summary { return folding(t, "min").unlessEmpty(t) })
	Max = byType(func(t wgsl.Type) *Summary { return folding(t, "max").unlessEmpty(t) })

	Mean = byType(func(t wgsl.Type) *Summary {
		if t == wgsl.F32 {
			return folding(t, "mean").thenUnlessEmpty(t, "mean")
		}
		return exactSum(t).thenUnlessEmpty(t, "mean")
	})
	Variance  = byType(func(t wgsl.Type) *Summary { return folding(t, "spread").thenByCount(t, "variance", ifEmpty) })
	StdDev    = byType(func(t wgsl.Type) *Summary { return folding(t, "spread").thenByCount(t, "deviation", ifEmpty) })
	LogSumExp = byType(func(t wgsl.Type) *Summary { return folding(t, "soft").then(t, "logSumExp", 0) })

	ArgMin       = byType(func(t wgsl.Type) *Summary { return extremeIndex(t, "argMin") })
	ArgMax       = byType(func(t wgsl.Type) *Summary { return extremeIndex(t, "argMax") })
	NarrowArgMin = byType(func(t wgsl.Type) *Summary { return narrowed(extremeIndex(t, "argMin")) })
	NarrowArgMax = byType(func(t wgsl.Type) *Summary { return narrowed(extremeIndex(t, "argMax")) })

	// Count counts the elements of a flow.
	Count = &Summary{Part: CountOf, Merge: countKept.Merge}
)

// The searches take a flow of conditions.
var (
	Any = search(func(_ Chunk, holds *fuse.Node) *fuse.Node { return holds }).then(wgsl.U32, "isSet", 0)
	All = search(func(in Chunk, holds *fuse.Node) *fuse.Node {
		return apply(in.Graph, wgsl.U32, "inverted", holds)
	}).then(wgsl.U32, "isZero", 0)

	Find = &Summary{
		Part: func(in Chunk) *fuse.Node {
			x := in.In[0]
			first := in.Fold(reducerOf(reduction{t: wgsl.U32, name: "find"}), 1, x.Rows, 2, x.Value, in.Iota(x.Rows))
			return apply(in.Graph, wgsl.U32, "foundAt", first, Wide(in.Graph, int64(in.First)))
		},
		Merge:      mergeBy(wgsl.U32, "firstFound"),
		Positional: true,
		Decided:    func(index []uint32) bool { return int32(index[1]) >= 0 },
	}
)

func search(hit func(in Chunk, holds *fuse.Node) *fuse.Node) *Summary {
	s := folding(wgsl.U32, "any")
	s.Part = func(in Chunk) *fuse.Node {
		x := in.In[0]
		x.Value = hit(in, x.Value)
		in.In = []Array{x}
		return foldColumns(in, wgsl.U32, "any")
	}
	s.Decided = func(found []uint32) bool { return found[0] != 0 }
	return s
}

func exactSum(t wgsl.Type) *Summary {
	return &Summary{
		Part:  func(in Chunk) *fuse.Node { return apply(in.Graph, t, "totalOfWide", foldColumns(in, t, "sum")) },
		Merge: mergeBy(t, "totalMerge"),
	}
}

// foldRanked runs a reducer that takes each element with its row in the chunk.
func foldRanked(in Chunk, t wgsl.Type, name string) *fuse.Node {
	g, x := in.Graph, in.In[0]
	return g.Fold(reducerOf(reduction{t: t, name: name}), x.Cols, x.Rows, 2, byColumn(g, x), perColumn(g, g.Iota(x.Rows), x.Cols))
}

func extremeIndex(t wgsl.Type, name string) *Summary {
	s := &Summary{
		Part: func(in Chunk) *fuse.Node {
			return apply(in.Graph, t, "placed", foldRanked(in, t, name), Wide(in.Graph, int64(in.First)))
		},
		Merge:      mergeBy(t, name+"OfParts"),
		Positional: true,
	}
	return s.thenUnlessEmpty(t, "wideIndex")
}

func narrowed(s *Summary) *Summary {
	wide := s.Finish
	s.Finish = func(in Chunk, all, count *fuse.Node) *fuse.Node {
		return checked(in.Graph, wgsl.U32, "narrowIndex", ifWide(count), wide(in, all, count))
	}
	return s
}
