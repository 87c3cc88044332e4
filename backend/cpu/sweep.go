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
// Where there are fewer lanes than a tile has, the rest repeat the last, so they raise no new fault.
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

	reads    []int // the inputs that the program reads and that are not fixed
	stages   [][]uint32
	counters [][2]uint32
	ramps    []ramp
	own      int // the first of the program's own parameters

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
	program, inputs := w.programs[r][a](), w.Inputs
	s := &sweeper{
		Machine: program.NewMachine(), w: w, axis: a, own: len(inputs), faults: -1,
		stages: make([][]uint32, len(inputs)), counters: make([][2]uint32, len(inputs)), ramps: make([]ramp, len(inputs)),
		targets: make([]target, program.Outputs()), outStages: make([][]uint32, program.Outputs()),
	}
	for k := range inputs {
		if program.Reads(k) && !isFixed(&inputs[k]) {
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

// line runs n points that lie side by side. The caller has set targets as for its first tile.
func (s *sweeper) line(origin point, n int) {
	lanes := s.w.lanes
	whole := sweep{origin, nextCol, point{col: lanes}, lanes, n / lanes}
	s.run(whole, 0)
	if n%lanes > 0 {
		s.run(sweep{origin.plus(nextCol, n-n%lanes), nextCol, point{}, n % lanes, 1}, whole.tiles)
	}
}

// run runs a sweep, whose first tile is number first of the targets.
func (s *sweeper) run(all sweep, first int) {
	const operationsPerCall = 1 << 12 // for each lane. Assembly cannot be preempted.
	most := max(operationsPerCall/s.Size(), 1)
	if s.isStaged(all) {
		most = stagedTiles
	}
	for done := 0; done < all.tiles; done += most {
		part := all
		part.origin, part.tiles = all.origin.plus(all.tileStep, done), min(most, all.tiles-done)
		s.runPart(part, first+done)
		if s.w.Turns+s.w.Depth > 0 && s.w.Stopped() {
			return
		}
	}
}

func (s *sweeper) isStaged(sw sweep) bool {
	for _, k := range s.reads {
		in := &s.w.Inputs[k]
		if in.Kind == fuse.TermSum || in.Kind == fuse.Load && distance(&s.w.Accesses[k], sw.laneStep) > 1 {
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

func (s *sweeper) runPart(sw sweep, first int) {
	if s.w.Term != nil {
		s.w.sumTerms(s.axis, sw)
	}
	for _, k := range s.reads {
		s.bind(k, sw)
	}
	isDirect := func(t *target) bool { return t.laneStride == 1 && sw.lanes == s.w.lanes }
	for k := range s.targets {
		switch t := &s.targets[k]; {
		case t.words == nil:
		case isDirect(t):
			s.SetOutput(k, t.words[first*t.tileStride:], t.tileStride, sw.tiles)
		default:
			s.SetOutput(k, s.stage(&s.outStages[k]), s.w.lanes, sw.tiles)
		}
	}
	if s.faults >= 0 {
		s.StartFold(s.faults, 0)
	}
	s.Run(sw.tiles, s.w.job)
	if s.faults >= 0 && s.Folded(s.faults) != 0 {
		s.w.faults.Or(s.Folded(s.faults))
	}
	for k := range s.targets {
		if t := &s.targets[k]; t.words != nil && !isDirect(t) {
			for n := range sw.tiles {
				scatter(t.words[(first+n)*t.tileStride:], t.laneStride, s.outStages[k][n*s.w.lanes:][:sw.lanes])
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

func (s *sweeper) bind(k int, sw sweep) {
	in, a, lanes := &s.w.Inputs[k], &s.w.Accesses[k], s.w.lanes
	start, laneStride, tileStride := address(a, sw.origin), distance(a, sw.laneStep), distance(a, sw.tileStep)
	switch {
	case in.Kind == fuse.TermSum:
		s.SetParam(k, s.w.terms.sums[in.From], lanes, sw.tiles)
	case in.Kind == fuse.Index:
		s.counters[k] = [2]uint32{uint32(start), uint32(tileStride)}
		s.SetParam(k, s.counters[k][:], 0, 1)
		s.SetParam(s.ramps[k].param, s.ramps[k].fill(laneStride, sw.lanes), 0, 1)
	case along(in, s.axis) == fuse.Still || laneStride == 1 && sw.lanes == lanes:
		s.SetParam(k, wordsOf(s.w.Views[in.From])[start:], tileStride, sw.tiles)
	default:
		stage := s.stage(&s.stages[k])
		gatherTiles(stage, lanes, wordsOf(s.w.Views[in.From])[start:], laneStride, tileStride, sw.lanes, sw.tiles)
		s.SetParam(k, stage, lanes, sw.tiles)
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
