package cpu

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// scorer holds the operands of a search, and the scores of a chunk.
type scorer struct {
	direction *ir.Evaluator
	limiters  [scoreKinds]*tile.Machine
	scores    []float32

	// hasRows says that panels holds the rows of the strip and, in a screen, norms their squared lengths.
	hasRows bool
	panels  panels
	norms   []float32

	// columns is the chunk, which can lie in columnsRoom. offsets has what is added to the scores of each.
	columns     lines
	columnsRoom []uint32
	offsets     []float32
	// largestNorm is that of the columns so far.
	largestNorm float32
}

func (s *scorer) forgetColumns() { s.columns, s.largestNorm = lines{}, 0 }

// score fills scores for n columns, which are at least a block. It leaves limits that hold for them.
func (s *searcher) score(col, n int) {
	if s.scores == nil {
		s.scores = floats(s.lanes << columnBits)
		s.norms, s.offsets = floats(s.lanes+s.isa.VectorWords), floats(1<<columnBits+s.isa.VectorWords)
	}
	isFirst := !s.hasRows
	if isFirst {
		s.packRows()
	}
	if s.columns.first != col || s.columns.count != n {
		s.packColumns(col, n)
	}
	s.scoreBlocks()
	if isFirst || s.wanted() == 1 || s.scoring.kind == productScores {
		s.tighten()
	}
}

func (s *searcher) scoreBlocks() {
	kernels := s.isa.ScoreKernels()
	run := kernels.Products
	if s.scoring.kind == exactScores && s.Contraction.Kind == fuse.SquaredDifference {
		run = kernels.Differences
	}
	columns, scores := &s.columns, tile.As[uint32](s.scores)
	pairs := columns.pairs(columns.first, columns.count, s.Depth)
	pairs.Ahead, pairs.AheadBytes = s.ahead()
	// The lowest score is the k-th only if k is 1. Otherwise it goes where nothing will read it.
	lowest := s.kth
	if s.wanted() > 1 {
		lowest = tile.As[float32](s.scratch(s.lanes))
	}
	for n, first := 0, 0; first < s.strip.lanes; n, first = n+1, first+s.panelLanes() {
		pairs.Panel, pairs.Words = s.panels.at(n), s.wholeVectors(min(s.panelLanes(), s.strip.lanes-first))
		pairs.Sums = tile.Matrix{Words: scores[first<<columnBits:], Stride: s.panelLanes()}
		s.packer.ScorePairs(run, &pairs, tile.Scores{Sign: s.scoring.sign, Offsets: s.offsets, Lowest: lowest[first:]})
	}
	s.backend.scored[s.scoring.kind].Add(int64(s.strip.lanes * columns.count))
}

// ahead returns the memory that will be packed next, the following chunk or else the following
// strip, and how much of it to ask for at each step in order to have it all in the end.
func (s *searcher) ahead() (start, step uintptr) {
	a, first, count := alongCols, s.columns.first+s.columns.count, s.columns.count
	if first == s.Cols {
		a, first, count = alongRows, s.strip.origin.row+s.lanes, s.lanes
	}
	stored := s.storedLines(a, 0)
	if first >= stored.count || !stored.isDense(s.Depth) {
		return s.columns.address(s.columns.first), 0
	}
	blocks := s.busyLanes() / s.panelLanes() * ceilDiv(s.columns.count, tile.PairRows)
	return stored.address(first), uintptr(ceilDiv(4*count*stored.depthStep, blocks))
}

