// Package array writes each operation of a flow once, as nodes of a graph, for
// inputs whose length is known. Its arithmetic is WGSL, in the library directory.
package array

import (
	"embed"
	"sync"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Array is a matrix, or a flow as one column.
type Array struct {
	Value *fuse.Node
	// Mask, if not nil, says which rows of a flow are really there. Rows counts them all.
	Mask       *fuse.Node
	Rows, Cols int
}

// Column returns n as a flow.
func Column(n *fuse.Node) Array { return Array{Value: n, Rows: n.Len, Cols: 1} }

// Slice returns n rows from start on.
func (a Array) Slice(g *fuse.Graph, start, n int) Array {
	part := Array{Value: g.Slice(a.Value, start*a.Cols, n*a.Cols), Rows: n, Cols: a.Cols}
	if a.Mask != nil && n > 0 {
		part.Mask = g.Slice(a.Mask, start, n)
	}
	return part
}

// Chunk is what an operation receives: all of its input, or a run of its rows.
type Chunk struct {
	*fuse.Graph
	// In holds the inputs that are read in step. They have the same rows and the same mask.
	In []Array
	// Side holds the inputs that are read whole.
	Side []Array
	// First is the number of rows before the chunk.
	First int
}

var elementTypes = [...][]ir.Type{wgsl.F32: {ir.Float}, wgsl.I32: {ir.Word}, wgsl.U32: {ir.Word}, wgsl.Bool: {ir.Bool}}

// Types returns the words of an element of type t.
func Types(t wgsl.Type) []ir.Type { return elementTypes[t] }

var (
	oneWord  = Types(wgsl.U32)
	oneFloat = Types(wgsl.F32)
	twoWords = []ir.Type{ir.Word, ir.Word}
)

func word(g *fuse.Graph, n int) *fuse.Node { return g.Scalar(oneWord, uint32(n)) }

// Wide returns n as a 64-bit scalar.
func Wide(g *fuse.Graph, n int64) *fuse.Node { return g.Scalar(twoWords, uint32(n), uint32(n>>32)) }

//go:embed library/*.wgsl
var libraryFiles embed.FS

// libraryParts lists the files of the library for each element type, which they know as T.
var libraryParts = [...][]string{
	wgsl.F32: {"common", "f32"},
	wgsl.I32: {"common", "integer", "i32"},
	wgsl.U32: {"common", "integer", "u32"},
}

// memo remembers the results of a function with few arguments.
func memo[K comparable, V any](compute func(K) V) func(K) V {
	var mu sync.RWMutex
	known := map[K]func() V{}
	return func(key K) V {
		mu.RLock()
		get := known[key]
		mu.RUnlock()
		if get == nil {
			mu.Lock()
			if known[key] == nil {
				known[key] = sync.OnceValue(func() V { return compute(key) })
			}
			get = known[key]
			mu.Unlock()
		}
		return get()
	}
}

var library = memo(func(t wgsl.Type) *wgsl.Lib {
	source := "alias T = " + t.String() + ";\n"
	for _, part := range libraryParts[t] {
		source += string(must(libraryFiles.ReadFile("library/" + part + ".wgsl")))
	}
	return must(wgsl.Define(source))
})

// must is for errors that only a fault in the library itself can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// routine names a function of the library. If it has a fault, its last result says whether the others are good.
type routine struct {
	t     wgsl.Type
	name  string
	fault ir.Fault
}

// noCheck takes the place of a fault that is known not to occur. On a GPU a check costs two more commands.
const noCheck = ^ir.Fault(0)

func (r routine) program() *ir.Func {
	f := must(library(r.t).Func(r.name))
	if r.fault == 0 {
		return f
	}
	var b ir.Builder
	results := b.Copy(f, f.Results, ir.Env{})
	values, good := results[:len(results)-1], results[len(results)-1]
	for k := 0; k < len(values) && r.fault != noCheck; k++ {
		values[k] = b.Require(values[k], good, r.fault)
	}
	return b.Func(values...)
}

var fnOf = memo(func(r routine) *fuse.Fn { return fuse.NewFn(r.program(), 0) })

// apply maps a function of the library over operands, the first of which has the full length.
func apply(g *fuse.Graph, t wgsl.Type, name string, in ...*fuse.Node) *fuse.Node {
	return checked(g, t, name, 0, in...)
}

func checked(g *fuse.Graph, t wgsl.Type, name string, fault ir.Fault, in ...*fuse.Node) *fuse.Node {
	return g.Map(fnOf(routine{t, name, fault}), in[0].Len, in...)
}

// projection names one word of an element.
type projection struct {
	t    ir.Type
	word int
}

var projectionFn = memo(func(p projection) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Param(p.t, p.word)), 0)
})

// Word returns one word of each element of n.
func Word(g *fuse.Graph, n *fuse.Node, word int) *fuse.Node {
	return g.Map(projectionFn(projection{n.Types[word], word}), n.Len, n)
}

var gatherFn = memo(func(t ir.Type) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Gather(t, 0, b.Param(ir.Word, 0))), 1)
})

func gather(g *fuse.Graph, table, indices *fuse.Node) *fuse.Node {
	return g.Map(gatherFn(table.Types[0]), indices.Len, indices, table)
}

// counting returns n numbers from first on.
func counting(g *fuse.Graph, first, n int) *fuse.Node {
	if first == 0 {
		return g.Iota(n)
	}
	return apply(g, wgsl.U32, "add", g.Iota(n), word(g, first))
}

// perRow repeats each element of n along a row, and perColumn repeats n for each row.
func perRow(g *fuse.Graph, n *fuse.Node, cols int) *fuse.Node { return g.View(n, n.Len, cols, 0, 1, 0) }
func perColumn(g *fuse.Graph, n *fuse.Node, rows int) *fuse.Node {
	return g.View(n, rows, n.Len, 0, 0, 1)
}
