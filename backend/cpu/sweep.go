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

// distance returns how many words an input moves by a step.
func distance(a *backend.Access, step point) int {
	return step.row*int(a.Row) + step.col*int(a.Col) + step.depth*int(a.Depth)
}

func address(a *backend.Access, at point) int { return int(a.Offset) + distance(a, at) }

var (
	nextRow = point{row: 1}
	nextCol = point{col: 1}
)

// sweep is a run of tiles. Lane l of tile t is at origin + l*laneStep + t*tileStep.
// There can be fewer lanes than a tile has. It is passed by pointer, since copying it stalls the processor.
type sweep struct {
	origin, laneStep, tileStep point
	lanes, tiles               int
}

// target is where an output goes: lane l of tile t to words[l*laneStride + t*tileStride].
type target struct {
	words                  []uint32
	laneStride, tileStride int
}

// stagedTiles is how many tiles are staged at a time. It is a multiple of tile.PairRows.
const stagedTiles = 12

// sweeper runs one program. What does not lie in memory as whole tiles is staged in blocks of its own.
type sweeper struct {
	*tile.Machine
	w       *worker
	axis    axis
	isBound bool
	// mostTiles keeps a call short, since assembly cannot be preempted.
	mostTiles int

	fixed, reads []int // the inputs that the program reads: those that are the same at all points, and the others
	tables       []int // the views that it gathers from
	stages       [][]uint32
	counters     [][2]uint32
	ramps        []ramp
	own          int // the first of the program's own parameters

	// targets has an entry for each output. Those of outputs that write no tiles stay empty.
	targets   []target
	outStages [][]uint32
	faults    int // the output that folds them, or -1
}

// ramp is what each lane adds to an Index.
type ramp struct {
	param         int
	words         []uint32
	stride, lanes int
}

func newSweeper(w *worker, r role, a axis) *sweeper {
	const operationsPerCall = 1 << 12 // for each lane
	program, inputs := w.program(r, a), w.Inputs
	s := &sweeper{
		Machine: program.NewMachine(), w: w, axis: a, own: len(inputs), faults: -1,
		mostTiles: max(operationsPerCall/program.Size(), 1), tables: program.Tables(),
		stages: make([][]uint32, len(inputs)), counters: make([][2]uint32, len(inputs)), ramps: make([]ramp, len(inputs)),
		targets: make([]target, program.Outputs()), outStages: make([][]uint32, program.Outputs()),
	}
	isRead := program.Reads()
	for k := range inputs {
		switch {
		case !isRead[k]:
		case isFixed(&inputs[k]):
			s.fixed = append(s.fixed, k)
		default:
			s.reads = append(s.reads, k)
		}
		if inputs[k].Kind == fuse.Index {
			s.ramps[k] = ramp{param: s.own, words: tile.Aligned(w.lanes)}
			s.own++
		}
	}
	if w.Faults && r < merging {
		s.faults = program.Outputs() - 1
	}
	return s
}

// enterWindow sets what is fixed in the worker's window.
func (s *sweeper) enterWindow() {
	w := s.w
	for _, k := range s.fixed {
		word := w.Accesses[k].Offset
		if in := &w.Inputs[k]; in.Kind == fuse.Load {
			word = wordsOf(w.Views[in.From])[word]
		}
		s.Fix(k, word)
	}
	for _, table := range s.tables {
		s.SetTable(table, wordsOf(w.Views[table]))
	}
	s.Refresh()
	s.isBound = true
}

func (s *sweeper) leaveWindow() {
	s.Forget()
	targets := s.targets
	for k := range targets {
		targets[k].words = nil
	}
	s.isBound = false
}

