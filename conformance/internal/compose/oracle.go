package compose

import "slices"

// oracle evaluates steps in plain Go, for one round.
type oracle struct {
	round  round
	filler int64
	// calls holds the arguments of each step, which are drawn when it is first evaluated.
	calls   map[int]call
	results map[int]array
}

func newOracle(r round) *oracle {
	return &oracle{round: r, calls: map[int]call{}, results: map[int]array{}}
}

// withOtherFiller returns an oracle that makes the same calls, and puts another value in the place of a fault.
func (o *oracle) withOtherFiller() *oracle {
	return &oracle{round: o.round, filler: 1, calls: o.calls, results: map[int]array{}}
}

// evaluate reports whether the steps are fit to be a test.
func (o *oracle) evaluate(steps ...step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool { return !o.apply(s) })
}

func (o *oracle) apply(s step) (isFit bool) {
	t := &twin{element: s.op.element, filler: o.filler}
	in := []*array{&t.x, &t.y, &t.z}
	for k, id := range s.in {
		*in[k] = o.results[id]
		t.faults = union(t.faults, in[k].faults...)
	}
	t.turn = func(state array) array {
		o.results[s.id] = state
		t.isUnfit = t.isUnfit || !o.evaluate(s.body...)
		return o.results[s.next]
	}
	if _, isDrawn := o.calls[s.id]; !isDrawn {
		o.calls[s.id] = s.op.draw(newDice(s.seed, o.round, t.operands))
	}
	result := o.calls[s.id].twin(t)
	result.faults = t.faults
	o.results[s.id] = result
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
	differs := func(out output) bool { return !o.results[out.id].equal(other.results[out.id]) }
	return faults, other.evaluate(needed(steps, r.ids()...)...) && slices.ContainsFunc(r.outputs, differs)
}
