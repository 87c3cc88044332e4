package cpu

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// point is a place in the domain, or a step between places.
type point struct{ row, col, depth int }

func (p point) plus(step point, times int) point {
	return point{p.row + step.row*times, p.col + step.col*times, p.depth + step.depth*times}
}

// distance returns how many units an input moves by a step.
func distance(a *backend.Access, step point) int {
	return step.row*int(a.Row) + step.col*int(a.Col) + step.depth*int(a.Depth)
}

func address(a *backend.Access, at point) int { return int(a.Offset) + distance(a, at) }

var (
	nextRow = point{row: 1}
	nextCol = point{col: 1}
)

// step returns that from one point to the next along a.
func (a axis) step() point {
	if a == alongRows {
		return nextRow
	}
	return nextCol
}

func (a axis) other() axis { return alongRows - a }

// position returns how far along a a point lies.
func (a axis) position(p point) int {
	if a == alongRows {
		return p.row
	}
	return p.col
}

func (j *job) extent(a axis) int { return a.position(point{row: j.Rows, col: j.Cols}) }

// sweep is a run of tiles. Lane l of tile t is at origin + l*laneStep + t*tileStep.
// There can be fewer lanes than a tile has. It is passed by pointer, since copying it stalls the processor.
type sweep struct {
	origin, laneStep, tileStep point
	lanes, tiles               int
	// vectorStep is that from one vector of a tile to the next, if it is banded.
	vectorStep point
}

// transposed returns the same points, with lanes and tiles exchanged.
func (sw *sweep) transposed() sweep {
	return sweep{origin: sw.origin, laneStep: sw.tileStep, tileStep: sw.laneStep, lanes: sw.tiles, tiles: sw.lanes}
}

// target is where an output goes: the item of lane l of tile t to bytes[l*laneStride + t*tileStride].
type target struct {
	bytes                  []byte
	laneStride, tileStride int
	itemBytes              int
	stage                  []uint32
}

// stagedTiles is how many tiles are staged at a time. It is a multiple of tile.PairRows.
const stagedTiles = 12

// cacheLineWords is also the gap that keeps staged tiles and planes from sharing sets of the cache.
const cacheLineWords = tile.CacheLine / 4

// staged returns how many tiles the kernel stages at a time. To transpose it reads whole cache lines
// of each row, and several if there is room.
func (k *kernel) staged() int {
	const fewInputs = 4
	switch {
	case !k.transposes:
		return stagedTiles
	case len(k.Inputs) <= fewInputs:
		return 4 * cacheLineWords
	}
	return cacheLineWords
}

// sweeper runs one program. What does not lie in memory as whole tiles is staged in blocks of its own.
type sweeper struct {
	*tile.Machine
	w       *worker
	axis    axis
	isBound bool
	picks   bool // some input is a [tile.Picked]
	// mostTiles keeps a call short, since assembly cannot be preempted.
	mostTiles int
	ahead     ahead

	fixed  []int // the inputs that the program reads, and that are the same at all points
	inputs []input
	tables []int // the views that it gathers from
	own    int   // the first of the program's own parameters
	facts  []int // those that it reads: see [kernel.factsOf]

	// targets has an entry for each output. Those of outputs that write no tiles stay empty.
	targets []target
	faults  int // the output that folds them, or -1
}

func newSweeper(w *worker, r role, a axis) *sweeper {
	s := sweeperFor(w, w.program(r, a), a)
	if w.Faults && r.raisesFaults() {
		s.faults = s.Outputs() - 1
	}
	for fact, isRead := range s.Reads()[s.own:][:w.factsOf(r, a)] {
		if isRead {
			s.facts = append(s.facts, fact)
		}
	}
	return s
}

// factsOf returns how many values of the row come first among a program's own parameters.
func (k *kernel) factsOf(r role, a axis) int {
	switch {
	case r >= reading:
		return len(k.readings().facts)
	case a == flattened && r <= streamedValues && k.hoisted().ofRow != nil:
		return len(k.hoisted().ofRow.Results)
	}
	return 0
}

func sweeperFor(w *worker, program *tile.Program, a axis) *sweeper {
	const operationsPerCall = 1 << 12 // for each lane
	s := &sweeper{
		Machine: program.NewMachine(), w: w, axis: a, own: len(w.Inputs), faults: -1,
		mostTiles: max(operationsPerCall/program.Size(), 1), tables: program.Tables(),
		targets: make([]target, program.Outputs()),
	}
	s.SetAhead(w.asked)
	for k := range s.targets {
		s.targets[k].itemBytes = program.ItemBytes(k)
	}
	isRead := program.Reads()
	for k := range w.Inputs {
		switch {
		case !isRead[k]:
		case isFixed(&w.Inputs[k]):
			s.fixed = append(s.fixed, k)
		default:
			s.addInput(k)
		}
		if w.Inputs[k].Kind == fuse.Index {
			s.own++
		}
	}
	if a == flattened {
		s.own++
	}
	return s
}

