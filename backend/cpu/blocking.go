package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// blocking is how a product of matrices is cut, by its shape. Each sum is one chain through
// a leaf of the depth all the same, so no choice here changes a bit.
type blocking struct {
	strips pairStrips
	// The sums of so many rows of a strip are finished together, by going through its lanes in some width and through
	// the depth in chunks. In each of those, one band of rows after another meets all the panels.
	rows, width, chunk, band int
	// inPlace says that the panels are read where they lie, and packsRows that the rows are not.
	inPlace, packsRows bool
	// streams says that such panels lie in long rows of memory, of which only a few can be fetched at a time.
	streams bool
	// mirrors says that the product is symmetric, and that what lies below the strips' diagonal is copied.
	mirrors bool
}

const (
	// Packed panels stay in the second cache. The sums of a band, and its rows, stay in or near the first.
	cachedPanelWords, bandWords = 1 << 17, 1 << 14
	// unpackedRows is the most that do not repay packing.
	unpackedRows = 64
	// exactByteTerms is how many products of bytes a Float adds up exactly.
	exactByteTerms = 1 << 24 / (1 << 16)
)

func (j *job) chooseBlocking() blocking {
	if !j.hasBlocks() {
		strips := pairStrips{axis: alongCols, width: min(j.Leaf, j.Cols), leastSteps: packedSteps}
		return blocking{strips: strips, rows: packedSteps, width: j.lanes}
	}
	depth, rows, cols := min(j.Depth, j.DepthLeaf), j.storedLines(alongRows, 0), j.storedLines(alongCols, 0)
	b := blocking{mirrors: j.isWorthMirroring()}
	// Rows that meet only one panel would be packed for nothing.
	b.packsRows = rows.count == 0 || !rows.isHandy(depth) && j.Cols > j.panelLanes()
	b.inPlace = j.Rows <= unpackedRows && cols.lineStep == j.laneWords && cols.valueWords == j.laneWords
	b.streams = b.inPlace && j.Cols > j.panelLanes() && depth > bandWords/max(cols.depthStep, 1)
	b.chunk = evenPart(depth, j.longestChunk(&b, &rows, depth))
	b.width = j.packedWidth(&b)
	b.band = j.bandRows(&b)

	lanes := b.width
	if j.Kind() != fuse.Store {
		lanes = min(j.Leaf, j.Cols)
	}
	const leastTaskTerms, mostSums = 1 << 16, 1 << 18
	steps := wholeBlocks(leastTaskTerms / depth / max(lanes, j.vectorLanes()))
	switch {
	case b.streams && b.width == lanes:
		b.rows, steps = j.Rows, j.Rows
	case b.chunk < depth || b.width < lanes: // the panels are packed anew for all rows that are finished together
		b.rows = wholeBlocks(mostSums / (lanes * j.laneWords))
		shared := product(j.Rows, ceilDiv(j.Cols, lanes)*j.depthLeaves()) / j.members
		steps = min(b.rows, 4*packedSteps, wholeBlocks(shared/2))
	case b.packsRows:
		b.rows, steps = b.band, max(steps, packedSteps)
	default:
		b.rows = b.band
	}
	if j.folds || j.body != nil && lanes < j.lanes { // the body may run in bands, and a part of one is slow
		b.rows, steps = roundedUp(b.rows, packedSteps), roundedUp(steps, packedSteps)
	}
	b.strips = pairStrips{axis: alongCols, width: lanes, leastSteps: steps}
	return b
}

// isWorthMirroring reports whether both sides are the same lines, and copying a sum is far quicker than making it.
func (j *job) isWorthMirroring() bool {
	const leastDepth = 128
	left, right := j.contraction.sides[alongRows].load, j.contraction.sides[alongCols].load
	if j.body != nil || left < 0 || right < 0 || j.Rows != j.Cols || j.Depth < leastDepth {
		return false
	}
	x, y := &j.Accesses[left], &j.Accesses[right]
	return x.Row == y.Col && x.Depth == y.Depth && &j.loadedAt(left, point{})[0] == &j.loadedAt(right, point{})[0]
}

func (j *job) longestChunk(b *blocking, rows *lines, depth int) int {
	const streamed, across, packed = 48, 128, 512
	switch {
	case j.multipliesBytes():
		return exactByteTerms
	case b.streams:
		return streamed
	case rows.count > 0 && !rows.isHandy(depth):
		return across
	case b.packsRows, depth*j.panelLanes()*j.laneWords > cachedPanelWords: // strips would be too narrow
		return packed
	}
	return depth
}

func (j *job) packedWidth(b *blocking) int {
	const widest, mostSharedRows = 1 << 10, 1 << 10
	width := cachedPanelWords / (b.chunk * j.laneWords)
	switch {
	case b.streams:
		width = bandWords / (j.Rows * j.laneWords)
	case j.Rows <= unpackedRows: // what is packed is soon used, and then no more
		width = bandWords / (2 * b.chunk * j.laneWords)
	}
	if j.Kind() != fuse.Store { // a strip is then a leaf
		return min(max(floorPow2(width), j.panelLanes()), j.Leaf, j.Cols)
	}
	if b.mirrors { // the squares on the diagonal are computed whole
		width = min(width, j.Cols/4)
	}
	narrowest := j.panelLanes()
	if j.members > 1 {
		// All threads that share a strip pack it. With shallow sums, writing long lines matters more.
		rows := min(j.Rows, max(b.chunk, 4*tile.PairRows), mostSharedRows)
		width = min(width, product(product(j.Rows, j.Cols), j.depthLeaves())/(j.members*rows))
		if b.streams { // and cannot be shared
			narrowest /= 2
		}
	}
	return j.evenWidth(max(floorPow2(min(width, widest)), narrowest))
}

// evenWidth returns that of equal strips of whole panels, which are about so wide. A thin last strip would leave
// its threads nothing to do but to write into the cache lines of the others.
func (j *job) evenWidth(width int) int {
	if width > j.panelLanes() {
		width = roundedUp(evenPart(j.Cols, width+width/8), j.panelLanes())
	}
	return min(width, j.Cols)
}

func (j *job) bandRows(b *blocking) int {
	bySums, byRows := bandWords/(b.width*j.laneWords), bandWords/(b.chunk*j.laneWords)
	switch {
	case b.streams:
		return j.Rows
	case b.packsRows:
		return wholeBlocks(max(min(bySums, byRows), packedSteps))
	case b.width > j.panelLanes():
		return wholeBlocks(min(bySums, byRows))
	}
	const mostSteps = 1 << 20 // of one call, since assembly cannot be preempted
	return wholeBlocks(min(bySums, mostSteps/b.chunk))
}

// evenPart returns the size of the fewest equal parts of n that are at most so large.
func evenPart(n, most int) int { return ceilDiv(n, ceilDiv(n, most)) }

// wholeBlocks rounds some rows up to pairs of blocks.
func wholeBlocks(rows int) int { return roundedUp(max(rows, 1), 2*tile.PairRows) }

func roundedUp(n, unit int) int { return ceilDiv(n, unit) * unit }
