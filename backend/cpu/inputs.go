package cpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// input is an input of the kernel that a program reads, and that is not the same at all points.
type input struct {
	*fuse.Input
	number int // among the kernel's inputs, and the program's parameters
	param  tile.Param
	unit   int        // of a Load, in bytes
	share  tile.Share // see [sweeper.shareRecords]
	stage  []uint32
	// stagedLines is how many flattened lines the stage holds, if those serve for any others.
	stagedLines int

	// An Index is a counter, plus what each lane adds to it.
	counter [2]uint32
	ramp    ramp
	// shortRamp serves tiles that are not full, since those take turns with full ones.
	shortRamp ramp
	// counted is the flattened lines whose addresses the stage holds. They outlast the window.
	counted grid
}

type ramp struct {
	param         int
	words         []uint32
	stride, lanes int
	vectorStride  int
}

// addInput comes before s.own counts the ramp of an Index.
func (s *sweeper) addInput(k int) {
	in := input{Input: &s.w.Inputs[k], number: k, param: s.Param(k)}
	switch in.Kind {
	case fuse.Index:
		in.ramp = ramp{param: s.own, words: tile.Aligned(s.w.tileWords)}
	case fuse.Load:
		in.unit = s.w.Units[in.From]
	}
	s.inputs, s.picks = append(s.inputs, in), s.picks || in.param == tile.Picked
}

// shareRecords numbers the inputs that pick fields of the same records, in the order in which they do.
// Each fetches its share of those ahead, unless the window is small enough to lie in a cache.
func (s *sweeper) shareRecords() {
	const cachedWords = 1 << 17
	w := s.w
	place := func(in *input) (start uintptr, stride int) {
		start = uintptr(unsafe.Pointer(&w.loadedAt(in.number, point{})[0]))
		return start, distance(&w.Accesses[in.number], s.axis.step()) * in.unit
	}
	for k := range s.inputs {
		in := &s.inputs[k]
		in.share = tile.Share{}
		if in.param != tile.Picked || w.Views[in.From].Len < cachedWords {
			continue
		}
		start, stride := place(in)
		for n := range s.inputs {
			if s.inputs[n].param != tile.Picked {
				continue
			}
			otherStart, otherStride := place(&s.inputs[n])
			if otherStride != stride || max(start, otherStart)-min(start, otherStart) >= uintptr(stride) {
				continue
			}
			if in.share.Parts++; n > k {
				in.share.Part++
			}
		}
	}
}

// route is how the machine gets the values of a load.
type route uint8

const (
	inPlace route = iota
	// picked values are put into lanes by vector code.
	picked
	// copied values are picked from a copy, since that code reads whole vectors and the view ends too soon.
	copied
	// gathered values are put into lanes one at a time.
	gathered
)

// routeOf returns the route for some tiles of a sweep, the first of which is at origin.
func (s *sweeper) routeOf(in *input, sw *sweep, origin point, tiles int) route {
	const (
		widestRecord = 256 // bytes; from there on each value has to be waited for anyway
		widestRow    = 64  // bytes; wider rows are transposed sooner in Go
		lastWord     = 4   // bytes of a view, which may not all be the user's
	)
	w := s.w
	a := &w.Accesses[in.number]
	layout := tile.Layout{Size: in.unit, Stride: distance(a, sw.laneStep) * in.unit}
	// The spare lanes of a short tile, and the spare bytes of a vector, need room in the view.
	last := address(a, origin.plus(sw.tileStep, tiles-1)) * in.unit
	room := 4*w.Views[in.From].Len - lastWord - last - s.Span(layout)
	switch {
	case in.param == tile.Scalar && in.unit >= 4:
		return inPlace
	case in.param == tile.Scalar:
		return gathered
	case sw.lanes < w.lanes && (w.pads || room < 0 || sw.lanes < w.lanes/4):
		return gathered
	case layout.Stride == in.unit && in.unit == 4*w.laneWords:
		return inPlace
	case in.param != tile.Picked || layout.Stride > widestRecord:
		return gathered
	case w.transposes && in.unit == 4*w.laneWords && layout.Stride%squareBytes == 0 && distance(a, sw.tileStep) == 1:
		return gathered
	case layout.Stride > widestRow && distance(a, sw.tileStep) == 1:
		return gathered
	case s.Overshoot(layout) > max(room, 0):
		return copied
	}
	return picked
}