// enterWindow sets what is fixed in the worker's window.
func (s *sweeper) enterWindow() {
	w := s.w
	for _, k := range s.fixed {
		s.Fix(k, w.fixedValue(k))
	}
	for _, table := range s.tables {
		s.SetTable(table, wordsOf(w.Views[table]), w.Units[table]/4)
	}
	s.Refresh()
	for k := range s.inputs {
		s.inputs[k].stagedLines = 0
	}
	if s.picks {
		s.shareRecords()
	}
	s.isBound = true
}

func (s *sweeper) leaveWindow() {
	s.Forget()
	targets := s.targets
	for k := range targets {
		targets[k].bytes = nil
	}
	s.isBound = false
}

// aimLine points an output at the items of points that lie side by side.
func (s *sweeper) aimLine(output int, items []uint32) {
	t := &s.targets[output]
	t.bytes, t.laneStride, t.tileStride = tile.As[byte](items), t.itemBytes, t.itemBytes*s.w.lanes
}

// line runs n points that lie side by side. The caller has set targets as for its first tile.
func (s *sweeper) line(origin point, n int) {
	lanes := s.w.lanes
	sw := &sweep{origin: origin, lanes: lanes, tiles: n / lanes}
	sw.laneStep.col, sw.tileStep.col = 1, lanes
	s.run(sw)
	if sw.lanes = n % lanes; sw.lanes > 0 {
		s.runOnce(sw, sw.tiles, 1)
	}
}

// run runs a sweep. The caller has set targets as for its first tile.
func (s *sweeper) run(sw *sweep) { s.runTiles(sw, 0, sw.tiles) }

// runTiles is run for the tiles from one up to another.
func (s *sweeper) runTiles(sw *sweep, from, to int) {
	most := s.mostTiles
	if to-from > stagedTiles && s.axis != banded && s.isStaged(sw, to) {
		most = min(most, s.w.staged())
	}
	if s.w.Term != nil {
		most = stagedTiles // whole blocks of pairs
	}
	for ; from < to; from += most {
		s.runOnce(sw, from, min(most, to-from))
		if from+most < to && s.w.Stopped() {
			return
		}
	}
}

// isStaged reports whether any of the first tiles of a sweep is.
func (s *sweeper) isStaged(sw *sweep, tiles int) bool {
	for k := range s.inputs {
		in := &s.inputs[k]
		if in.Kind == fuse.Load && in.param != tile.Scalar && s.routeOf(in, sw, sw.origin, tiles) >= copied {
			return true
		}
	}
	for k := range s.targets {
		if t := &s.targets[k]; t.bytes != nil && t.laneStride != t.itemBytes {
			return true
		}
	}
	return sw.lanes < s.w.lanes
}

// runOnce runs some tiles of a sweep, from the first on, in one call of the machine.
func (s *sweeper) runOnce(sw *sweep, first, tiles int) {
	w, origin := s.w, sw.origin.plus(sw.tileStep, first)
	if w.Term != nil {
		part := sweep{origin: origin, laneStep: sw.laneStep, tileStep: sw.tileStep, lanes: sw.lanes, tiles: tiles}
		w.sumTerms(s.axis, part)
	}
	for k := range s.inputs {
		s.bind(&s.inputs[k], sw, origin, tiles)
	}
	isDirect := func(t *target) bool { return t.laneStride == t.itemBytes && sw.lanes == w.lanes }
	for k := range s.targets {
		switch t := &s.targets[k]; {
		case t.bytes == nil:
		case isDirect(t):
			s.SetOutput(k, t.bytes[first*t.tileStride:], t.tileStride, tiles)
		default:
			tileBytes := w.lanes * t.itemBytes
			s.SetOutput(k, tile.As[byte](staged(&t.stage, w.staged()*tileBytes/4)), tileBytes, tiles)
		}
	}
	s.runMachine(tiles)
	for k := range s.targets {
		t := &s.targets[k]
		if t.bytes == nil || isDirect(t) {
			continue
		}
		if s.transposeOut(t, first, tiles, sw.lanes) {
			continue
		}
		for n := range tiles {
			items := tile.As[byte](t.stage)[n*w.lanes*t.itemBytes:][:sw.lanes*t.itemBytes]
			scatter(t.bytes[(first+n)*t.tileStride:], t.laneStride, items, t.itemBytes)
		}
	}
}

// runMachine runs tiles whose operands are set, and reports their faults.
func (s *sweeper) runMachine(tiles int) {
	w := s.w
	if s.faults >= 0 {
		s.StartFold(s.faults, tile.Pair{})
	}
	s.Run(tiles, w.job)
	if s.faults >= 0 {
		if faults := s.Folded(s.faults); faults != 0 {
			w.faults.Or(uint32(faults))
		}
	}
}
