package shader

import "github.com/millrace-go/millrace/fuse"

// A choice plans a kernel, or reports false if its schedule does not suit that. The first that suits is taken.
type choice func(*planner) bool

// choices look at all of a kernel.
var choices = [...]choice{
	(*planner).planStages,
	(*planner).planScreen,
	(*planner).planProduct,
	(*planner).planSweep,
	(*planner).planTiles,
	always((*planner).planSinks),
}

// sinkChoices look only at its sinks, so they also serve one whose sums have been stored.
var sinkChoices = [...]struct {
	kind fuse.SinkKind
	try  choice
}{
	{fuse.Fold, (*planner).planHeldFold},
	{fuse.Fold, always((*planner).planFold)},
	{fuse.Store, (*planner).planTranspose},
	{fuse.Store, always((*planner).planStore)},
	{fuse.Scan, (*planner).planOnePass},
	{fuse.Scan, always((*planner).planScan)},
	{fuse.Compact, (*planner).planSieve},
	{fuse.Compact, always((*planner).planCompact)},
	{fuse.Roll, always((*planner).planRoll)},
	{fuse.Tally, always((*planner).planTally)},
	{fuse.Combine, always((*planner).planTally)},
	{fuse.Best, always((*planner).planBest)},
	{fuse.Sort, always((*planner).planSort)},
}

func always(plan func(*planner)) choice {
	return func(p *planner) bool {
		plan(p)
		return true
	}
}

func (p *planner) choose() {
	for _, try := range choices {
		if try(p) {
			return
		}
	}
}

func (p *planner) planSinks() {
	kind := p.Kind()
	for _, c := range sinkChoices {
		if c.kind == kind && c.try(p) {
			return
		}
	}
	panic("shader: no schedule suits a kernel")
}
