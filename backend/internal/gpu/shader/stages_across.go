package shader

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/fuse"
)

// chains names a state for each of some folds.
type chains []chain

type chain struct {
	sink int
	name string
}

func (s *stager) startChains(sinks []int) (states chains) {
	for _, n := range sinks {
		states = append(states, chain{n, fmt.Sprint("total", n)})
		s.line("var total%d = start%[1]d();", n)
	}
	return states
}

// inChains takes the runs from first to end. A state that rounds gets at most so many, and is then merged.
func (s *stager) inChains(into chains, first, end, most int, take func(run int, into chains)) {
	if end-first <= most {
		for run := first; run < end; run++ {
			take(run, into)
		}
		return
	}
	middle := first + ceilPow2(end-first)/2
	s.inChains(into, first, middle, most, take)
	s.block("", func() {
		later := slices.Clone(into)
		for k, state := range into {
			if s.Sinks[state.sink].Acc.Rounds {
				later[k].name += "_later"
				s.line("var %s = start%d();", later[k].name, state.sink)
			}
		}
		s.inChains(later, middle, end, most, take)
		for k, state := range into {
			if later[k] != state {
				s.line("%s = merge%d(%[1]s, %[3]s);", state.name, state.sink, later[k].name)
			}
		}
	})
}

// eachAcross visits the folds across rows for each of the member's columns.
func (s *stager) eachAcross(visit func(sink, run, j int)) {
	for n, sink := range s.Sinks {
		for k := 0; isAcross(sink) && k < s.holding.runs*s.run; k++ {
			visit(n, k/s.run, k%s.run)
		}
	}
}

func stateAcross(prefix string, sink, run, j int) string {
	return fmt.Sprintf("%s%d_%d_%d", prefix, sink, run, j)
}

// foldAcross lets the teams take the rows of a leaf in turn, in chains, and then merges their states.
func (s *stager) foldAcross() {
	teams := s.groupSize() / s.holding.team()
	start := func(prefix string) {
		s.eachAcross(func(n, run, j int) { s.line("var %s = start%d();", stateAcross(prefix, n, run, j), n) })
	}
	start("total")
	s.line("let rows = last + 1u - group * u.span;\nvar done = 0u;")
	s.block("while done < rows", func() {
		start("chain")
		s.line("let chain_end = min(done + %du, rows);", fuse.MaxChain*teams)
		s.block(fmt.Sprintf("for (; done < chain_end; done += %du)", teams), func() { s.takeRow("first + done") })
		s.eachAcross(func(n, run, j int) {
			s.line("%s = merge%d(%[1]s, %[3]s);", stateAcross("total", n, run, j), n, stateAcross("chain", n, run, j))
		})
	})
	s.eachAcross(func(n, run, j int) {
		total, col := stateAcross("total", n, run, j), fmt.Sprintf("%s + %du", s.start(run), j)
		s.mergeAmong(n, total, s.holding.team(), s.groupSize())
		s.block(fmt.Sprintf("if thread == member && %s < end", col), func() { s.writeState(n, col, "group", total) })
	})
}

func (s *stager) stepAcross(stage int) {
	s.block("if is_own", func() {
		for run := range s.holding.runs {
			s.eachColumn(stage, run, func(j int) {
				for _, n := range s.Stages[stage].Sinks {
					s.line("%s = step%d(%[1]s, values);", stateAcross("chain", n, run, j), n)
				}
			})
		}
	})
}
