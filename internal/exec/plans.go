package exec

import (
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/lower"
)

// stagePlan is a plan with the limits that it keeps.
type stagePlan struct {
	*lower.Plan
	limits fuse.Limits
}

// maxPlans is how many a stage keeps. Lengths call for a handful, and a loop for a few dozen.
const maxPlans = 64

func (p *stagePlan) size() int {
	const perPlan, formulasPerUnit = 32, 2
	return perPlan + p.Kernels.Size() + p.Tape.Len()/formulasPerUnit
}

// plan returns the plan of a stage for the frame's slots, and sets the frame's values to those of its tape.
func (f *frame) plan(stage *lower.Stage, limits *fuse.Limits) (*lower.Plan, error) {
	if f.rehearsed != nil {
		return f.rehearsed, nil
	}
	p := f.program
	var known []stagePlan
	if list := p.plans[stage.Number].Load(); list != nil {
		known = *list
	}
	for k := range known {
		if known[k].limits.SharesPlans(limits) && f.replay(known[k].Plan) {
			return known[k].Plan, nil
		}
	}

	ctx, slots := f.ctx, slices.Clone(f.slots)
	plan, err := unlessCancelled(ctx, func() (*lower.Plan, error) { return stage.Plan(ctx, limits, slots) })
	if err != nil {
		return nil, err
	}
	list := append([]stagePlan{{plan, *limits}}, known...)
	growth := list[0].size()
	if len(list) > maxPlans {
		growth -= list[maxPlans].size()
		list = slices.Delete(list, maxPlans, maxPlans+1)
	}
	p.plans[stage.Number].Store(&list)
	p.grow(growth)
	f.replay(plan)
	return plan, nil
}

func (f *frame) replay(plan *lower.Plan) bool {
	if len(f.values) < plan.Tape.Len() {
		f.values = make([]int, 2*plan.Tape.Len())
	}
	return plan.Tape.Replay(f.slots, f.values)
}
