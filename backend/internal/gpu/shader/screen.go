package shader

import (
	"math"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// A screen serves sinks that select. Matrix units score all points in half precision, and those that package screen
// cannot rule out are computed as the tiles would. The tiles then do the rows that have too many.

const (
	// leastScreenTerms take plain tiles about as long as the dispatches of a screen.
	leastScreenTerms = 1 << 29
	leastScreenDepth = 24
	leastScreenRows  = 32
	// A row needs so many columns, and so many for each point that it keeps.
	leastScreenCols, leastColsForItem = 256, 64
	// mostScreenItems leaves a team more threads than items.
	mostScreenItems = 200
	// mostScreenCols and longestSpan are what an entry of the list and a mark can number.
	mostScreenCols, longestSpan = 1<<24 - 1, 256
	// batchWords bounds the temporaries that grow with the rows.
	batchWords = 1 << 27
)

// scoreShape is the work of a subgroup as it scores.
type scoreShape struct {
	// It has so many fragments of rows and of columns, and loads so many steps ahead.
	down, across, slots int
	// holdsRows says that the slots are all the steps, so that rows are loaded once.
	holdsRows bool
	// kept is how many scores a cell keeps.
	kept int
}

// chooseScoreShape fills the registers. Where cells are few, candidates often share one, and
// a third score spares computing the whole cell.
func (p *planner) chooseScoreShape() scoreShape {
	const mostHeld, manyCols = 8, 1 << 16
	shape := scoreShape{down: 3, across: 4, slots: 2, kept: 2}
	if p.w.Items <= 1 && p.w.Cols < manyCols {
		shape.down, shape.kept = 2, 3
	}
	if steps := p.stepsInPart(1); steps <= mostHeld {
		shape.down, shape.across, shape.slots, shape.holdsRows = 2, 2, steps, true
	}
	return shape
}

// suitsScreen can leave any window to the plain tiles, which give the same bits.
func (p *planner) suitsScreen() bool {
	if !p.suitsMatrices() || p.Contraction.Direction == nil || p.isFrugal {
		return false
	}
	direction := p.Contraction.Direction.Nodes[p.Contraction.Direction.Results[0]]
	isFixed := direction.Op == ir.Const
	if isFixed && p.Contraction.Kind == fuse.SquaredDifference && math.Float32frombits(uint32(direction.Imm)) <= 0 {
		return false // the bound is for the nearest
	}
	isLarge := p.ForcesMatrices || p.allTerms() >= leastScreenTerms
	rows, cols := min(p.w.Rows, p.w.AllRows), min(p.w.Cols, p.w.RowCols)
	hasLines := rows >= leastScreenRows && cols >= max(leastScreenCols, leastColsForItem*p.w.Items)
	fits := p.w.Items <= mostScreenItems && p.w.Cols <= mostScreenCols
	return isLarge && hasLines && fits && p.w.Depth >= leastScreenDepth
}

// screening is the plan of a screen.
type screening struct {
	packing
	shape scoreShape
	// The columns are cut into spans of so many fragments.
	span, spans int
	// frame and largestNorm are set from a sample. The next two have the scores of the cells.
	frame, largestNorm, lowest, runnersUp, open Binding
}

func (p *planner) planScreen() bool {
	if !p.suitsScreen() {
		return false
	}
	t, ok := p.openTiles(p.reducingShape)
	if !ok {
		return false
	}
	s := p.newScreening()
	p.job.IsLavish = true
	sampled := []Binding{writing(s.frame), writing(s.largestNorm)}
	p.launchPacked(launch{schedule: sampling, groups: 1, own: sampled}, &s.packing)
	p.pack(halving, &s.packing, &s.cols, s.frame, writing(s.largestNorm))
	for batch := s.rows.fragments * p.MatrixSize; s.firstRow < p.w.Rows; s.firstRow += batch {
		s.rows.fragments = ceilDiv(min(batch, p.w.Rows-s.firstRow), p.MatrixSize)
		p.pack(halving, &s.packing, &s.rows, s.frame, writing(s.largestNorm))
		p.score(&s)
		p.pick(&s)
	}
	p.tileWhatIsOpen(t, s.open, 0)
	return true
}

func (p *planner) newScreening() screening {
	s := screening{shape: p.chooseScoreShape()}
	s.steps = p.stepsInPart(s.shape.slots)
	colFragments := ceilDiv(p.w.Cols, p.MatrixSize*s.shape.across) * s.shape.across
	s.span = p.chooseSpan(s.shape, colFragments, s.steps)
	s.spans = ceilDiv(colFragments, s.span)

	cells := s.spans * p.MatrixSize
	batches := ceilDiv(p.w.Rows, max(batchWords/(s.shape.kept*cells+s.steps*p.MatrixSize/2), threads))
	rowFragments := ceilDiv(ceilDiv(p.w.Rows, batches), p.MatrixSize)
	s.rows = p.reserve(operand{isRows: true, fragments: rowFragments, pieces: 1}, s.steps, 1)
	s.cols = p.reserve(operand{fragments: colFragments, pieces: 1}, s.steps, 1)
	s.frame, s.largestNorm = p.scratch(Granule+p.w.Depth), p.scratch(1)
	allCells := rowFragments * p.MatrixSize * cells
	s.lowest, s.runnersUp = p.scratch(allCells), p.scratch((s.shape.kept-1)*allCells)
	s.open = p.scratch(Granule * p.w.Rows)
	return s
}

// chooseSpan makes enough cells that winners seldom share one, and enough workgroups for a large GPU.
func (p *planner) chooseSpan(shape scoreShape, fragments, steps int) int {
	const cellsForItem, groups, worthAGroup = 32, 1024, 16
	span := min(fragments, longestSpan)
	if p.w.Items > 1 {
		span = min(span, fragments*p.MatrixSize/(cellsForItem*p.w.Items))
	}
	down := ceilDiv(p.w.Rows, p.scoredRows(shape))
	span = min(span, max(fragments*down/groups, worthAGroup))
	if p.Software {
		span = min(span, safeTurns/steps)
	}
	span = ceilDiv(fragments, ceilDiv(fragments, span)) // so that the last is not short
	return ceilDiv(span, shape.across) * shape.across
}

// scoredRows is how many rows a workgroup scores. It has half the usual threads, so that two fit the registers.
func (d Device) scoredRows(shape scoreShape) int {
	return threads / 2 / d.SubgroupSize * shape.down * d.MatrixSize
}

func (p *planner) score(s *screening) {
	rows := s.rows.fragments * p.MatrixSize
	down := ceilDiv(rows, p.scoredRows(s.shape))
	d := p.launchPacked(launch{
		schedule: scoring,
		variant:  variant{scoreShape: s.shape, halvings: 1},
		groups:   down * s.spans,
		args:     args{piecesDown: down, piecesAcross: s.spans, span: s.span},
		own:      append(s.bindings(), writing(s.lowest), writing(s.runnersUp)),
	}, &s.packing)
	d.Work = p.work() * float64(rows) / float64(p.w.Rows)
}

func (w *writer) sample() {
	w.declarePacked(0)
	w.storage("frame", "f32", true)
	w.storage("largest_norm", "u32", true)
	w.declareSides()
	w.declareFloat("direction", w.Contraction.Direction, nil, "0u, 0u, 0u")
	w.include("frame", "sample")
	w.main(func() { w.line("run(thread);") })
}

func (w *writer) halve() {
	w.packer("halve", func() {
		w.storage("notes", "f32", true)
		w.storage("frame", "f32", false)
		w.storage("largest_norm", "atomic<u32>", true)
		w.include("frame")
	})
}
