package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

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

// clearFrom gives the identity to the lanes of the newest states from one on.
func (s *stateStack) clearFrom(w *worker, lane int) {
	for k := range w.state {
		from, to := k*w.tileWords+lane*w.laneWords, (k+1)*w.tileWords
		copy(s.newest()[from:to], s.identity[from:to])
	}
}

// mergeWithLater merges each lane of the total with the one that lies some lanes later.
func (s *stateStack) mergeWithLater(w *worker, lanes int) {
	states := s.stack[0]
	s.stack[0] = s.merged(w, states, states[lanes*w.laneWords:])
	s.free = append(s.free, states)
}

// acrossGroups merges the first groups of lanes of the total, which have some width, into the first.
func (s *stateStack) acrossGroups(w *worker, groups, width int) []uint32 {
	for s.total(w); groups > 1; groups = ceilDiv(groups, 2) {
		before := s.newest()
		s.mergeWithLater(w, ceilDiv(groups, 2)*width)
		for k := 0; k < len(w.state) && groups%2 == 1; k++ { // the group in the middle has no other
			middle := k*w.tileWords + groups/2*width*w.laneWords
			copy(s.newest()[middle:], before[middle:][:width*w.laneWords])
		}
	}
	return s.newest()
}

// mergeNeighbours merges the first lanes of the total, in order, into its lane 0. The others get the identity.
func (s *stateStack) mergeNeighbours(w *worker, lanes int) {
	s.total(w)
	s.clearFrom(w, lanes)
	for width := 1; width < lanes; width *= 2 {
		s.mergeWithLater(w, width)
	}
	s.clearFrom(w, 1)
}

// setStates points the program's states number k at one tile for each value.
func (s *sweeper) setStates(k int, states []uint32) {
	count := len(s.w.state)
	s.SetParamsInTurn(s.own+k*count, count, states)
}
