package step

import (
	"errors"
	"maps"
	"slices"
)

var errTwoPasses = errors.New("this needs two passes over a stream, which is read only once; Collect or Keep the stream first")

// pass is one reading of some streams, with all that consumes them.
type pass struct {
	sources    map[*Stream]bool
	reductions []*Step
	collectors []*collector
	// needs holds the reductions of streams whose results it uses.
	needs map[*Step]bool
}

// readStreams runs every reduction of a stream that steps depend on, and the collectors
// that read streams. It refuses to start if a stream would have to be read twice.
func (r *runner) readStreams(steps []*Step, collectors []*collector) {
	var passes []*pass
	for _, s := range streamReductions(steps, true) {
		passes = joined(passes, newPass(s, &pass{reductions: []*Step{s}}))
	}
	for _, c := range collectors {
		if c.step.streams {
			passes = joined(passes, newPass(c.step, &pass{collectors: []*collector{c}}))
		}
	}
	for _, p := range inOrder(passes) {
		r.stream(chunkPace, p.reductions, p.collectors)
	}
}

// streamReductions returns the reductions of streams among steps and beneath them. Unless deep, it stops at each.
func streamReductions(steps []*Step, deep bool) (found []*Step) {
	walk(steps, func(s *Step) bool {
		isOne := !s.streams && s.readsStream()
		if isOne {
			found = append(found, s)
		}
		return s.afterStream && (deep || !isOne)
	})
	return found
}

// walk visits each step once, and its inputs if visit returns true.
func walk(steps []*Step, visit func(*Step) bool) {
	seen := map[*Step]bool{}
	for pending := slices.Clone(steps); len(pending) > 0; pending = pending[1:] {
		if s := pending[0]; !seen[s] {
			if seen[s] = true; visit(s) {
				pending = append(pending, s.in...)
			}
		}
	}
}

// newPass fills in what p needs in order to feed consumer.
func newPass(consumer *Step, p *pass) *pass {
	p.sources, p.needs = map[*Stream]bool{}, map[*Step]bool{}
	walk([]*Step{consumer}, func(s *Step) bool {
		if source, ok := s.op.(*Stream); ok {
			p.sources[source] = true
		}
		return s == consumer || s.streams
	})
	for _, s := range streamReductions(consumer.in, false) {
		p.needs[s] = true
	}
	return p
}

// joined adds p to passes, merged with those that read one of its streams.
func joined(passes []*pass, p *pass) []*pass {
	passes = slices.DeleteFunc(passes, func(other *pass) bool {
		for source := range p.sources {
			if other.sources[source] {
				maps.Copy(other.sources, p.sources)
				maps.Copy(other.needs, p.needs)
				other.reductions = append(other.reductions, p.reductions...)
				other.collectors = append(other.collectors, p.collectors...)
				p = other
				return true
			}
		}
		return false
	})
	return append(passes, p)
}

func inOrder(passes []*pass) (ordered []*pass) {
	for len(passes) > 0 {
		ready := slices.IndexFunc(passes, func(p *pass) bool { return len(p.needs) == 0 })
		if ready < 0 {
			check(errTwoPasses)
		}
		next := passes[ready]
		ordered, passes = append(ordered, next), slices.Delete(passes, ready, ready+1)
		for _, p := range passes {
			for _, s := range next.reductions {
				delete(p.needs, s)
			}
		}
	}
	return ordered
}
