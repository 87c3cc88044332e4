package shader

import (
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The shape of a tile decides the order of some sums, so it follows from the whole domain, and never from a window.

const (
	// tileThreads is the usual size of a workgroup. With few threads, several of them fit a processor's registers.
	tileThreads = threads / 2
	// A tile of leastFullArea has one square of sums for each thread.
	leastFullArea = 16 * tileThreads
	longestSide   = 128
	// lightTerm is the most operations of a term that is worth writing out many times.
	lightTerm = 6
	// busyGroups is about how many workgroups keep a large GPU busy.
	busyGroups = 240
	// A depth below shallow takes less time than what is done with the sums, and from deep on much more.
	shallow, deep = 32, 128
	// manyTerms keep a large GPU busy for milliseconds.
	manyTerms = 1 << 35
)

// tileSide is the rows or the columns of a tile. So many threads lie along it, and each has some quads of lines.
type tileSide struct{ threads, quads int }

func (s tileSide) cells() int { return s.threads * s.quads }
func (s tileSide) lines() int { return 4 * s.cells() }

// tileShape is the shape of a tiling.
type tileShape struct {
	rows, cols tileSide
	threads    int // of the workgroup
	// slices is how many threads share each sum. They take the steps of the depth in turn.
	slices int
	block  int  // of the depth
	pad    int  // added to each line in workgroup memory, against bank conflicts
	passed int  // how many rows of sums or states pass through workgroup memory at once
	even   bool // the depth is a whole number of blocks
	// hasWholeTiles says that a fold repays a second copy of its body, which tests no column.
	hasWholeTiles bool
}

// spots counts the threads of a slice.
func (t tileShape) spots() int { return t.rows.threads * t.cols.threads }

// side returns the one that a load of the term follows.
func (t tileShape) side(in fuse.Input) tileSide {
	if in.Col == fuse.Still {
		return t.rows
	}
	return t.cols
}

// pitch is the distance between the steps of a block, in quads.
func (t tileShape) pitch(s tileSide) int { return s.cells() | t.pad }

// extent is the size of a tile.
type extent struct{ rows, cols int }

func (e extent) area() int { return e.rows * e.cols }

func (e extent) halved() extent {
	if e.rows > e.cols {
		return extent{e.rows / 2, e.cols}
	}
	return extent{e.rows, e.cols / 2}
}

// shape gives each of some threads one square of sums, or more where they would not cover the tile.
func (e extent) shape(threads int) tileShape {
	t := tileShape{rows: tileSide{e.rows / 4, 1}, cols: tileSide{e.cols / 4, 1}, threads: threads, slices: 1}
	longer, shorter := &t.rows, &t.cols
	if e.rows < e.cols {
		longer, shorter = shorter, longer
	}
	for _, side := range [...]*tileSide{longer, shorter} {
		if t.spots() > threads {
			side.threads, side.quads = side.threads/2, 2
		}
	}
	return t
}

// sideFor returns the side that covers some lines with little to spare.
func sideFor(lines int) int {
	const shortestCut = 32
	side := min(max(ceilPow2(lines), 4), longestSide)
	covered := func(side int) int { return ceilDiv(lines, side) * side }
	for side > shortestCut && 5*covered(side/2) <= 4*covered(side) {
		side /= 2
	}
	return side
}

// pieces counts the workgroups of the whole domain, for tiles of an extent that feed a kind of sink.
func (p *planner) pieces(e extent, sink fuse.SinkKind) int {
	span := p.w.Leaf
	if sink == fuse.Store {
		span = e.cols
	}
	return ceilDiv(p.w.AllRows, e.rows) * ceilDiv(p.w.RowCols, span) * ceilDiv(p.w.AllDepth, p.w.DepthLeaf)
}

// isLightForTiles reports whether a thread can have many sums. Otherwise they would not
// fit its registers, or would take long to compile.
func (p *planner) isLightForTiles(sink fuse.SinkKind) bool {
	const lightBody = 48
	return len(p.Term.Results) == 1 && p.PreparedCost() <= lightTerm && (sink == fuse.Store || p.Cost <= lightBody)
}

// busyExtent returns the largest tile that leaves a large GPU enough workgroups, unless that is below an area.
func (p *planner) busyExtent(sink fuse.SinkKind, leastArea int) extent {
	largest := leastFullArea
	if p.isLightForTiles(sink) {
		largest *= 2
		// A fold has a copy of its body for each sum, which only much work repays the compiling of.
		isMuch := sink == fuse.Fold && p.shape().Points()*float64(p.w.AllDepth) >= manyTerms
		if (sink == fuse.Store || isMuch) && p.w.DepthLeaf >= deep {
			largest *= 2
		}
	}
	e := extent{sideFor(p.w.AllRows), sideFor(p.w.RowCols)}
	if e.area() < leastFullArea { // it waits for memory, which a shorter tile reads in longer stretches
		e = extent{min(e.rows, longestSide/2), min(e.cols, longestSide/2)}
	}
	// Many tiny tiles would read their lines too often.
	for e.area() > largest || e.area() >= 2*leastArea && p.pieces(e, sink) < min(busyGroups, 2*e.area()) {
		e = e.halved()
	}
	return e
}

// storingShape lets threads share the sums of a small tile. It does not for a reduction, so that
// a search has the same bits on each route.
func (p *planner) storingShape() tileShape {
	const leastSteps, mostSlices, leastUnsliced = 8, 64, 16 * 16
	slices := min(floorPow2(p.w.DepthLeaf/leastSteps), mostSlices)
	leastArea := leastFullArea / slices
	if p.Kind() != fuse.Store {
		slices, leastArea = 1, leastUnsliced
	}
	e, size := p.busyExtent(fuse.Store, leastArea), tileThreads
	if p.pieces(e, fuse.Store) < busyGroups {
		size = threads
	}
	t := e.shape(size)
	t.slices = min(slices, size/t.spots())
	return t
}

// reducingShape gives all threads sums of their own, and has no more rows than threads.
func (p *planner) reducingShape() tileShape {
	e := p.busyExtent(p.Kind(), leastFullArea)
	if e.area() < leastFullArea {
		shorter := min(e.rows, e.cols)
		if e.rows < e.cols {
			e = extent{shorter, leastFullArea / shorter}
		} else {
			e = extent{leastFullArea / shorter, shorter}
		}
	}
	return e.shape(tileThreads)
}

// matrixShape is one quadrant, or four.
func (p *planner) matrixShape() tileShape {
	e := extent{longestSide, longestSide}
	isNarrow := min(sideFor(p.w.AllRows), sideFor(p.w.RowCols)) < longestSide
	if isNarrow || !p.isLightForTiles(p.Kind()) || p.pieces(e, p.Kind()) < busyGroups {
		e = extent{quadrant, quadrant}
	}
	return e.shape(threads)
}

// longestBlock gives no thread more than a patch to move, or more terms than are worth writing out.
func (p *planner) longestBlock(t tileShape) int {
	const patchCells, mostSteps = 16, 16
	longest := min(patchCells*t.threads/max(t.rows.lines(), t.cols.lines()), ceilPow2(p.w.DepthLeaf))
	if t.spots() < t.threads {
		return longest
	}
	isCostly := t.rows.quads*t.cols.quads == 4 && (p.PreparedCost() > 1 || t.threads == threads)
	if isCostly || p.w.DepthLeaf < shallow || resultType(p.Term, 0) == ir.Double {
		return min(longest, mostSteps/2)
	}
	return min(longest, mostSteps)
}

// fitted completes a shape for a kind of sink, so that it fits workgroup memory beside some other bytes.
func (p *planner) fitted(t tileShape, sink fuse.SinkKind, otherBytes int) (tileShape, bool) {
	const shortestBlock, fewTiles = 8, 4
	t.hasWholeTiles = sink == fuse.Fold && p.w.DepthLeaf < shallow && p.w.RowCols >= fewTiles*t.cols.lines()
	shortest := max(shortestBlock, t.slices)
	mostPassed, fewestPassed := t.passable(sink)
	fits := func() bool {
		t.even = p.w.Depth%t.block == 0
		room := p.WorkgroupBytes - otherBytes - p.blockBytes(t)
		for t.passed = mostPassed; t.passed >= fewestPassed; t.passed /= 2 {
			if t.sinkBytes(p.Kernel, sink) <= room {
				return true
			}
		}
		return false
	}
	for t.pad, t.block = 1, max(p.longestBlock(t), shortest); t.block >= shortest; t.block /= 2 {
		if fits() {
			return t, true
		}
	}
	if t.pad, t.block = 0, shortest; fits() {
		return t, true
	}
	if t.rows.quads*t.cols.quads == 1 {
		return t, false
	}
	t.rows.quads, t.cols.quads = 1, 1
	return p.fitted(t, sink, otherBytes)
}

// passable returns the bounds of passed. Sums pass in whole quads of rows, and states as one row of each thread.
func (t tileShape) passable(sink fuse.SinkKind) (most, fewest int) {
	if sink == fuse.Store {
		const sumsEach = 8
		return max(min(4*t.rows.threads, sumsEach*t.threads/t.slices/t.cols.lines()), 4), 4
	}
	return min(t.rows.lines(), t.threads), t.rows.threads
}

// blockBytes is the workgroup memory for two blocks of each load.
func (p *planner) blockBytes(t tileShape) (bytes int) {
	for _, load := range p.TermLoads {
		in := p.Inputs[load.Input]
		bytes += 2 * t.block * t.pitch(t.side(in)) * 4 * bytesOf(in.Type)
	}
	return bytes
}

// exchanged is the number of slots for states.
func (t tileShape) exchanged() int { return t.passed * (t.cols.threads + t.pad) }

// sinkBytes is the workgroup memory that a kind of sink needs.
func (t tileShape) sinkBytes(k *fuse.Kernel, sink fuse.SinkKind) (bytes int) {
	switch sink {
	case fuse.Best:
		return ((queueLength+1)*bestBytes(k)+4)*t.rows.lines() + 32
	case fuse.Fold:
		return widestState(k).bytes() * t.exchanged()
	}
	for n := range k.Term.Results {
		bytes += t.slices * t.passed * t.cols.lines() * bytesOf(resultType(k.Term, n))
	}
	return bytes
}
