package lower

import (
	"embed"
	"sync"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

//go:embed library/*.wgsl
var libraryFiles embed.FS

// libraryParts lists the files of the library for each element type, which they know as T.
var libraryParts = [...][]string{
	graph.F32: {"common", "f32"},
	graph.I32: {"common", "integer", "i32"},
	graph.U32: {"common", "integer", "u32"},
}

// memo remembers the results of a function with few arguments.
func memo[K comparable, V any](compute func(K) V) func(K) V {
	var known sync.Map
	return func(key K) V {
		get, ok := known.Load(key)
		if !ok {
			get, _ = known.LoadOrStore(key, sync.OnceValue(func() V { return compute(key) }))
		}
		return get.(func() V)()
	}
}

var library = memo(func(t graph.Scalar) *wgsl.Lib {
	source := "alias T = " + t.WGSL().String() + ";\n"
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
	t     graph.Scalar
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

// inline returns the results of a function of the library, within another function.
func inline(b *ir.Builder, t graph.Scalar, name string, args ...ir.Ref) []ir.Ref {
	return b.Call(routine{t: t, name: name}.program(), args...)
}

var fnOf = memo(func(r routine) *fuse.Fn { return fuse.NewFn(r.program(), 0) })

// apply maps a function of the library over operands, the first of which has the full length.
func apply(g *fuse.Graph, t graph.Scalar, name string, in ...*fuse.Node) *fuse.Node {
	return checked(g, t, name, 0, in...)
}

// checked is apply for a function that says whether its result is good.
func checked(g *fuse.Graph, t graph.Scalar, name string, fault ir.Fault, in ...*fuse.Node) *fuse.Node {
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

// project returns one word of each element of n.
func project(g *fuse.Graph, n *fuse.Node, word int) *fuse.Node {
	return g.Map(projectionFn(projection{n.Types[word], word}), n.Len, n)
}

// zippingFn takes the types of the words as a string, which can be a key.
var zippingFn = memo(func(types string) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Params(0, []ir.Type(types))...), 0)
})

// zip returns the elements that have a word from each of in.
func zip(g *fuse.Graph, in ...*fuse.Node) *fuse.Node {
	var types []ir.Type
	for _, n := range in {
		types = append(types, n.Types...)
	}
	return g.Map(zippingFn(string(types)), in[0].Len, in...)
}

var gatherFn = memo(func(t ir.Type) *fuse.Fn {
	var b ir.Builder
	return fuse.NewFn(b.Func(b.Gather(t, 0, b.Param(ir.Word, 0))), 1)
})

func gather(g *fuse.Graph, table, at *fuse.Node) *fuse.Node {
	return g.Map(gatherFn(table.Types[0]), at.Len, at, table)
}
