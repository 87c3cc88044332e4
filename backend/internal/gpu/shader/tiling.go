package shader

import (
	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Pairs are tiled twice. A workgroup takes a rectangle of the result, and passes its rows and columns through
// workgroup memory, a block of the depth at a time. Each thread keeps the sums of some 4 × 4 squares in registers.

const (
	// minTiled is the fewest rows and columns for which a tile feeds a reduction itself.
	minTiled = 16
	// queueLength is how many candidates for the best k a row takes in one round.
	queueLength = 8
)

// suitsTiles leaves short sums with few rows or columns to threads of their own.
func (p *planner) suitsTiles() bool {
	const heavyTerm, heavyBody, mostResults = 200, 300, 4
	const leastDepth, fewPoints, leastDepthOfFew = 16, 1 << 16, 64
	if p.Term == nil || p.Turns > 0 || p.TermCost > heavyTerm || len(p.Term.Results) > mostResults {
		return false
	}
	isShort := p.w.DepthLeaf < leastDepth || p.w.DepthLeaf < leastDepthOfFew && p.shape().Points() < fewPoints
	return (p.Cost <= heavyBody || p.Kind() == fuse.Store) && (!p.isThin() || !isShort)
}

func (p *planner) isThin() bool { return min(p.w.AllRows, p.w.RowCols) < minTiled }

// shape is what storesSums needs to know of a kernel with a Term.
func (p *planner) shape() fuse.Shape {
	return fuse.Shape{
		Sink: p.Kind(), Rows: p.w.AllRows, Cols: p.w.RowCols, Depth: p.w.AllDepth, Items: p.w.Items,
		SumsDoubles: resultType(p.Term, 0) == ir.Double,
	}
}

// storesSums reports whether a reduction of pairs reads their sums from a temporary, and so has the leaves of any
// other. A Best does if there are few, since each leaf of tiles has to fill its heaps anew, and no screen is likely.
func (d Device) storesSums(s fuse.Shape) bool {
	const rowsForItem, pointsForItem, mostItems = 512, 1 << 23, 8
	suitsScreen := d.MatrixSize != 0 && !s.SumsDoubles && s.Depth >= leastScreenDepth
	isScreened := suitsScreen && s.Points()*float64(s.Depth) >= leastScreenTerms
	isFew := s.Rows <= rowsForItem*s.Items && s.Points() <= float64(pointsForItem*min(s.Items, mostItems))
	return min(s.Rows, s.Cols) < minTiled || s.Sink == fuse.Best && isFew && !isScreened
}

// openTiles returns tiles that have room for what matrix units leave open.
func (p *planner) openTiles(choose func() tileShape) (t tileShape, ok bool) {
	if !p.suitsTiles() || p.isThin() {
		return t, false
	}
	t = choose()
	return p.fitted(t, p.Kind(), vectorBytes*(t.rows.lines()+1))
}

// pairLeaf gives a large GPU a few workgroups for each of its processors.
func (d Device) pairLeaf(s fuse.Shape) int {
	const tile = longestSide
	groups := 2048
	longest := threads * maxPerThread / 8 // which bounds the chain of a thread's merges
	if s.Sink == fuse.Best {
		longest, groups = 1<<20, 512 // each leaf has to fill its heaps anew
	}
	if d.Software || s.Turns > 0 {
		longest = tile * floorPow2(min(safeTurns/(s.Turns+s.Depth+2000), 8))
	}
	return max(min(ceilPow2(s.Cols*ceilDiv(s.Rows, tile)/groups), longest), tile, ceilPow2(2*s.Items))
}

func (p *planner) planTiles() bool {
	if !p.suitsTiles() {
		return false
	}
	var t tileShape
	switch {
	case p.Kind() == fuse.Store:
		t = p.storingShape()
	case p.storesSums(p.shape()) && p.planStoredSums():
		return true
	case p.isThin():
		return false
	default:
		t = p.reducingShape()
	}
	t, ok := p.fitted(t, p.Kind(), 0)
	if ok {
		p.launchTiles(p.tileLaunch(tiling, t), p.w.Outputs...)
	}
	return ok
}

// planStoredSums has tiles store the sums, and the schedule of the sinks read those.
func (p *planner) planStoredSums() bool {
	t, ok := p.fitted(p.storingShape(), fuse.Store, 0)
	cell := cellOf(resultType(p.Term, 0))
	for n := range p.Term.Results {
		ok = ok && cellOf(resultType(p.Term, n)) == cell
	}
	if !ok {
		return false
	}
	sums := p.scratch(p.w.Rows * p.w.Cols * len(p.Term.Results) * cell.Words())
	l := p.tileLaunch(summing, t)
	l.own = []Binding{writing(sums)}
	p.launchTiles(l)
	p.sums, p.run = &sums, shortestRun(p.Kernel)
	p.planSinks()
	return true
}

// tileLaunch gives a workgroup to each piece: the tiles of some rows in a leaf, for one part of the depth.
func (p *planner) tileLaunch(s schedule, t tileShape) launch {
	v, span := variant{tileShape: t, halvings: log2(threads / t.threads)}, p.w.Leaf
	if s == summing || p.Kind() == fuse.Store {
		span = t.cols.lines()
	} else if p.Kind() == fuse.Best {
		v.bestWords = p.Sinks[0].Words
	}
	down, across := ceilDiv(p.w.Rows, t.rows.lines()), ceilDiv(p.w.Cols, span)
	p.run = usualRun
	return launch{
		schedule: s,
		variant:  v,
		groups:   down * across * p.depthParts(),
		args:     args{piecesDown: down, piecesAcross: across, span: span},
	}
}

func (p *planner) launchTiles(l launch, outputs ...backend.Output) *Dispatch {
	d := p.launchKernel(l, outputs...)
	p.loadTermVectors(d)
	p.fitRun(d)
	return d
}

// fitRun gives each thread a single column of what tiles store, unless a run of them is a vector.
func (p *planner) fitRun(d *Dispatch) {
	if d.Program.schedule == tilingOpen {
		d.Program.vectorStores = 0
	}
	if d.Program.vectorStores == 0 && (p.Kind() == fuse.Store || d.Program.schedule == summing) {
		d.Program.run = 1
	}
}

func (p *planner) loadTermVectors(d *Dispatch) {
	for _, load := range p.TermLoads {
		if k := load.Input; k < 64 && p.Units[p.Inputs[k].From] == 4 && p.fitsVectors(k) {
			d.Program.vectorLoads |= 1 << k
		}
	}
}

// fitsVectors reports whether a load of words by the term is made of whole, aligned vectors along one of its axes.
func (p *planner) fitsVectors(k int) bool {
	in, a := p.Inputs[k], p.w.Accesses[k]
	_, start := p.bind(p.w.Views[in.From])
	class, stride, length := in.Row, a.Row, p.w.Rows
	if in.Col != fuse.Still {
		class, stride, length = in.Col, a.Col, p.w.Cols
	}
	if in.Depth == fuse.Unit {
		class, length = in.Depth, p.w.Depth
	} else {
		stride = a.Depth
	}
	return class == fuse.Unit && (start+int(a.Offset))%4 == 0 && stride%4 == 0 && length%4 == 0
}
