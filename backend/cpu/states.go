package cpu

import (
	"math/bits"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// stateStack holds tiles of states as the digits of a binary counter, so that chains are merged as a tree.
// Each is a tile for each value of the states, and one more that merging lanes may read.
type stateStack struct {
	stack, free [][]uint32
	identity    []uint32
	chains      int
}

func (s *stateStack) newest() []uint32 { return s.stack[len(s.stack)-1] }

func (s *stateStack) take(w *worker) (states []uint32) {
	if len(s.free) == 0 {
		return tile.Aligned((len(w.state) + 1) * w.tileWords)
	}
	states, s.free = s.free[len(s.free)-1], s.free[:len(s.free)-1]
	return states
}

// identities returns a tile for each value.
func (s *stateStack) identities(w *worker) []uint32 {
	if s.identity == nil {
		s.identity = make([]uint32, len(w.state)*w.tileWords)
		for k, v := range w.state {
			tile.FillPairs(s.identity[k*w.tileWords:][:w.tileWords], v.identity)
		}
	}
	return s.identity
}

func (s *stateStack) start(w *worker) {
	s.free, s.stack, s.chains = append(s.free, s.stack...), s.stack[:0], 0
	s.push(w)
}

// push ends a chain and starts the next.
func (s *stateStack) push(w *worker) {
	for carries := s.chains; carries > 0 && carries%2 == 0; carries /= 2 {
		s.mergeNewest(w)
	}
	s.chains++
	s.stack = append(s.stack, s.take(w))
	copy(s.newest(), s.identities(w))
}

func (s *stateStack) mergeNewest(w *worker) {
	last := len(s.stack) - 1
	merged := s.merged(w, s.stack[last-1], s.stack[last])
	s.free = append(s.free, s.stack[last-1:]...)
	s.stack = append(s.stack[:last-1], merged)
}

func (s *stateStack) merged(w *worker, earlier, later []uint32) []uint32 {
	m, into := w.sweeper(merging, alongCols), s.take(w)
	m.setStates(0, earlier)
	m.setStates(1, later)
	m.SetOutputsInTurn(into)
	m.Run(1, w.job)
	return into
}

func (s *stateStack) total(w *worker) []uint32 {
	for len(s.stack) > 1 {
		s.mergeNewest(w)
	}
	return s.newest()
}

// acrossLanes merges the first lanes of the total until so many are left. The others hold the identity.
func (s *stateStack) acrossLanes(w *worker, lanes, left int) []uint32 {
	states := s.total(w)
	for half := 1 << bits.Len(uint(lanes-1)) / 2; half >= left; half /= 2 {
		s.stack[0] = s.merged(w, states, states[half*w.laneWords:])
		s.free, states = append(s.free, states), s.stack[0]
	}
	return states
}

// mergeNeighbours merges the first lanes of the total, in order, into its lane 0. The others get the identity.
func (s *stateStack) mergeNeighbours(w *worker, lanes int) {
	states := s.total(w)
	keep := func(lanes int) {
		for k := range w.state {
			from, to := k*w.tileWords+lanes*w.laneWords, (k+1)*w.tileWords
			copy(states[from:to], s.identity[from:to])
		}
	}
	keep(lanes)
	for width := 1; width < lanes; width *= 2 {
		s.stack[0] = s.merged(w, states, states[width*w.laneWords:])
		s.free, states = append(s.free, states), s.stack[0]
	}
	keep(1)
}

// setStates points the program's states number k at one tile for each value.
func (s *sweeper) setStates(k int, states []uint32) {
	count := len(s.w.state)
	s.SetParamsInTurn(s.own+k*count, count, states)
}
