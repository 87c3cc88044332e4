package tile

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// PairRows is how many rows of [Pairs] are summed at a time.
const PairRows = handler.PairRows

// PanelsPerTile is how many of the widest panels are as wide as a tile.
const PanelsPerTile = 4

// PairKernel is a routine for [Pairs]. Each sum is a chain of multiply-adds along the depth, as on the machine.
type PairKernel func(*handler.Pairs)

// PairKernels are those for one type.
type PairKernels struct {
	// Products sets each sum to that of lane × row, and Differences to that of (lane - row)².
	Products, Differences PairKernel
}

// PairKernels returns those for Floats or for Doubles.
func (isa *ISA) PairKernels(t ir.Type) PairKernels {
	if t == ir.Double {
		return isa.doubles
	}
	return isa.floats
}

// ScoreKernels returns those for [Routines.ScorePairs].
func (isa *ISA) ScoreKernels() PairKernels { return isa.scores }

// IntegerProducts takes Floats whose sums are whole and below 2^24, and gives Words. Those are what it continues.
func (isa *ISA) IntegerProducts() PairKernel { return isa.integers }

// Pairs is the sums over a depth of some rows with the lanes of a panel. Steps are in words.
type Pairs struct {
	// Panel has a row of Words for each step of the depth, and Sums has one for each row.
	Panel, Sums Matrix
	Words       int
	// Each of the rows has values of ValueWords.
	Rows                  Matrix
	Count, Depth          int
	DepthStep, ValueWords int
	// Continues says that the sums go on from what they are.
	Continues bool

	// At each step of each block of rows the memory at Ahead is asked for, and that moves on by AheadBytes.
	Ahead, AheadBytes uintptr
	// PanelAhead is how far after the values in hand lie those of the panel that are asked for.
	PanelAhead int
}

// aimPairs sets what all blocks of a call share.
func (r *Routines) aimPairs(p *Pairs) *handler.Pairs {
	_ = p.Panel.Words[(p.Depth-1)*p.Panel.Stride+p.Words-1]
	_ = p.Rows.Words[(p.Count-1)*p.Rows.Stride+(p.Depth-1)*p.DepthStep+p.ValueWords-1]
	_ = p.Sums.Words[(p.Count-1)*p.Sums.Stride+p.Words-1]
	a, vector := &r.pairs, r.ISA.VectorWords
	spare := -p.Words & (vector - 1)
	a.Panel, a.PanelStep, a.PanelAhead = &p.Panel.Words[0], 4*p.Panel.Stride, 4*p.PanelAhead
	a.Words, a.Form = p.Words, handler.FormOf(int(uint32(p.Words+spare)/uint32(vector)), spare > 0)
	a.LastMask = &firstLanes[mostVectorWords-vector+spare]
	a.Depth, a.DepthStep, a.Continues = p.Depth, 4*p.DepthStep, 0
	if p.Continues {
		a.Continues = 1
	}
	a.BlockRows, a.BlockSums = 4*(PairRows*p.Rows.Stride-p.Depth*p.DepthStep), 4*PairRows*p.Sums.Stride
	a.Ahead, a.AheadStep = p.Ahead, p.AheadBytes
	return a
}

// runBlocks runs some blocks from a row on. If they have fewer rows than PairRows, some are done twice.
func runBlocks(run PairKernel, a *handler.Pairs, p *Pairs, first, blocks, rows int) {
	step, later := 1, rows-PairRows/2
	if later < 0 {
		step, later = 0, rows-1
	}
	a.Rows, a.Sums = &p.Rows.Words[first*p.Rows.Stride], &p.Sums.Words[first*p.Sums.Stride]
	a.RowStep, a.LaterRows = 4*step*p.Rows.Stride, 4*later*p.Rows.Stride
	a.SumStep, a.LaterSums = 4*step*p.Sums.Stride, 4*later*p.Sums.Stride
	a.Blocks, a.SumsDone, a.OffsetsDone = blocks, 0, 0
	run(a)
	a.Ahead += a.AheadStep * uintptr(blocks*p.Depth)
}

// SumPairs sets the sums, and moves p.Ahead past what has been asked for.
func (r *Routines) SumPairs(run PairKernel, p *Pairs) {
	a, rest := r.aimPairs(p), p.Count%PairRows
	if p.Count > rest {
		runBlocks(run, a, p, 0, p.Count/PairRows, PairRows)
	}
	if rest > 0 {
		runBlocks(run, a, p, p.Count-rest, 1, rest)
	}
	p.Ahead, a.Panel, a.Rows, a.Sums = a.Ahead, nil, nil, nil
}

// Scores says what [Routines.ScorePairs] writes in place of a sum: it times Sign, plus the offset of its row.
type Scores struct {
	Sign    float32
	Offsets []float32
	// Lowest holds a number for each lane, which the lane's scores bring down. NaN does not.
	Lowest []float32
}

// ScorePairs is SumPairs for at least PairRows rows, and whole vectors of Floats.
func (r *Routines) ScorePairs(run PairKernel, p *Pairs, s Scores) {
	_, _ = s.Offsets[p.Count-1], s.Lowest[p.Words-1]
	a := r.aimPairs(p)
	a.Sign, a.Offsets, a.Lowest = s.Sign, &s.Offsets[0], &s.Lowest[0]
	runBlocks(run, a, p, 0, p.Count/PairRows, PairRows)
	if last := p.Count - PairRows; p.Count%PairRows > 0 { // the last block overlaps
		a.Offsets = &s.Offsets[last]
		runBlocks(run, a, p, last, 1, PairRows)
	}
	p.Ahead, a.Panel, a.Rows, a.Sums = a.Ahead, nil, nil, nil
}
