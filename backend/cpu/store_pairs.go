package cpu

// pairStrips is how a Store with a Term is cut. Packing a strip takes as long as dozens of steps along it,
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
func (j *job) storePairs(a axis) {
	p := pairStrips{axis: a, width: j.lanes, leastSteps: stagedTiles}
	j.eachPairStrip(p, func(w *worker, a axis, sw sweep) { w.storeStrip(a, &sw) })
}

func (j *job) depthLeaves() int { return ceilDiv(j.Depth, j.DepthLeaf) }
