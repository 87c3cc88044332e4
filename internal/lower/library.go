package lower

import (
	"embed"
	"fmt"
	"sync"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/ir"
)

//go:embed library/*.wgsl
var libraryFiles embed.FS

// library names the WGSL of the library directory for one type of element, which that knows as T, and one
// of statistics, which it knows as F. Neither is narrow, and for floats they are the same.
type library struct {
	t, float graph.Scalar
	// isUntyped marks the part that knows no element.
	isUntyped bool
}

var counts = library{isUntyped: true}

// libraryOf returns the library for a number, with the narrowest statistics.
func libraryOf(s graph.Scalar) library {
	if s == graph.F64 {
		return library{t: s, float: s}
	}
	return library{t: s.Computed(), float: graph.F32}
}

func (lib library) files() []string {
	if lib.isUntyped {
		return []string{"counts", "borders", "labels", "search"}
	}
	kind, width := "integer", fmt.Sprint(8*lib.t.Bytes())
	if lib.t.IsFloat() {
		kind = "float"
	}
	return []string{"counts", "common", width, kind, kind + width}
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

func (lib library) source() string {
	source := fmt.Sprintf("alias T = %v; alias F = %v;\n", lib.t.WGSL(), lib.float.WGSL())
	for _, name := range lib.files() {
		source += string(must(libraryFiles.ReadFile("library/" + name + ".wgsl")))
	}
	return source
}

var parsedLibrary = memo(func(lib library) *wgsl.Lib { return must(wgsl.Parse(lib.source())) })

// must is for errors that only a fault in the library itself can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// routine names a function of a library. If it has a fault, its last result says whether the others are good.
type routine struct {
	library
	name  string
	fault ir.Fault
}

const (
	// nothing is the fault of a function that has no such last result.
	nothing ir.Fault = 0
	// noCheck takes the place of a fault that is known not to occur.
	noCheck = ^ir.Fault(0)
)

var programOf = memo(func(r routine) *ir.Func {
	f := must(parsedLibrary(r.library).Func(r.name))
	if r.fault == nothing {
		return f
	}
	var b ir.Builder
	results := b.Copy(f, f.Results, ir.Env{})
	values, good := results[:len(results)-1], results[len(results)-1]
	for k := 0; k < len(values) && r.fault != noCheck; k++ {
		values[k] = b.Require(values[k], good, r.fault)
	}
	return b.Func(values...)
})

var fnOf = memo(func(r routine) *fuse.Fn { return fuse.NewFn(programOf(r), 0).Preferring(r.preference(r.name)) })

// preferences holds the reducers that select, and the functions that give keys to select by.
var preferences = map[string]fuse.Preference{
	"min": fuse.Least, "argMin": fuse.Least, "smallest": fuse.Least, "ascending": fuse.Least,
	"max": fuse.Greatest, "argMax": fuse.Greatest, "descending": fuse.Greatest,
}

func (lib library) preference(name string) fuse.Preference {
	if lib.t != graph.F32 {
		return 0
	}
	return preferences[name]
}

func (lib library) program(name string) *ir.Func { return programOf(routine{lib, name, nothing}) }

// inline returns the results of a function of the library, within another function.
func (lib library) inline(b *ir.Builder, name string, args ...ir.Ref) []ir.Ref {
	return b.Call(lib.program(name), args...)
}

// apply maps a function of the library over operands, the first of which has the full length.
func (lib library) apply(g *fuse.Graph, name string, in ...*fuse.Node) *fuse.Node {
	return lib.checked(g, name, nothing, in...)
}

// checked is apply for a function that says whether its result is good.
func (lib library) checked(g *fuse.Graph, name string, fault ir.Fault, in ...*fuse.Node) *fuse.Node {
	return g.Map(fnOf(routine{lib, name, fault}), in[0].Len, in...)
}
