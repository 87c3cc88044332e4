package cpu

import "sync/atomic"

// pairStrips is how a Store with a Term is cut. Packing a strip takes as long as dozens of steps along
// it, so a thread stays with its strip to the end, and then helps where most is left.
type pairStrips struct {
	axis axis
	// width is the lanes of a strip, and across is the number of strips in each leaf of the depth.
	width, across int
	// length is the steps along a strip, and leastClaim the fewest that a thread takes on.
	length, leastClaim int
}

// progress is that of a strip which threads share. It has a cache line to itself.
type progress struct {
	claimed, visitors atomic.Int64
	_                 [48]byte
}

func (j *job) storePairs(a axis) {
	const manyStrips, claimsPerTask = 8, 4
	p := pairStrips{axis: a, length: j.extent(a.other())}
	p.leastClaim = ceilDiv(j.taskPoints()/j.lanes, claimsPerTask*packedSteps) * packedSteps
	claims := product(ceilDiv(p.length, p.leastClaim), j.depthLeaves())
	threads := j.threads(product(ceilDiv(j.extent(a), j.panelLanes()), claims))
	p.width = j.stripWidth(a, threads)
	p.across = ceilDiv(j.extent(a), p.width)
	strips := p.across * j.depthLeaves()
	if threads = min(threads, product(p.across, claims)); threads > 1 && strips < manyStrips*threads {
		p.share(j, threads, make([]progress, strips))
		return
	}
	j.parallel(strips, func(w *worker, strip int) { p.store(w, strip, 0, p.length) })
}

func (p pairStrips) share(j *job, threads int, strips []progress) {
	j.parallelOn(threads, threads, func(w *worker, task int) {
		for strip := task % len(strips); strip >= 0 && !w.Stopped(); strip = p.neediest(strips) {
			p.visit(w, strip, &strips[strip], ceilDiv(threads, len(strips)))
		}
	})
}

// visit claims steps of a strip until none is left. The claims shrink, so that all who share it end together.
func (p pairStrips) visit(w *worker, strip int, s *progress, sharers int) {
	s.visitors.Add(1)
	for !w.Stopped() {
		n := max((p.length-int(s.claimed.Load()))/(8*sharers*p.leastClaim), 1) * p.leastClaim
		first := int(s.claimed.Add(int64(n))) - n
		if first >= p.length {
			return
		}
		p.store(w, strip, first, min(n, p.length-first))
	}
}

// neediest returns the strip with the most steps for one more visitor, or -1 if none repays packing it again.
func (p pairStrips) neediest(strips []progress) int {
	best, most := -1, p.leastClaim-1
	for strip := range strips {
		left, visitors := p.length-int(strips[strip].claimed.Load()), int(strips[strip].visitors.Load())
		if visitors == 0 {
			return strip
		}
		if share := left / (visitors + 1); share > most {
			best, most = strip, share
		}
	}
	return best
}

func (j *job) depthLeaves() int { return ceilDiv(j.Depth, j.DepthLeaf) }

// stripWidth is less than a tile where the panels would not stay in the cache, or where threads would
// each pack much of the same. The body runs on whole tiles all the same, so it must be light beside the sums.
func (j *job) stripWidth(a axis, threads int) int {
	const cachedWords, stepsPerThread, depthPerOperation = 1 << 17, 1 << 10, 32
	width, depth := j.lanes, min(j.Depth, j.DepthLeaf)
	if !j.hasBlocks() || float64(depth) < depthPerOperation*max(j.Cost, 12) {
		return width
	}
	widest := cachedWords / (depth * j.laneWords)
	if steps := j.storedLines(a.other(), 0); !steps.isHandy(j.Depth) { // each strip then packs those again
		widest *= 2
	} else if threads > 1 {
		widest = min(widest, product(product(j.Rows, j.Cols), j.depthLeaves())/(threads*stepsPerThread))
	}
	for width > max(widest, j.panelLanes()) {
		width /= 2
	}
	return width
}

// store does n steps of a strip from the first on.
func (p pairStrips) store(w *worker, strip, first, n int) {
	lane := strip % p.across * p.width
	sw := sweep{laneStep: p.axis.step(), tileStep: p.axis.other().step(), tiles: n}
	sw.origin = point{depth: strip / p.across * w.DepthLeaf}.plus(sw.laneStep, lane).plus(sw.tileStep, first)
	sw.lanes = min(p.width, w.extent(p.axis)-lane)
	w.storeStrip(p.axis, &sw)
}