func (s *searcher) packRows() {
	s.hasRows = true
	row, lanes := s.strip.origin.row, s.strip.lanes
	if s.scoring.kind == exactScores {
		s.packPanels(&s.panels, alongRows, s.deepSweep(alongRows, row, lanes, 0))
		s.padPanels(&s.panels, s.Depth)
		return
	}
	s.makeRoom(&s.panels, lanes, s.Depth)
	width := s.panels.depthStep
	for first := 0; first < lanes; first += width {
		n := min(width, lanes-first)
		centred := s.centred(&s.block, s.norms[first:], alongRows, row+first, n)
		starts := s.packer.evenStarts(width, centred.lineStep)
		clear(starts[n:]) // spare lanes repeat the first
		s.packer.Transpose(s.panels.at(first/width).Words, width, tile.Lines{
			Words: centred.words, Starts: starts, Length: s.Depth, ValueWords: 1,
		})
	}
}

func (s *searcher) packColumns(col, n int) {
	offsets := s.offsets[:n]
	if s.scoring.kind == exactScores {
		const negativeZero = 1 << 31 // which alone changes no sum
		tile.Fill(tile.As[uint32](offsets), negativeZero)
		if all := s.storedLines(alongCols, 0); all.isHandy(s.Depth) {
			s.columns = lines{all.at(col), col, n, all.lineStep, all.depthStep, all.valueWords}
		} else {
			s.columns = s.packLines(&s.columnsRoom, alongCols, s.deepSweep(alongCols, col, n, 0))
		}
		return
	}
	s.columns = s.centred(&s.columnsRoom, s.offsets, alongCols, col, n)
	for k, norm := range offsets {
		switch {
		case !isFinite(norm): // it is then always a candidate, and never among the k lowest
			offsets[k] = float32(math.NaN())
		case s.scoring.kind == distanceScores:
			offsets[k] = norm / 2
		default:
			offsets[k], s.largestNorm = 0, max(s.largestNorm, norm)
		}
	}
}

// centred returns n lines of a side less the centre, and sets their squared lengths.
func (s *searcher) centred(room *[]uint32, norms []float32, a axis, first, n int) lines {
	width := s.wholeVectors(s.Depth)
	dst, src := staged(room, s.packedWords(n, width)), s.storedLines(a, 0)
	if src.depthStep != 1 || len(src.at(first+n-1)) < width {
		sw := s.deepSweep(a, first, n, 0)
		sw = sw.transposed()
		s.packSide(dst, &s.contraction.sides[a], &sw, width)
		src = lines{dst, first, n, width, 1, 1}
	}
	from := tile.As[float32](src.at(first))
	s.packer.Centre(tile.As[float32](dst[:n*width]), norms, from, src.lineStep, s.scoring.centre)
	return lines{dst, first, n, width, 1, 1}
}

func (k *kernel) wholeVectors(words int) int {
	return ceilDiv(words, k.isa.VectorWords) * k.isa.VectorWords
}

// tighten sets the limits from the k-th scores.
func (s *searcher) tighten() {
	m := s.limiters[s.scoring.kind]
	if m == nil {
		m = tile.Compile(s.isa, limitSpecs[s.scoring.kind]()).NewMachine()
		m.SetTiles(kthParam, tile.As[uint32](s.kth), 0, 1)
		m.SetTiles(normParam, tile.As[uint32](s.norms), 0, 1)
		m.SetOutput(0, tile.As[byte](s.limits), 0, 1)
		s.limiters[s.scoring.kind] = m
	}
	fix := func(param int, x float32) { m.Fix(param, tile.PairOf(uint64(math.Float32bits(x)), 1)) }
	fix(largestNormParam, s.largestNorm)
	fix(depthParam, float32(s.Depth))
	m.Refresh()
	m.Run(1, s.job)
	const negativeInfinity = infinity | 1<<31
	tile.Fill(tile.As[uint32](s.limits[s.strip.lanes:]), negativeInfinity)
}

// findSums replaces the scores of candidates.
func (s *searcher) findSums(found []candidate) {
	if s.scoring.kind == exactScores {
		for k := range found {
			found[k].value *= s.scoring.sign
		}
		return
	}
	for batch := range slices.Chunk(found, s.lanes) {
		if s.Stopped() {
			return
		}
		s.sumCandidates(s.strip.origin.row, batch)
	}
}
