package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Short lines would leave most of a tile empty, so they are flattened: the lanes run on from the end of one into the
// next. What does not lie so in memory is staged, a stint of points at a time. A value of the whole line is spread over
// its points, and what is the same in all lines is laid out once.

// stintWords keeps what is staged in the first cache. It holds a chain of any tiles.
const stintWords = fuse.MaxChain * tile.MaxTileWords

// stintPoints is whole tiles.
func (k *kernel) stintPoints() int { return stintWords / k.laneWords }

// stint is some points that follow each other, in lines of some length along an axis.
type stint struct {
	along  axis
	length int
	// The points lie in so many lines, but for the skipped ones at the start of the first.
	firstLine, lines, skipped, points int
	// Each tile starts perTile points after the one before.
	tiles, perTile int
}

func (j *job) stintAt(a axis, first, points int) stint {
	st := stint{along: a, length: j.extent(a), points: points, tiles: ceilDiv(points, j.lanes), perTile: j.lanes}
	st.firstLine, st.skipped = first/st.length, first%st.length
	st.lines = ceilDiv(st.skipped+points, st.length)
	return st
}

// origin is the start of the first line.
func (st *stint) origin() point { return point{}.plus(st.along.other().step(), st.firstLine) }

// grid returns the whole lines, as an input lies in them.
func (st *stint) grid(w *worker, input int) grid {
	a := &w.Accesses[input]
	return grid{
		lanes: st.length, width: st.length, tiles: st.lines,
		laneStride: distance(a, st.along.step()), tileStride: distance(a, st.along.other().step()),
	}
}

// mayFlatten reports whether memory lies along an axis, and the body can be run on any values.
func (k *kernel) mayFlatten(a axis) bool {
	return k.Term == nil && k.Turns == 0 && k.across == (a == alongRows) && !k.transposes
}

// stintMask is true but for its last tile.
var stintMask = slices.Concat(slices.Repeat([]uint32{ir.True}, stintWords), make([]uint32, tile.MaxTileWords))

// counted returns tiles that are true at the points of a stint.
func (k *kernel) counted(st *stint) []uint32 { return stintMask[stintWords-st.points*k.laneWords:] }

// runStint runs a program whose outputs and own parameters are set. Lanes past the last point get anything, and raise
// no fault.
func (s *sweeper) runStint(st *stint) {
	w := s.w
	for k := range s.inputs {
		if in := &s.inputs[k]; in.Kind == fuse.Index {
			s.flattenIndex(in, st)
		} else {
			s.flattenLoad(in, st)
		}
	}
	s.SetTiles(s.own-1, w.counted(st), st.perTile*w.laneWords, st.tiles)
	s.runMachine(st.tiles)
}

// setLines points a parameter at the lanes of a stint's whole lines.
func (s *sweeper) setLines(param int, lanes []uint32, st *stint) {
	s.SetTiles(param, lanes[st.skipped*s.w.laneWords:], st.perTile*s.w.laneWords, st.tiles)
}

// stintStage returns room for the lines of a stint, with so many bytes for each point.
func (k *kernel) stintStage(stage *[]uint32, st *stint, pointBytes int) []uint32 {
	return staged(stage, (st.lines*st.length+2*k.lanes)*pointBytes/4+tile.MaxTileWords)
}

// spreadFact points one of the program's own parameters at a value for each line.
func (s *sweeper) spreadFact(fact int, values []uint32, words int, st *stint) {
	w := s.w
	for len(w.spread) <= fact {
		w.spread = append(w.spread, nil)
	}
	lanes := w.stintStage(&w.spread[fact], st, 4*w.laneWords)
	w.packer.SpreadLines(lanes, values, words, words, st.lines, st.length*w.laneWords)
	s.setLines(s.own+fact, lanes, st)
}

func (s *sweeper) flattenIndex(in *input, st *stint) {
	w := s.w
	g := st.grid(w, in.number)
	if g.tiles = max(g.tiles, in.counted.tiles); g != in.counted {
		g.tiles = st.lines
		g.count(w.stintStage(&in.stage, st, 4*w.laneWords), w.laneWords, 0)
		in.counted = g
	}
	in.counter = [2]uint32{uint32(address(&w.Accesses[in.number], st.origin()))}
	s.SetCounter(in.number, &in.counter)
	s.setLines(in.ramp.param, in.stage, st)
}

func (s *sweeper) flattenLoad(in *input, st *stint) {
	const widestRecord, lastWord = 64, 4 // bytes
	w := s.w
	g, src := st.grid(w, in.number), w.loadedAt(in.number, st.origin())
	layout, isStaged := tile.Layout{Size: in.unit, Stride: g.laneStride * in.unit}, in.stagedLines >= st.lines
	if g.tileStride == 0 && !isStaged {
		in.stagedLines = st.lines
	}
	if layout.Stride == 0 || layout.Stride > widestRecord {
		if !isStaged {
			w.stageLanes(w.stintStage(&in.stage, st, 4*w.laneWords), &g, src, in.unit)
		}
		s.setLines(in.number, in.stage, st)
		return
	}

	lineBytes, skipped, step := st.length*layout.Stride, st.skipped*layout.Stride, st.perTile*layout.Stride
	share, reach := in.share, skipped+(st.tiles-1)*step+s.Span(layout)+s.Overshoot(layout)
	if g.tileStride*in.unit != lineBytes || reach > len(src)-lastWord {
		if !isStaged {
			stage := tile.As[byte](w.stintStage(&in.stage, st, layout.Stride))
			w.packer.CopyLines(stage, lineBytes, src, g.tileStride*in.unit, st.lines, lineBytes-layout.Stride+in.unit)
		}
		src, share = tile.As[byte](in.stage), tile.Share{}
	}
	if in.param == tile.Picked {
		s.SetPicked(in.number, src[skipped:], layout, step, st.tiles, share)
	} else {
		s.SetTiles(in.number, tile.As[uint32](src[skipped:]), step/4, st.tiles)
	}
}

// stageLanes is for a load that has one value for each line, or whose values lie far apart.
func (w *worker) stageLanes(stage []uint32, g *grid, src []byte, unit int) {
	switch words, lineWords := unit/4, g.lanes*w.laneWords; {
	case g.laneStride > 0:
		g.gather(stage, w.laneWords, src, unit)
	case words > 0:
		w.packer.SpreadLines(stage, tile.As[uint32](src), g.tileStride*words, words, g.tiles, lineWords)
	default:
		column, widened := grid{lanes: g.tiles, tiles: 1, laneStride: g.tileStride}, w.packedInput(0, g.tiles)
		column.gather(widened, 1, src, unit)
		w.packer.SpreadLines(stage, widened, 1, 1, g.tiles, lineWords)
	}
}
