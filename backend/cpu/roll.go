package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// A Roll gives each lane a block. It transposes the elements, so that the same member of neighbouring blocks lies
// side by side, and transposes the results back. Both happen a batch at a time: a tile of blocks.

// roller is a worker's memory for a Roll.
type roller struct {
	sweepers map[rollProgram]*sweeper
	// room holds the arrays of a task, in the order in which it asks for them.
	room [][]uint32
	used int
}

// planes holds some lines of lanes, which start stride words apart.
type planes struct {
	words  []uint32
	stride int
}

func (l planes) line(k int) []uint32 { return l.words[k*l.stride:][:l.stride] }

// every returns the matrix of each step-th line, from the first on, without its first words.
func (l planes) every(step, first, skipped int) tile.Matrix {
	return tile.Matrix{Words: l.words[first*l.stride+skipped:], Stride: step * l.stride}
}

// newPlanes returns lines that last to the end of the task.
func (w *worker) newPlanes(count, tiles int) planes {
	r, stride := &w.roller, tiles*w.tileWords+cacheLineWords
	if r.used++; r.used > len(r.room) {
		r.room = append(r.room, nil)
	}
	return planes{staged(&r.room[r.used-1], count*stride), stride}
}

func (j *job) roll() {
	// A task goes over a width more than it has windows, and over a whole batch on each level.
	// A short one stays in a cache.
	const short, long, widthsInLong = 1 << 14, 1 << 16, 64
	wanted := max(widthsInLong*min(j.Items, long/widthsInLong), product(j.Items, 4))
	size := max(short, j.Items, min(wanted, ceilDiv(j.Cols, j.backend.Workers())))
	unit := max(fuse.RollPeriod(j.Items), fuse.RollBlock*j.lanes)
	size = ceilDiv(size, unit) * unit
	j.parallel(ceilDiv(j.Cols, size), func(w *worker, task int) {
		w.roller.used = 0
		first := task * size
		l := rollLevel{worker: w, width: w.Items, windows: min(size, w.Cols-first), first: first}
		l.run()
	})
}

// rollLevel computes some windows over the elements of the body, or over the totals of the level beneath.
type rollLevel struct {
	*worker
	width, windows int
	// first is the column of the first window over the body.
	first int
	// totals and results have a line for each value of the state, on the upper levels.
	totals, results planes
	// members has a line for each value of each member of a block, with a lane for each block.
	members planes
}

func (l *rollLevel) ofStates() bool { return l.totals.words != nil }
func (l *rollLevel) batch() int     { return fuse.RollBlock * l.lanes }

// values returns how many an element has, and a result.
func (l *rollLevel) values() (element, result int) {
	switch sink := &l.Sinks[0]; {
	case l.ofStates():
		return len(l.state), len(l.state)
	case sink.Acc.Finish != nil:
		return len(sink.Values), len(sink.Acc.Finish.Results)
	default:
		return len(sink.Values), len(l.state)
	}
}

// inBlocks returns lanes as a matrix with a row for each block.
func (l *rollLevel) inBlocks(words []uint32) tile.Matrix {
	return tile.Matrix{Words: words, Stride: fuse.RollBlock * l.laneWords}
}

func (l *rollLevel) run() {
	blocks, further := ceilDiv(l.windows, fuse.RollBlock), l.width/fuse.RollBlock
	l.transposeElements(ceilDiv(blocks, l.lanes) + ceilDiv(further+1, l.lanes))
	middles := l.middles(blocks, further-1)

	_, values := l.values()
	byMember, inOrder := l.newPlanes(fuse.RollBlock*values, 1), l.newPlanes(values, fuse.RollBlock)
	rest := l.width % fuse.RollBlock
	s := l.rollSweeper(rollProgram{windowing, l.ofStates(), rest})
	for k := range fuse.RollBlock * values {
		s.SetOutput(k, tile.As[byte](byMember.line(k)), 0, 1)
	}
	batches := ceilDiv(blocks, l.lanes)
	param := l.setMembers(s, s.own, 0, fuse.RollBlock, batches)
	param = l.setStatesAt(s, param, middles, 0, batches)
	l.setMembers(s, param, further, rest+fuse.RollBlock-1, batches)
	for batch := 0; batch < batches && !l.Stopped(); batch++ {
		s.RunFrom(batch, batch+1, l.job)
		first := batch * l.batch()
		for v := range values {
			to := inOrder.line(v)
			if l.ofStates() {
				to = l.results.line(v)[first*l.laneWords:]
			}
			l.packer.TransposeMatrix(l.inBlocks(to), byMember.every(values, v, 0), fuse.RollBlock, l.lanes, l.laneWords)
		}
		if !l.ofStates() {
			l.deliver(inOrder, first, min(l.batch(), l.windows-first))
		}
	}
}

