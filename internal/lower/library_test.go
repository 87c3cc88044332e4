package lower

import (
	"testing"

	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl"
)

// A run checks only the functions that it uses, and panics if one is at fault.
func TestEachLibraryIsValid(t *testing.T) {
	libraries := []library{counts, libraryOf(graph.F32), libraryOf(graph.F64)}
	for _, integer := range []graph.Scalar{graph.I32, graph.U32, graph.I64, graph.U64} {
		libraries = append(libraries, library{t: integer, float: graph.F32}, library{t: integer, float: graph.F64})
	}
	for _, lib := range libraries {
		if _, err := wgsl.Define(lib.source()); err != nil {
			t.Errorf("for %v and %v: %v", lib.t, lib.float, err)
		}
	}
}
