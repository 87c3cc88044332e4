package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

// largeGroup is how many adjacent points share a lane in [worker.scanByGroups], if more than one do.
const largeGroup = 4

// groupPoints spares the short scans of one word the further calls that groups take.
func (k *kernel) groupPoints() int {
	if k.Sinks[0].Words == 1 && k.laneWords == 1 && len(k.state) <= 2 {
		return 1
	}
	return largeGroup
}

// stateArray holds a state for each group of a leaf. Each of its values has size words: a tile that stands
// before the first group, and then the tiles of the groups.
type stateArray struct {
	words []uint32
	size  int
}

// groupScan is the scan of one leaf.
type groupScan struct {
	*worker
	points        int // in a group
	groups, tiles int
}

// scanByGroups takes any accumulator. It scans the totals of short groups, and then each group
// from the total before it. That takes a third of the merges that a scan of the points would.
func (w *worker) scanByGroups(at point, n int, carry, out []uint32) {
	s := groupScan{worker: w, points: w.groupPoints()}
	s.groups = ceilDiv(n, s.points)
	s.tiles = ceilDiv(s.groups, w.lanes)
	var arrays [largeGroup + 3]stateArray
	size := (1 + s.tiles) * w.tileWords
	block := w.scratch(len(arrays) * len(w.state) * size)
	for k := range arrays {
		arrays[k] = stateArray{block[k*len(w.state)*size:], size}
	}
	totals, spare, running, members := arrays[0], arrays[1], arrays[2], arrays[3:]

	if s.points == 1 {
		s.start(totals, at, n)
	} else {
		four := w.sweeper(mergingFour, alongCols)
		for m, states := range members {
			s.start(states, at.plus(nextCol, m), s.groupsWith(m, n))
			s.read(four, m, states, 0)
		}
		s.write(four, totals)
	}
	totals, spare = s.scanByWindows(totals, spare)

	two := w.sweeper(merging, alongCols)
	for k, v := range w.state {
		tile.FillPairs(running.words[k*size:][:w.tileWords], tile.PairAt(carry[v.word:][:v.words]))
		two.SetTiles(two.own+k, running.words[k*size:], 0, 1)
	}
	s.read(two, 1, totals, 0)
	s.write(two, running)
	s.deliver(out, running, s.points-1, n)

	before, lanesBack := running, 1
	for m := range min(s.points-1, n) {
		s.read(two, 0, before, lanesBack)
		s.read(two, 1, members[m], 0)
		s.write(two, spare)
		s.deliver(out, spare, m, n)
		before, spare, lanesBack = spare, before, 0
	}
}

// groupsWith returns how many groups have some member among n points.
func (s *groupScan) groupsWith(member, n int) int { return ceilDiv(max(n-member, 0), s.points) }

// start sets the states of some groups to those that have seen one point each. No result depends on the others.
func (s *groupScan) start(states stateArray, first point, groups int) {
	m := s.sweeper(starting, alongCols)
	for k, v := range s.state {
		words := states.words[k*states.size:][s.tileWords:states.size]
		if s.pads {
			tile.FillPairs(words[groups*s.laneWords:], v.identity)
		}
		m.aimLine(k, words)
	}
	m.spacedLine(first, s.points, groups)
}

// scanByWindows merges neighbours into ever wider windows until each is a tile wide. Then a running state is
// the one a tile earlier, merged with a window. It returns the array with the result, and the other.
func (s *groupScan) scanByWindows(from, to stateArray) (result, spare stateArray) {
	for k, v := range s.state {
		tile.FillPairs(from.words[k*from.size:][:s.tileWords], v.identity)
		tile.FillPairs(to.words[k*to.size:][:s.tileWords], v.identity)
	}
	four, two := s.sweeper(mergingFour, alongCols), s.sweeper(merging, alongCols)
	for width := 1; width < min(s.lanes, s.groups); from, to = to, from {
		m, windows := four, 4
		if 4*width > s.lanes {
			m, windows = two, 2
		}
		for k := range windows {
			s.read(m, k, from, (windows-1-k)*width)
		}
		s.write(m, to)
		width *= windows
	}
	if s.tiles == 1 {
		return from, to
	}
	s.read(two, 0, to, s.lanes)
	s.read(two, 1, from, 0)
	s.write(two, to)
	return to, from
}

// read points an operand of a merge at the states that lie some groups earlier.
func (s *groupScan) read(m *sweeper, operand int, states stateArray, groupsBack int) {
	for k := range s.state {
		words := states.words[k*states.size+s.tileWords-groupsBack*s.laneWords:]
		m.SetTiles(m.own+operand*len(s.state)+k, words, s.tileWords, s.tiles)
	}
}

// write runs a merge.
func (s *groupScan) write(m *sweeper, states stateArray) {
	for k := range s.state {
		m.SetOutput(k, tile.As[byte](states.words[k*states.size+s.tileWords:]), 4*s.tileWords, s.tiles)
	}
	m.Run(s.tiles, s.job)
}

// deliver writes the items of one member of each group, as far as n points go.
func (s *groupScan) deliver(out []uint32, states stateArray, member, n int) {
	words, groups := s.Sinks[0].Words, s.groupsWith(member, n)
	for k, v := range s.state {
		if v.word < words && groups > 0 {
			lanes := states.words[k*states.size+s.tileWords:][:groups*s.laneWords]
			copyValues(out[member*words+v.word:], s.points*words, lanes, s.laneWords, v.words)
		}
	}
}
