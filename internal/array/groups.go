package array

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A summary into groups gives a row of groups for each column of its input.

// checkedKeys raises a fault for a key that is no group, and gives masked rows a key that no sink counts.
func checkedKeys(in Chunk, keys Array, groups int) *fuse.Node {
	if keys.Mask != nil {
		return checked(in.Graph, wgsl.U32, "checkedKeyIf", ir.FaultIndex, keys.Value, word(in.Graph, groups), keys.Mask)
	}
	return checked(in.Graph, wgsl.U32, "checkedKey", ir.FaultIndex, keys.Value, word(in.Graph, groups))
}

func tallyCounts(g *fuse.Graph, keys *fuse.Node, rows, groups int) *fuse.Node {
	return g.Tally(reducerOf(reduction{t: wgsl.U32, name: "count"}), rows, keys.Len/max(rows, 1), groups, false, keys)
}

var adding = memo(func(struct{}) *fuse.Reducer {
	add := fnOf(routine{t: wgsl.U32, name: "add"})
	return &fuse.Reducer{Identity: []uint32{0}, Step: add, Merge: add, Commutes: true}
})

func runningCount(g *fuse.Graph, counts *fuse.Node) *fuse.Node {
	return g.Scan(adding(struct{}{}), 1, 1, counts)
}

// counts is the summary that counts the keys of each column.
func counts(groups int, keys func(in Chunk) *fuse.Node) *Summary {
	s := &Summary{
		Part: func(in Chunk) *fuse.Node {
			return apply(in.Graph, wgsl.U32, "totalOfCount", tallyCounts(in.Graph, keys(in), in.In[0].Cols, groups))
		},
		Merge: mergeBy(wgsl.U32, "totalMerge"),
	}
	return s.thenByCount(wgsl.U32, "totalAs", ifWide)
}

// Bincount counts how often each key occurs.
func Bincount(groups int) *Summary {
	return counts(groups, func(in Chunk) *fuse.Node { return checkedKeys(in, in.In[0], groups) })
}

// SumBy adds up the rows of the first input that share a key in the second.
func SumBy(t wgsl.Type, groups int) *Summary {
	tally := func(in Chunk) *fuse.Node {
		g, x := in.Graph, in.In[0]
		keys := perColumn(g, checkedKeys(in, in.In[1], groups), x.Cols)
		return g.Tally(reducerOf(reduction{t: t, name: "sum"}), x.Cols, x.Rows, groups, t == wgsl.I32, keys, byColumn(g, x))
	}
	if t == wgsl.F32 {
		return &Summary{Part: tally, Merge: mergeBy(t, "sumMerge")}
	}
	s := &Summary{
		Part:  func(in Chunk) *fuse.Node { return apply(in.Graph, t, "totalOfWide", tally(in)) },
		Merge: mergeBy(t, "totalMerge"),
	}
	return s.then(t, "totalAs", ir.FaultOverflow)
}
