package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

// In a scan by any accumulator, each lane takes a group of adjacent points, so a round has as many groups as a tile has
// lanes. Transposed, a round is a tile for each member of the groups, and merging those in turn scans all groups at
// once. What is left is a scan of one tile of totals.

// stateArray holds tiles of states. Each value of those has size words: a tile that stands before the first, and
// then the tiles.
type stateArray struct {
	words []uint32
	size  int
}

// groupScan scans one leaf, a round at a time.
type groupScan struct {
	*worker
	// line and members have a tile for each point of a group, and the others one tile.
	line, members        stateArray
	totals, spare, carry stateArray
	groupPoints          int
	// points and groups are those of this round.
	points, groups int
}

func (w *worker) startGroups(groupPoints int, carry []uint32) groupScan {
	s, values := groupScan{worker: w, groupPoints: groupPoints}, len(w.state)
	long, short := (1+groupPoints)*w.tileWords, 2*w.tileWords
	block := w.scratch(values * (2*long + 3*short))
	take := func(size int) (a stateArray) {
		a, block = stateArray{block[:values*size], size}, block[values*size:]
		for k, v := range w.state {
			tile.FillPairs(a.words[k*size:][:w.tileWords], v.identity)
		}
		return a
	}
	s.line, s.members, s.totals, s.spare, s.carry = take(long), take(long), take(short), take(short), take(short)
	for k, v := range w.state {
		tile.FillPairs(s.tiles(s.carry, k), tile.PairAt(carry[v.word:][:v.words]))
	}
	return s
}

func (w *worker) scanByGroups(at point, n int, carry, out []uint32) {
	const groupPoints = 16
	s := w.startGroups(groupPoints, carry)
	for done := 0; done < n && !w.Stopped(); done += s.points {
		s.runGroups(at.plus(nextCol, done), n-done)
		s.merge(s.spare, 1, s.at(s.carry, 0), s.at(s.totals, 1))
		before := s.at(s.spare, 0)
		before.step = 0
		s.merge(s.members, s.groupPoints, before, s.at(s.line, 0))
		s.carryOn()
		s.deliver(out[done*w.Sinks[0].Words:])
	}
}

// runGroups starts a round. It leaves the running states within each group in line, and those of whole groups in
// totals.
func (s *groupScan) runGroups(first point, left int) {
	s.points = min(left, s.groupPoints*s.lanes)
	s.groups = ceilDiv(s.points, s.groupPoints)
	lanes := s.groups
	if s.pads {
		lanes = s.lanes
	}
	m := s.sweeper(starting, alongCols)
	for k := range s.state {
		m.aimLine(k, s.tiles(s.line, k))
	}
	m.line(first, s.points)
	groups := tile.Lines{Starts: s.packer.evenStarts(lanes, s.groupPoints*s.laneWords), Length: s.groupPoints}
	for k, v := range s.state {
		groups.Words, groups.ValueWords = s.tiles(s.line, k), s.laneWords
		tile.FillPairs(groups.Words[s.points*s.laneWords:lanes*s.groupPoints*s.laneWords], v.identity)
		s.packer.Transpose(s.tiles(s.members, k), s.tileWords, groups)
	}
	s.merge(s.line, s.groupPoints, s.at(s.line, s.lanes), s.at(s.members, 0))
	s.scanTotals()
}

// scanTotals merges neighbours into ever wider windows, until each reaches back to the first group.
func (s *groupScan) scanTotals() {
	for k := range s.state {
		copy(s.tiles(s.totals, k), s.tiles(s.line, k)[(s.groupPoints-1)*s.tileWords:])
	}
	for width := 1; width < s.groups; width *= 2 {
		s.merge(s.spare, 1, s.at(s.totals, width), s.at(s.totals, 0))
		s.totals, s.spare = s.spare, s.totals
	}
}

// carryOn puts the last state of a round into every lane of the carry.
func (s *groupScan) carryOn() {
	for k := range s.state {
		tile.FillPairs(s.tiles(s.carry, k), tile.PairAt(s.tiles(s.members, k)[s.groupPoints*s.tileWords-s.laneWords:]))
	}
}

// deliver writes the items of the round's members, in the order of its points.
func (s *groupScan) deliver(out []uint32) {
	m, words := s.sweeper(packing, alongCols), s.Sinks[0].Words
	members := tile.Lines{Starts: s.packer.evenStarts(s.groupPoints, s.tileWords), Length: s.groups}
	for k := range m.Outputs() {
		members.Words, members.ValueWords = s.tiles(s.members, k), s.laneWords
		s.packer.Transpose(s.tiles(s.line, k), s.groupPoints*s.laneWords, members)
	}
	pack := func(to []uint32, first, tiles int) {
		for k := range m.Outputs() {
			m.SetTiles(m.own+k, s.tiles(s.line, k)[first*s.tileWords:], s.tileWords, tiles)
		}
		m.SetOutput(0, tile.As[byte](to), 4*words*s.lanes, tiles)
		m.Run(tiles, s.job)
	}
	whole, rest := s.points/s.lanes, s.points%s.lanes
	if whole > 0 {
		pack(out, 0, whole)
	}
	if rest > 0 {
		pack(s.members.words, whole, 1)
		copy(out[whole*s.lanes*words:], s.members.words[:rest*words])
	}
}

// tiles returns those of one value of the states.
func (s *groupScan) tiles(a stateArray, value int) []uint32 {
	return a.words[value*a.size:][s.tileWords:a.size]
}

// operand is where a merge reads states: the word of the first tile, and the words from tile to tile.
type operand struct {
	stateArray
	first, step int
}

// at returns the states that lie some lanes earlier.
func (s *groupScan) at(a stateArray, lanesBack int) operand {
	return operand{a, s.tileWords - lanesBack*s.laneWords, s.tileWords}
}

func (s *groupScan) merge(into stateArray, tiles int, earlier, later operand) {
	m, count := s.sweeper(merging, alongCols), len(s.state)
	for k := range count {
		m.SetTiles(m.own+k, earlier.words[k*earlier.size+earlier.first:], earlier.step, tiles)
		m.SetTiles(m.own+count+k, later.words[k*later.size+later.first:], later.step, tiles)
		m.SetOutput(k, tile.As[byte](s.tiles(into, k)), 4*s.tileWords, tiles)
	}
	m.Run(tiles, s.job)
}
