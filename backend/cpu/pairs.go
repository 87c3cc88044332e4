package cpu

import "github.com/millrace-go/millrace/fuse"

// pairs chooses the schedule of a kernel with a Term. Either blocks of sums come first, and the sinks take those as
// any matrix, or the machine runs on strips, whose sums it is given a few tiles at a time.
func (j *job) pairs() {
	defer j.endSearch()
	j.startSearch()
	switch {
	case j.multiplies():
		j.multiply()
	case j.Kind() == fuse.Store:
		j.storePairs()
	case j.Kind() == fuse.Fold:
		j.eachRowStrip(func(w *worker, sw sweep) { w.foldStrip(alongRows, sw) })
	case j.stored[0].Bytes == 8:
		j.eachRowStrip(bestOfStrip[uint64])
	default:
		j.eachRowStrip(bestOfStrip[uint32])
	}
}

// multiplies reports whether blocks come first. That decides how a fold rounds, so it depends on no window.
func (j *job) multiplies() bool {
	const longestLeaf, manyStrips, fewForAHeap = 1 << 14, 32, 6
	leaf := min(j.Leaf, j.RowCols)
	switch {
	case len(j.Term.Results) > 1 || j.scoring.kind != noScores:
		return false
	case j.Kind() == fuse.Store:
		return j.hasBlocks()
	case leaf > longestLeaf: // a block holds whole leaves
		return false
	case j.Kind() == fuse.Best:
		return leaf >= 2*j.lanes || j.Items > fewForAHeap
	case leaf < 2*j.lanes:
		return false
	}
	// In a strip each lane has a row to itself, and none need be merged. But that takes many rows.
	strips := product(ceilDiv(j.AllRows, j.lanes), ceilDiv(j.RowCols, j.Leaf))
	return strips < manyStrips || j.AllRows < j.lanes
}

// pairsLeaf is that of a sink with a Term, and not many rows. It is short if the tasks would
// otherwise be few, but the sums of a leaf must take longer than finding its winners, and a search must pay.
func pairsLeaf(s fuse.Shape) int {
	const longest, shortest, rowsPerTask, manyTasks, termsPerWinner = 1 << 13, 1 << 10, 48, 16, 1 << 13
	least := max(shortest, 2*s.Items, s.Items*termsPerWinner/(min(s.Depth, termsPerWinner)+16))
	if searched := s.Items * leastColumns; searched <= longest {
		least = max(least, searched)
	}
	leaf := longest
	for leaf/2 >= least && ceilDiv(s.Cols, leaf) < ceilDiv(manyTasks, ceilDiv(max(s.Rows, 1), rowsPerTask)) {
		leaf /= 2
	}
	return leaf
}

// eachRowStrip calls do for each leaf of each strip along the rows.
func (j *job) eachRowStrip(do func(w *worker, sw sweep)) {
	const tasksPerThread = 2
	width := j.lanes
	if j.scoring.kind != noScores && j.members > 1 { // few points reach the machine, so its tiles need not be full
		shared := ceilDiv(product(j.Rows, j.leaves), tasksPerThread*j.members)
		width = min(max(floorPow2(shared), j.panelLanes()/2), width)
	}
	strips, perTask := ceilDiv(j.Rows, width), max(j.taskPoints()/width/min(j.Leaf, j.Cols), 1)
	j.parallel(ceilDiv(strips*j.leaves, perTask), func(w *worker, task int) {
		for k := task * perTask; k < min((task+1)*perTask, strips*w.leaves); k++ {
			sw := sweep{laneStep: nextRow, tileStep: nextCol}
			sw.origin.row = k % strips * width
			sw.origin.col, sw.tiles = w.leafSpan(k / strips)
			sw.lanes = min(width, w.Rows-sw.origin.row)
			do(w, sw)
		}
	})
}

// pairStrips is how a product or a Store is cut. Packing a strip takes as long as dozens of steps along it,
// so its tasks follow each other, and a thread mostly stays with one strip.
type pairStrips struct {
	axis axis
	// width is the lanes of a strip, and leastSteps the fewest along it that are worth a task.
	width, leastSteps int
}

// eachPairStrip calls do for parts of the strips, in each leaf of the depth.
func (j *job) eachPairStrip(p pairStrips, do func(w *worker, a axis, sw sweep)) {
	const tasksPerThread = 8
	across, length := ceilDiv(j.extent(p.axis), p.width), j.extent(p.axis.other())
	strips, steps := across*j.depthLeaves(), length
	if j.members > 1 {
		wanted := ceilDiv(tasksPerThread*j.members, strips)
		steps = max(length/wanted/p.leastSteps, 1) * p.leastSteps
	}
	parts := ceilDiv(length, steps)
	j.parallel(strips*parts, func(w *worker, task int) {
		strip, first := task/parts, task%parts*steps
		lane := strip % across * p.width
		sw := sweep{laneStep: p.axis.step(), tileStep: p.axis.other().step()}
		sw.origin = point{depth: strip / across * w.DepthLeaf}.plus(sw.laneStep, lane).plus(sw.tileStep, first)
		sw.lanes, sw.tiles = min(p.width, w.extent(p.axis)-lane), min(steps, length-first)
		do(w, p.axis, sw)
	})
}

// storePairs is for a Term without blocks.
func (j *job) storePairs() {
	p := pairStrips{axis: j.stripAxis(), width: j.lanes, leastSteps: stagedTiles}
	j.eachPairStrip(p, func(w *worker, a axis, sw sweep) { w.storeStrip(a, &sw) })
}

func (j *job) depthLeaves() int { return ceilDiv(j.Depth, j.DepthLeaf) }