// line runs n points that lie side by side. The caller has set targets as for its first tile.
func (s *sweeper) line(origin point, n int) {
	lanes := s.w.lanes
	sw := &sweep{origin: origin, laneStep: nextCol, tileStep: point{col: lanes}, lanes: lanes, tiles: n / lanes}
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
	if to-from > stagedTiles && s.isStaged(sw) {
		most = min(most, stagedTiles)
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

func (s *sweeper) isStaged(sw *sweep) bool {
	for _, k := range s.reads {
		if s.w.Inputs[k].Kind == fuse.Load && distance(&s.w.Accesses[k], sw.laneStep) > 1 {
			return true
		}
	}
	for k := range s.targets {
		if s.targets[k].laneStride > 1 {
			return true
		}
	}
	return sw.lanes < s.w.lanes
}

// runOnce runs some tiles of a sweep, from the first on, in one call of the machine.
func (s *sweeper) runOnce(sw *sweep, first, tiles int) {
	w, origin := s.w, sw.origin.plus(sw.tileStep, first)
	if w.Term != nil {
		w.sumTerms(s.axis, sweep{origin, sw.laneStep, sw.tileStep, sw.lanes, tiles})
	}
	for _, k := range s.reads {
		s.bind(k, sw, origin, tiles)
	}
	isDirect := func(t *target) bool { return t.laneStride == 1 && sw.lanes == w.lanes }
	for k := range s.targets {
		switch t := &s.targets[k]; {
		case t.words == nil:
		case isDirect(t):
			s.SetOutput(k, t.words[first*t.tileStride:], t.tileStride, tiles)
		default:
			s.SetOutput(k, s.stage(&s.outStages[k]), w.lanes, tiles)
		}
	}
	if s.faults >= 0 {
		s.StartFold(s.faults, 0)
	}
	s.Run(tiles, w.job)
	if s.faults >= 0 {
		if faults := s.Folded(s.faults); faults != 0 {
			w.faults.Or(faults)
		}
	}
	for k := range s.targets {
		if t := &s.targets[k]; t.words != nil && !isDirect(t) {
			for n := range tiles {
				scatter(t.words[(first+n)*t.tileStride:], t.laneStride, s.outStages[k][n*w.lanes:][:sw.lanes])
			}
		}
	}
}

func (s *sweeper) stage(block *[]uint32) []uint32 {
	if *block == nil {
		*block = tile.Aligned(stagedTiles * s.w.lanes)
	}
	return *block
}

// bind points input k at some tiles of a sweep, the first of which is at origin.
func (s *sweeper) bind(k int, sw *sweep, origin point, tiles int) {
	in, a, lanes := &s.w.Inputs[k], &s.w.Accesses[k], s.w.lanes
	start, laneStride, tileStride := address(a, origin), distance(a, sw.laneStep), distance(a, sw.tileStep)
	switch {
	case in.Kind == fuse.TermSum:
		s.SetParam(k, s.w.terms.sums[in.From], lanes, tiles)
	case in.Kind == fuse.Index:
		s.counters[k] = [2]uint32{uint32(start), uint32(tileStride)}
		s.SetParam(k, s.counters[k][:], 0, 1)
		s.SetParam(s.ramps[k].param, s.ramps[k].fill(laneStride, sw.lanes), 0, 1)
	case along(in, s.axis) == fuse.Still || laneStride == 1 && sw.lanes == lanes:
		s.SetParam(k, wordsOf(s.w.Views[in.From])[start:], tileStride, tiles)
	default:
		stage := s.stage(&s.stages[k])
		gatherTiles(stage, lanes, wordsOf(s.w.Views[in.From])[start:], laneStride, tileStride, sw.lanes, tiles)
		if s.w.pads {
			padTiles(stage, lanes, sw.lanes, tiles)
		}
		s.SetParam(k, stage, lanes, tiles)
	}
}

func (r *ramp) fill(stride, lanes int) []uint32 {
	if r.stride != stride || r.lanes != lanes {
		r.stride, r.lanes = stride, lanes
		for l := range r.words {
			r.words[l] = uint32(min(l, lanes-1) * stride)
		}
	}
	return r.words
}