// bind points an input at some tiles of a sweep, the first of which is at origin.
func (s *sweeper) bind(in *input, sw *sweep, origin point, tiles int) {
	w := s.w
	a := &w.Accesses[in.number]
	start, laneStride, tileStride := address(a, origin), distance(a, sw.laneStep), distance(a, sw.tileStep)
	switch {
	case in.Kind == fuse.TermSum:
		s.SetTiles(in.number, w.terms.sums[in.From], w.tileWords, tiles)
	case in.Kind == fuse.Index:
		in.counter = [2]uint32{uint32(start), uint32(tileStride)}
		s.SetCounter(in.number, &in.counter)
		if s.axis == banded {
			s.SetTiles(in.ramp.param, in.ramp.fillBand(w, laneStride, distance(a, sw.vectorStep)), 0, 1)
		} else {
			s.SetTiles(in.ramp.param, in.rampFor(w, laneStride, sw.lanes), 0, 1)
		}
	case s.axis == banded:
		s.bindBands(in, sw, origin, tiles)
	case in.param == tile.Lanes && laneStride == 1 && sw.lanes == w.lanes: // the commonest
		s.SetTiles(in.number, wordsOf(w.Views[in.From])[start*w.laneWords:], tileStride*w.laneWords, tiles)
	case in.param == tile.Lanes && laneStride == 1 && tiles == 1 && !w.pads: // and that of the shortest runs
		words := wordsOf(w.Views[in.From])[start*w.laneWords:]
		if len(words) < w.tileWords {
			stage := staged(&in.stage, stagedTiles*w.tileWords)
			copy(stage[:sw.lanes*w.laneWords], words)
			words = stage
		}
		s.SetTiles(in.number, words, 0, 1)
	default:
		g := grid{lanes: sw.lanes, tiles: tiles, width: w.lanes, laneStride: laneStride, tileStride: tileStride}
		s.bindLoad(in, s.routeOf(in, sw, origin, tiles), bytesOf(w.Views[in.From])[start*in.unit:], &g)
	}
}

func (s *sweeper) bindLoad(in *input, by route, src []byte, g *grid) {
	w := s.w
	layout, step := tile.Layout{Size: in.unit, Stride: g.laneStride * in.unit}, g.tileStride*in.unit
	switch {
	case in.param == tile.Scalar && by == inPlace:
		s.SetScalars(in.number, src, in.unit, step, g.tiles)
	case in.param == tile.Scalar:
		g.lanes, g.width = 1, 1
		g.gather(staged(&in.stage, g.tiles), 1, src, in.unit)
		s.SetScalars(in.number, tile.As[byte](in.stage), 4, 4, g.tiles)
	case by == inPlace:
		s.SetTiles(in.number, tile.As[uint32](src), step/4, g.tiles)
	case by == picked && g.tileStride == g.laneStride*g.lanes:
		s.SetPicked(in.number, src, layout, step, g.tiles, in.share)
	case by == picked:
		s.SetPicked(in.number, src, layout, step, g.tiles, tile.Share{})
	case by == copied:
		span := s.Span(layout)
		room := ceilDiv(span+s.Overshoot(layout), 4)
		stage := staged(&in.stage, w.staged()*room)
		for t := range g.tiles {
			copy(tile.As[byte](stage[t*room:]), src[t*step:][:span])
		}
		s.SetPicked(in.number, tile.As[byte](stage), layout, 4*room, g.tiles, tile.Share{})
	case w.transposes && g.tileStride == 1 && in.unit == 4*w.laneWords:
		s.transposeIn(in, src, g)
	default:
		stage, tiles, stageStep := staged(&in.stage, w.staged()*w.tileWords), g.tiles, w.tileWords
		if step == 0 { // all tiles are the same
			g.tiles, stageStep = 1, 0
		}
		w.gather(stage, g, src, in.unit)
		if w.pads {
			g.pad(stage, w.laneWords)
		}
		s.SetTiles(in.number, stage, stageStep, tiles)
	}
}

// staged returns a block, once it has at least n words.
func staged(block *[]uint32, n int) []uint32 {
	if len(*block) < n {
		*block = tile.Aligned(n)
	}
	return *block
}

func (in *input) rampFor(w *worker, stride, lanes int) []uint32 {
	if lanes == w.lanes {
		return in.ramp.fill(stride, lanes, w.laneWords)
	}
	staged(&in.shortRamp.words, w.tileWords)
	return in.shortRamp.fill(stride, lanes, w.laneWords)
}

func (r *ramp) fill(stride, lanes, laneWords int) []uint32 {
	if r.stride != stride || r.lanes != lanes {
		r.stride, r.lanes = stride, lanes
		for k := range r.words {
			r.words[k] = uint32(min(k>>(laneWords-1), lanes-1) * stride)
		}
	}
	return r.words
}

// fixedValue returns an input that is the same at all points.
func (j *job) fixedValue(input int) tile.Pair { return j.valueAt(input, int(j.Accesses[input].Offset)) }

// valueAt returns the value of an input at an address.
func (j *job) valueAt(input, at int) tile.Pair {
	in, word := &j.Inputs[input], uint32(at)
	if in.Kind != fuse.Load {
		return tile.Pair{word, word}
	}
	switch words := wordsOf(j.Views[in.From]); j.Units[in.From] {
	case 1:
		word = uint32(tile.As[uint8](words)[word])
	case 2:
		word = uint32(tile.As[uint16](words)[word])
	case 4:
		word = words[word]
	default:
		return tile.As[tile.Pair](words)[word]
	}
	return tile.Pair{word, word}
}

// loadedAt returns the memory of a load from a point on.
func (j *job) loadedAt(input int, at point) []byte {
	from := j.Inputs[input].From
	return bytesOf(j.Views[from])[address(&j.Accesses[input], at)*j.Units[from]:]
}
