package lower

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Site is a place at which faults can arise.
type Site struct {
	// Step is a position in the graph.
	Step int
	// Table is the table of the step's expression whose indices are meant, or NoTable.
	Table  int
	Faults ir.Fault
}

// NoTable marks the site of a step itself.
const NoTable = -1

// addSites numbers those of a step, if it has any.
func (s *Script) addSites(from *step) {
	faults, tables := from.faults(), 0
	if from.Expr != nil {
		tables = len(from.Expr.Tables)
	} else if from.Op == graph.Pick {
		tables = 1
	}
	if faults == 0 && tables == 0 {
		return
	}
	from.site = fuse.Site(len(s.Sites))
	s.Sites = append(s.Sites, Site{from.origin, NoTable, faults})
	for table := range tables {
		site := Site{from.origin, table, ir.FaultIndex}
		if from.Op == graph.Stencil && from.Expr.Tables[table].From == graph.FromElement {
			site.Faults = 0 // every neighbour exists
		}
		s.Sites = append(s.Sites, site)
	}
}

// faults returns what s can raise, but for the indices into its tables.
func (s *step) faults() (faults ir.Fault) {
	if s.Op == graph.Dispatch || s.Expr != nil && s.Expr.Body.Has(ir.Guard) {
		faults |= ir.FaultIndex | ir.FaultLoop
	}
	if s.Expr != nil && (s.Expr.Uses(graph.FromWide) || s.Expr.MayOverflow) {
		faults |= ir.FaultOverflow
	}
	isExact := func(result graph.Scalar) bool { return result != graph.F32 && result != graph.F64 }
	adds := s.Op == graph.Reduce || s.Op == graph.Pairs
	if adds && s.Type.Has(isExact) || s.Op == graph.Scan && s.Type.Has(graph.Scalar.IsNarrow) || s.mayOverflow() {
		faults |= ir.FaultOverflow
	}
	if s.Op == graph.Scatter {
		faults |= ir.FaultIndex
	}
	if s.Op == graph.Reduce {
		faults |= ir.FaultEmpty
		if s.Reduction.HasKeys() && !s.isByLabel() {
			faults |= ir.FaultIndex
		}
	}
	return faults
}
