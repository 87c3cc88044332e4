package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// unlocated is a failure that knows steps only by their positions.
type unlocated interface {
	// located returns the error of a program that was run for some outputs. It says where,
	// by the names in those: a program can stem from other flows.
	located(p *Program, outs []Output) error
}

// misfit is a check that the dimensions of a step have failed.
type misfit struct {
	error
	step int
}

func (m misfit) located(_ *Program, outs []Output) error {
	return fmt.Errorf("in %v: %w", listingOf(outs).Node(m.step), m.error)
}

// fault is what kernels have raised, with the marks of its sites.
type fault ir.Fault

func (f fault) Error() string { return f.kind().err.Error() }

// faultKind says how to word one kind of fault.
type faultKind struct {
	bit ir.Fault
	err error
	// cause says what has gone wrong in a step.
	cause func(n *graph.Node) string
}

// faultKinds has causes first, and then what may only follow from those.
var faultKinds = []faultKind{
	{ir.FaultIndex, graph.ErrIndex, indexCause},
	{ir.FaultLoop, graph.ErrLoop, loopCause},
	{ir.FaultEmpty, graph.ErrEmpty, func(*graph.Node) string { return "there is no result for an empty input" }},
	{ir.FaultOverflow, graph.ErrOverflow, overflowCause},
}

func (f fault) kind() faultKind {
	first := slices.IndexFunc(faultKinds, func(k faultKind) bool { return ir.Fault(f)&k.bit != 0 })
	return faultKinds[max(first, 0)]
}

func (f fault) located(p *Program, outs []Output) error {
	listing, kind := listingOf(outs), f.kind()
	var marked, shaders, others []string
	for number, site := range p.Sites {
		switch {
		case site.Faults&kind.bit == 0:
		case listing.Node(site.Step).Op == graph.Dispatch: // which leaves no mark
			shaders = append(shaders, describeSite(listing.Node(site.Step), site.Table, kind))
		case ir.Fault(f)&fuse.Site(number).Mark() != 0:
			marked = append(marked, describeSite(listing.Node(site.Step), site.Table, kind))
		case others == nil: // a backend can raise a fault of its own, with no mark
			others = []string{describeSite(listing.Node(site.Step), site.Table, kind)}
		}
	}
	if marked = append(marked, shaders...); marked == nil {
		marked = others
	}
	marked = slices.Compact(marked)
	const mostNamed = 3
	return fmt.Errorf("%w: %s", kind.err, strings.Join(marked[:min(len(marked), mostNamed)], "; or "))
}
