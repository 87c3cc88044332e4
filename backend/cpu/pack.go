package cpu

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// Packing copies the values at the points of a sweep to scratch memory, with room for some lanes at each step.

// packer holds what packing needs on the way.
type packer struct {
	tile.Routines
	starts []int
	// inputs and values are those of a side that is computed.
	inputs [][]uint32
	values []uint32
}

// packInput leaves anything in spare lanes.
func (w *worker) packInput(dst []uint32, k int, sw *sweep, width int) {
	in, a := &w.Inputs[k], &w.Accesses[k]
	g := grid{
		lanes: sw.lanes, tiles: sw.tiles, width: width,
		laneStride: distance(a, sw.laneStep), tileStride: distance(a, sw.tileStep),
	}
	if in.Kind == fuse.Index {
		g.count(dst, w.laneWords, address(a, sw.origin))
	} else {
		w.gather(dst, &g, w.loadedAt(k, sw.origin), w.Units[in.From])
	}
}

// gather is that of the grid, but it moves several values at a time where it can.
func (w *worker) gather(dst []uint32, g *grid, src []byte, unit int) {
	const fewValues, manyLanes = 4, 16
	if unit == 4*w.laneWords && g.laneStride == 0 && g.lanes >= manyLanes {
		g.spread(dst, w.laneWords, tile.As[uint32](src))
		return
	}
	if unit == 4*w.laneWords && g.laneStride == 1 {
		w.packer.CopyLines(tile.As[byte](dst), g.width*unit, src, g.tileStride*unit, g.tiles, g.lanes*unit)
		return
	}
	if unit != 4*w.laneWords || g.tileStride != 1 || g.laneStride <= 1 || min(g.lanes, g.tiles) < fewValues {
		g.gather(dst, w.laneWords, src, unit)
		return
	}
	starts := w.packer.evenStarts(g.lanes, g.laneStride*w.laneWords)
	from := tile.Lines{Words: tile.As[uint32](src), Starts: starts, Length: g.tiles, ValueWords: w.laneWords}
	w.packer.Transpose(dst, g.width*w.laneWords, from)
}

func (p *packer) evenStarts(lines, step int) []int {
	p.starts = slices.Grow(p.starts[:0], lines)[:lines]
	for line := range p.starts {
		p.starts[line] = line * step
	}
	return p.starts
}

// padLanes repeats the last lane of what has been packed.
func (w *worker) padLanes(dst []uint32, sw *sweep, width int) {
	g := grid{lanes: sw.lanes, tiles: sw.tiles, width: width}
	g.pad(dst, w.laneWords)
}

// packedWords is the room that a side needs. It is computed in whole tiles.
func (w *worker) packedWords(steps, width int) int {
	return ceilDiv(steps*width, w.lanes) * w.tileWords
}

func (w *worker) packSide(dst []uint32, of *side, sw *sweep, width int) {
	if of.load >= 0 {
		w.packInput(dst, of.load, sw, width)
		return
	}
	s, words := w.sweeper(of.role, scattered), w.packedWords(sw.tiles, width)
	for n := range s.inputs {
		if in := &s.inputs[n]; w.isNarrowRun(in, sw) {
			w.copyUnits(tile.As[byte](w.packedInput(n, words)), in, sw, width)
		} else {
			w.packInput(w.packedInput(n, words), in.number, sw, width)
		}
	}
	for first := 0; first < words && !w.Stopped(); first += s.mostTiles * w.tileWords {
		tiles := min(s.mostTiles, (words-first)/w.tileWords)
		for n := range s.inputs {
			if in := &s.inputs[n]; w.isNarrowRun(in, sw) {
				units := tile.As[byte](w.packer.inputs[n])[first/w.laneWords*in.unit:]
				layout := tile.Layout{Size: in.unit, Stride: in.unit}
				s.SetPicked(in.number, units, layout, w.lanes*in.unit, tiles, tile.Share{})
			} else {
				s.SetTiles(in.number, w.packer.inputs[n][first:], w.tileWords, tiles)
			}
		}
		s.SetOutput(0, tile.As[byte](dst[first:]), 4*w.tileWords, tiles)
		s.Run(tiles, w.termJob())
	}
}

// isNarrowRun reports whether an input has bytes or halves that lie side by side, which the machine can widen.
func (j *job) isNarrowRun(in *input, sw *sweep) bool {
	return in.param == tile.Picked && distance(&j.Accesses[in.number], sw.laneStep) == 1
}

// copyUnits is packInput for those, and leaves them narrow.
func (w *worker) copyUnits(dst []byte, in *input, sw *sweep, width int) {
	src, step := w.loadedAt(in.number, sw.origin), distance(&w.Accesses[in.number], sw.tileStep)
	w.packer.CopyLines(dst, width*in.unit, src, step*in.unit, sw.tiles, sw.lanes*in.unit)
}

// packedInput returns room for input number n of a sweeper.
func (w *worker) packedInput(n, words int) []uint32 {
	for len(w.packer.inputs) <= n {
		w.packer.inputs = append(w.packer.inputs, nil)
	}
	return staged(&w.packer.inputs[n], words)
}

// lines is some of the lines of a side, from the first on. Steps are in words.
type lines struct {
	words               []uint32
	first, count        int
	lineStep, depthStep int
	valueWords          int
}

// at returns the memory from the start of a line on.
func (l *lines) at(line int) []uint32 { return l.words[(line-l.first)*l.lineStep:] }

// storedLines returns all lines of the side that moves along an axis, from some depth on, or none if it is computed.
func (j *job) storedLines(a axis, depth int) lines {
	k := j.contraction.sides[a].load
	if k < 0 {
		return lines{}
	}
	access, words := &j.Accesses[k], j.Units[j.Inputs[k].From]/4
	return lines{
		words: tile.As[uint32](j.loadedAt(k, point{depth: depth})), count: j.extent(a),
		lineStep: distance(access, a.step()) * words, depthStep: int(access.Depth) * words, valueWords: words,
	}
}

// isHandy reports whether there are lines, and they do not lie so far across that the caches cannot follow.
func (l *lines) isHandy(depth int) bool {
	const farStep, cachedWords = 64, 1 << 14
	return l.count > 0 && (l.depthStep < farStep || l.depthStep < cachedWords/depth)
}

// isDense reports whether there are lines, and they follow each other without gaps.
func (l *lines) isDense(depth int) bool { return l.count > 0 && l.lineStep == depth*l.depthStep }

// isDenseAcross reports whether there are lines, and the steps of the depth follow each other without gaps.
func (l *lines) isDenseAcross() bool { return l.count > 0 && l.depthStep == l.count*l.lineStep }

// address is for prefetching.
func (l *lines) address(line int) uintptr { return uintptr(unsafe.Pointer(&l.at(line)[0])) }

// packLines packs the lines of a side at the lanes of a sweep along the depth, in the order in which they lie.
func (w *worker) packLines(dst *[]uint32, a axis, sw sweep) lines {
	of := &w.contraction.sides[a]
	l := lines{first: a.position(sw.origin), count: sw.lanes, valueWords: w.laneWords}
	l.lineStep, l.depthStep = w.laneWords, sw.lanes*w.laneWords
	if of.isDeep {
		l.lineStep, l.depthStep = sw.tiles*w.laneWords, w.laneWords
		sw = sw.transposed()
	}
	l.words = staged(dst, w.packedWords(sw.tiles, sw.lanes))
	w.packSide(l.words, of, &sw, sw.lanes)
	return l
}
