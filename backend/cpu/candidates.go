package cpu

import (
	"math"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// Programs run on candidates with a lane for each. Their lanes count from a first row.

// sumCandidates sets the values of at most a tile of candidates by the Term, in the order of the depth.
func (w *worker) sumCandidates(row int, found []candidate) {
	const steps = 16 // at a time, so that their tiles stay in the first cache
	s, sums := w.sweeper(summing, scattered), w.scratch(w.lanes)
	clear(sums)
	s.SetTiles(s.own, sums, 0, 1)
	starts := w.packer.starts[:0]
	for n := range s.inputs {
		start := w.addresses(s.inputs[n].number, row)
		for _, c := range found {
			starts = append(starts, start.of(c))
		}
	}
	w.packer.starts = starts
	for depth := 0; depth < w.Depth; depth += steps {
		tiles := min(steps, w.Depth-depth)
		for n := range s.inputs {
			in, packed := &s.inputs[n], w.packedInput(n, steps*w.lanes)
			w.packScattered(packed, in, starts[n*len(found):][:len(found)], depth, tiles)
			s.SetTiles(in.number, packed, w.lanes, tiles)
		}
		s.Run(tiles, w.termJob())
	}
	for k := range found {
		found[k].value = math.Float32frombits(sums[k])
	}
}

// addresses gives those of an input for candidates, at depth 0.
type addresses struct{ first, laneStep, colStep int }

func (j *job) addresses(input, row int) addresses {
	a := &j.Accesses[input]
	return addresses{address(a, point{row: row}), int(a.Row), int(a.Col)}
}

func (a addresses) of(c candidate) int {
	return a.first + int(c.lane)*a.laneStep + int(c.col)*a.colStep
}

// packScattered fills some tiles with the values of an input from a depth on. Each lane has an address at depth 0.
func (w *worker) packScattered(dst []uint32, in *input, starts []int, depth, tiles int) {
	step := int(w.Accesses[in.number].Depth)
	if in.unit == 4 && step == 1 {
		words := wordsOf(w.Views[in.From])[depth:]
		w.packer.Transpose(dst, w.lanes, tile.Lines{Words: words, Starts: starts, Length: tiles, ValueWords: 1})
		return
	}
	for t := range tiles {
		lanes, at := dst[t*w.lanes:][:len(starts)], (depth+t)*step
		if in.unit == 4 {
			words := wordsOf(w.Views[in.From])[at:]
			for lane, start := range starts {
				lanes[lane] = words[start]
			}
			continue
		}
		for lane, start := range starts {
			lanes[lane] = w.valueAt(in.number, start+at)[0]
		}
	}
}

// bindCandidates gives the body a tile for each input.
func (s *sweeper) bindCandidates() {
	for n := range s.inputs {
		s.SetTiles(s.inputs[n].number, s.w.packedInput(n, s.w.lanes), 0, 1)
	}
}

// setLanes fills those tiles for some candidates. Each has the lane of its row, or else the next one.
func (s *sweeper) setLanes(row int, found []candidate, byRow bool) {
	w := s.w
	for n := range s.inputs {
		in, words := &s.inputs[n], w.packer.inputs[n]
		kind, start := in.Kind, w.addresses(in.number, row)
		for lane, c := range found {
			if byRow {
				lane = int(c.lane)
			}
			switch kind {
			case fuse.TermSum:
				words[lane] = math.Float32bits(c.value)
			case fuse.Index:
				words[lane] = uint32(start.of(c))
			default:
				words[lane] = w.valueAt(in.number, start.of(c))[0]
			}
		}
	}
}