// transposeElements fills the members, which have room for some batches. No result depends on those past the last.
func (l *rollLevel) transposeElements(batches int) {
	values, _ := l.values()
	l.members = l.newPlanes(fuse.RollBlock*values, batches)
	evaluated := l.newPlanes(values, fuse.RollBlock)
	elements := l.windows + l.width - 1
	for first := 0; first < elements && !l.Stopped(); first += l.batch() {
		count, from, skipped := min(l.batch(), elements-first), l.totals, first*l.laneWords
		if !l.ofStates() {
			from, skipped = evaluated, 0
			s := l.rollSweeper(rollProgram{role: evaluating})
			for v := range values {
				s.aimLine(v, evaluated.line(v))
			}
			s.line(point{col: l.first + first}, count)
		}
		blocks := ceilDiv(count, fuse.RollBlock*fuse.RollBlock) * fuse.RollBlock // whole squares
		for v := range values {
			to := l.members.every(values, v, first/fuse.RollBlock*l.laneWords)
			l.packer.TransposeMatrix(to, l.inBlocks(from.line(v)[skipped:]), blocks, fuse.RollBlock, l.laneWords)
		}
	}
	for k := 0; k < fuse.RollBlock*values && l.Turns > 0; k++ { // lest a loop go on for what is no element
		line, blocks := l.members.line(k), ceilDiv(elements-k/values, fuse.RollBlock)
		tile.FillPairs(line[blocks*l.laneWords:], tile.PairAt(line[:l.laneWords]))
	}
}

// setMembers points the parameters from one on at some elements from the start of a block, and returns the next.
func (l *rollLevel) setMembers(s *sweeper, param, block, count, tiles int) int {
	values, _ := l.values()
	for t := range count {
		for v := range values {
			line := l.members.line(t%fuse.RollBlock*values + v)
			s.SetTiles(param, line[(block+t/fuse.RollBlock)*l.laneWords:], l.tileWords, tiles)
			param++
		}
	}
	return param
}

// setStatesAt is setMembers for the states from some lane on.
func (l *rollLevel) setStatesAt(s *sweeper, param int, states planes, lane, tiles int) int {
	for v := range l.state {
		s.SetTiles(param+v, states.line(v)[lane*l.laneWords:], l.tileWords, tiles)
	}
	return param + len(l.state)
}

// newStates has room for whole batches, and for a tile from any of some lanes on.
func (l *rollLevel) newStates(lanes int) planes {
	states := l.newPlanes(len(l.state), ceilDiv(lanes, l.batch())*fuse.RollBlock+1)
	if l.Turns > 0 { // an op with loops takes zeros for no state
		clear(states.words)
	}
	return states
}

// middles returns, for each of some blocks, the state of so many after it.
func (l *rollLevel) middles(blocks, width int) planes {
	var totals planes
	if width > 0 {
		count := blocks + width - 1
		totals = l.newStates(count)
		s := l.rollSweeper(rollProgram{chaining, l.ofStates(), fuse.RollBlock})
		l.eachRun(s, totals, count, func(first, tiles int) { l.setMembers(s, s.own, 1+first, fuse.RollBlock, tiles) })
	}
	if width == 1 {
		return totals
	}
	middles := l.newStates(blocks)
	if width >= fuse.RollBlock {
		above := rollLevel{worker: l.worker, width: width, windows: blocks, totals: totals, results: middles}
		above.run()
		return middles
	}
	s := l.rollSweeper(rollProgram{chaining, true, width})
	l.eachRun(s, middles, blocks, func(first, tiles int) {
		for k := range width {
			l.setStatesAt(s, s.own+k*len(l.state), totals, first+k, tiles)
		}
	})
	return middles
}

// eachRun has a program write the first lanes of some states, in short calls. For each, set points its parameters.
func (l *rollLevel) eachRun(s *sweeper, states planes, lanes int, set func(first, tiles int)) {
	for first := 0; first < lanes && !l.Stopped(); first += s.mostTiles * l.lanes {
		tiles := min(s.mostTiles, ceilDiv(lanes-first, l.lanes))
		set(first, tiles)
		for v := range l.state {
			s.SetOutput(v, tile.As[byte](states.line(v)[first*l.laneWords:]), 4*l.tileWords, tiles)
		}
		s.Run(tiles, l.job)
	}
}

// deliver writes the results of n windows, from the first on.
func (l *rollLevel) deliver(results planes, first, n int) {
	p, words := rollProgram{role: delivering}, l.Sinks[0].Words
	if l.Cols >= streamedBytes/4/words {
		p.role = streamedDelivering
	}
	s := l.rollSweeper(p)
	_, values := l.values()
	if s.faults >= 0 { // those of what is no window do not count
		clear(results.line(values - 1)[n*l.laneWords:])
	}
	s.aimLine(0, l.output(0, 0)[(l.first+first)*words:][:n*words])
	run := func(firstTile, tiles, lanes int) {
		for v := range values {
			s.SetTiles(s.own+v, results.line(v)[firstTile*l.tileWords:], l.tileWords, tiles)
		}
		s.runOnce(&sweep{lanes: lanes, tiles: tiles}, firstTile, tiles)
	}
	if n >= l.lanes {
		run(0, n/l.lanes, l.lanes)
	}
	if n%l.lanes > 0 {
		run(n/l.lanes, 1, n%l.lanes)
	}
}
