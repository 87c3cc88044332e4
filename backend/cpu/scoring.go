package cpu

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// scoreKind is how a search scores points. The lower the score, the better the point.
type scoreKind uint8

const (
	noScores scoreKind = iota // there is no search
	// exactScores are the sums of the exact route, or their negatives.
	exactScores
	// distanceScores and productScores are those of package screen.
	distanceScores
	productScores
	scoreKinds
)

// scoring is what the threads of a search share.
type scoring struct {
	kind scoreKind
	// sign multiplies what a block adds up.
	sign float32
	// centre is subtracted from both sides of a screen. It has the capacity of whole vectors.
	centre []float32
	// kth holds the bits of a score for each row that k of its points reach. It is nil with one leaf.
	kth *scratch.Block
}

// startSearch decides whether there is one, and how it scores.
func (j *job) startSearch() {
	c, s := j.Contraction, &j.scoring
	if c == nil || c.Direction == nil || j.laneWords > 1 {
		return
	}
	s.sign = j.direction()
	isDistance := c.Kind == fuse.SquaredDifference
	switch {
	case s.sign == 0:
	case isDistance && s.sign > 0 && j.screenPays():
		s.kind, s.sign = distanceScores, -1
		j.findCentre()
	case j.hasBlocks() && j.columnsPerWinner() >= leastColumns:
		s.kind = exactScores
	case !isDistance && !j.hasBlocks() && j.screenPays():
		s.kind = productScores
		clear(j.newCentre())
	}
	// The limit for products holds only for the columns whose lengths a thread has seen.
	if j.leaves > 1 && (s.kind == exactScores || s.kind == distanceScores) {
		var err error
		if s.kth, err = borrow(j.Rows); err != nil {
			j.fail(err)
			return
		}
		tile.Fill(s.kth.Words, infinity)
	}
}

func (j *job) endSearch() {
	if j.scoring.kth != nil {
		j.scoring.kth.Release()
	}
	j.scoring.kind, j.scoring.kth = noScores, nil
}

func (j *job) direction() float32 {
	e := j.caller.search.direction
	if e == nil {
		e = ir.NewEvaluator(j.Contraction.Direction)
		e.Inputs, j.caller.search.direction = make([]uint64, len(j.Inputs)), e
	}
	for k := range j.Inputs {
		if isFixed(&j.Inputs[k]) {
			e.Inputs[k] = j.fixedValue(k).Bits(1)
		}
	}
	return math.Float32frombits(uint32(e.Eval()[0]))
}

// leastColumns is how many there must be for each that wins, if finding those is to beat running the body on all.
const leastColumns = 144

// screenPays reports whether the products gain more than packing and the candidates cost. Those
// grow with the depth, as does what the bound leaves open. Without blocks the exact route is far slower.
func (j *job) screenPays() bool {
	const leastDepth = 16
	columns := j.columnsPerWinner() / j.contraction.scatter()
	if !j.hasBlocks() {
		return j.Depth >= leastDepth/2 && columns >= leastColumns/2
	}
	return j.Depth >= leastDepth && columns >= leastColumns+j.Depth
}

func (j *job) columnsPerWinner() int { return min(j.Cols, j.Leaf) / j.wanted() }

func (j *job) newCentre() []float32 {
	j.scoring.centre = slices.Grow(j.scoring.centre[:0], j.wholeVectors(j.Depth))[:j.Depth]
	return j.scoring.centre
}

// findCentre takes the median of a few columns, which a wild one does not move. Any centre
// is right, but the nearer it is to the points, the less the bound leaves open.
func (j *job) findCentre() {
	var values [5]float32
	w, centre, gap := j.caller, j.newCentre(), j.Cols/len(values)
	sample := sweep{origin: point{col: gap / 2}, laneStep: point{depth: 1}, tileStep: point{col: gap}}
	sample.lanes, sample.tiles = j.Depth, len(values)
	room := w.scratch(w.packedWords(len(values), j.Depth))
	w.packSide(room, &j.contraction.sides[alongCols], &sample, j.Depth)
	clear(centre)
	for k := range j.Depth {
		for n := range values {
			values[n] = math.Float32frombits(room[n*j.Depth+k])
		}
		slices.Sort(values[:])
		if median := values[len(values)/2]; isFinite(median) {
			centre[k] = median
		}
	}
}

func isFinite(x float32) bool { return math.Float32bits(x)&infinity != infinity }
