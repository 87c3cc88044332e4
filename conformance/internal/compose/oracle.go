package compose

import "slices"

// oracle evaluates steps in plain Go, for one round.
type oracle struct {
	round  round
	filler int64
	// calls holds the arguments of each step, which are drawn when it is first evaluated.
	calls   map[int]call
	results map[int]result
}

// result is what a step gives, with the errors that computing it can meet.
type result struct {
	record
	faults []error
}

func newOracle(r round) *oracle {
	return &oracle{round: r, calls: map[int]call{}, results: map[int]result{}}
}

// withOtherFiller returns an oracle that makes the same calls, and puts another value in the place of a fault.
func (o *oracle) withOtherFiller() *oracle {
	return &oracle{round: o.round, filler: 1, calls: o.calls, results: map[int]result{}}
}

// evaluate reports whether the steps are fit to be a test.
func (o *oracle) evaluate(steps ...step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool { return !o.apply(s) })
}

func (o *oracle) apply(s step) (isFit bool) {
	t := &twin{filler: o.filler, fields: len(s.op.makes.fields)}
	in := []*record{&t.whole.x, &t.whole.y, &t.whole.z}
	for k, id := range s.in {
		*in[k] = o.results[id].record
		t.faults = union(t.faults, o.results[id].faults...)
	}
	t.turn = func(state result) result {
		o.results[s.id] = state
		t.isUnfit = t.isUnfit || !o.evaluate(s.body...)
		return o.results[s.next]
	}
	if _, isDrawn := o.calls[s.id]; !isDrawn {
		o.calls[s.id] = s.op.draw(newDice(s.op.element, s.seed, o.round, fieldOf(t.whole, 0)))
	}
	made := make(record, t.fields)
	for k, f := range s.op.makes.fields {
		t.operands, t.field, t.position = fieldOf(t.whole, k), f, k
		made[k] = o.calls[s.id].twin(t)
		made[k].scalar = f.scalar
	}
	o.results[s.id] = result{made, t.faults}
	return !t.isUnfit
}

// faultsOf returns the errors that a reading can give, and whether it has to give one.
func (o *oracle) faultsOf(steps []step, r reading) (faults []error, isCertain bool) {
	for _, out := range r.outputs {
		faults = union(faults, o.results[out.id].faults...)
	}
	if len(faults) == 0 {
		return nil, false
	}
	other := o.withOtherFiller()
	differs := func(out output) bool {
		return !slices.EqualFunc(o.results[out.id].record, other.results[out.id].record, array.equal)
	}
	return faults, other.evaluate(needed(steps, r.ids()...)...) && slices.ContainsFunc(r.outputs, differs)
}
