package shader

import "github.com/millrace-go/millrace/backend"

const (
	// manyKeys repay a shader that is faster, and takes longer to compile.
	manyKeys = 1 << 20
	// manyBlocks in a row repay a dispatch that finds where their runs start.
	manyBlocks = 1 << 9
	// digitCost is about as many operations as take the time of sorting a key by one digit.
	digitCost = 64
)

// layout says what a pass of a sort reads or writes. A rider is a word that goes with its key.
type layout uint8

// The layouts, as in layouts.wgsl.
const (
	keysAlone   layout = iota // where it is read, the rider is the column
	ridersAlone               // in the array of the keys
	apart                     // keys and riders in an array each
	inPairs                   // each key before its rider
	lowsInPairs               // each key after its rider, as the low word of a long key lies
	lowsAlone                 // likewise, but the rider is the column
)

// planSort stores the values, and then sorts them.
func (p *planner) planSort() {
	p.shortenRun()
	rowWords := p.w.Cols * len(p.Sinks[0].Values)
	values := p.scratch(p.w.Rows * rowWords)
	d := p.launchKernel(p.spread(storing), backend.Output{Row: rowWords})
	d.Bindings[len(d.Bindings)-1] = writing(values)

	if p.suitsComparing() {
		p.planComparing(values)
	} else {
		p.planDigits(values)
	}
}

// sorted is what lies between two passes.
type sorted struct{ keys, riders Binding }

// besideBlock is more than the bytes of workgroup memory that a pass needs beside its counters, or its block.
const besideBlock = 4 << 10

// digitsFor makes a block as large as its counters, whose memory it takes over. In a long row with riders
// it is twice that, which gives longer runs to write.
func (p *planner) digitsFor(hasRiders bool) variant {
	const longRow = 1 << 22
	switch {
	case p.WorkgroupBytes >= 32<<10+besideBlock && p.w.Cols >= longRow && hasRiders:
		return variant{digitBits: 8, keysPerThread: 32}
	case p.WorkgroupBytes >= 16<<10+besideBlock && p.w.Cols > threads*8:
		return variant{digitBits: 8, keysPerThread: 16}
	}
	return variant{digitBits: 7, keysPerThread: 8}
}

// radixSort sorts some rows as long as the window's by one digit after another, from the last.
type radixSort struct {
	*planner
	rows   int
	digits variant
	// The next pass reads from, which has the layout reads, and writes to.
	from, to sorted
	reads    layout
	// counts has room for the trees of all passes, of which so many nodes have been used.
	counts    Binding
	tree      countTree
	usedNodes int
}

// family is how many children a node of counts can have, as in digits.wgsl.
const family = 16

// countTree is the shape of the counts for a row. See digits.wgsl.
type countTree struct{ blocks, levels, nodes int }

func countTreeOf(blocks int) countTree {
	t := countTree{blocks: blocks, levels: 1, nodes: blocks}
	for nodes := blocks; nodes > family; t.levels++ {
		nodes = ceilDiv(nodes, family)
		t.nodes += nodes
	}
	return t
}

// startRadixSort takes values to overwrite, unless their layout is lowsAlone.
func (p *planner) startRadixSort(rows, keyBits int, values Binding, first layout, hasRiders bool) *radixSort {
	n, digits := rows*p.w.Cols, p.digitsFor(hasRiders)
	riders := 1 // an array that is not wanted is bound to a word, and never touched
	if hasRiders {
		riders = n
	}
	passes := ceilDiv(keyBits, 32) * ceilDiv(min(keyBits, 32), digits.digitBits)
	s := &radixSort{planner: p, rows: rows, digits: digits, reads: first}
	s.from, s.to = sorted{values, p.scratch(riders)}, sorted{p.scratch(n), p.scratch(riders)}
	s.tree = countTreeOf(ceilDiv(p.w.Cols, threads*digits.keysPerThread))
	s.counts = p.scratch(passes * rows * s.tree.nodes << digits.digitBits)
	p.clear(s.counts)
	return s
}

func (p *planner) planDigits(values Binding) {
	sink, n := &p.Sinks[0], p.w.Rows*p.w.Cols
	first, between, last := keysAlone, apart, ridersAlone
	switch {
	case sink.KeyBits == 64 && sink.Order:
		first = lowsAlone
	case sink.KeyBits == 64:
		first, last = lowsInPairs, inPairs
	case len(sink.Values) == 2:
		first, last = inPairs, inPairs
	case !sink.Order:
		between, last = keysAlone, keysAlone
	}
	s := p.startRadixSort(p.w.Rows, sink.KeyBits, values, first, between == apart)
	switch first {
	case lowsAlone: // the high words are fetched once the low ones are done with
		s.pass(0, apart, 0)
		s.to.keys = p.scratch(n)
		s.passes(s.digits.digitBits, 32, apart)
		own := []Binding{values, s.from.riders, writing(s.from.keys)}
		p.launchFixed(launch{schedule: gatheringHighs, groups: ceilDiv(n, threads), own: own})
	case lowsInPairs: // they have ridden along
		s.passes(0, 32, apart)
		s.from.keys, s.from.riders = s.from.riders, s.from.keys
	}
	out, start := p.bind(p.w.Outputs[0].View)
	s.finish(min(sink.KeyBits, 32), between, last, out, start)
}

// passes sorts by the digits from one bit up to another.
func (s *radixSort) passes(from, to int, writes layout) {
	for shift := from; shift < to; shift += s.digits.digitBits {
		s.pass(shift, writes, 0)
	}
}

// finish sorts by the low bits of the keys, and writes out from the word start on.
func (s *radixSort) finish(bits int, between, last layout, out Binding, start int) {
	digitBits := s.digits.digitBits
	lastShift := (bits - 1) / digitBits * digitBits
	s.passes(0, lastShift, between)
	s.to.keys = out
	s.pass(lastShift, last, start)
}

// pass counts the digits of every block, and moves each block's keys.
func (s *radixSort) pass(shift int, writes layout, start int) {
	n, digits := s.rows*s.w.Cols, s.digits
	digits.isLarge = n >= manyKeys
	l := launch{
		schedule: countingDigits,
		variant:  digits,
		args:     args{digitShift: shift, start: start, rowStride: s.usedNodes},
		own:      []Binding{s.from.keys, writing(s.counts)},
	}
	l.args.blocksPerRow, l.args.levels, l.args.span = s.tree.blocks, s.tree.levels, s.tree.nodes
	s.usedNodes += s.rows * s.tree.nodes
	if s.reads >= inPairs {
		l.variant.from = s.reads
	}
	l.args.piecesAcross = s.blocksCountedTogether()
	l.groups = s.rows * ceilDiv(s.tree.blocks, l.args.piecesAcross)
	s.launchFixed(l)

	hasStarts := s.tree.blocks >= manyBlocks
	if hasStarts {
		l.schedule, l.groups, l.variant = startingRuns, s.rows*ceilDiv(s.tree.blocks, family), digits
		l.own = []Binding{writing(s.counts)}
		s.launchFixed(l)
	}

	l.schedule, l.groups, l.variant = scatteringDigits, s.rows*s.tree.blocks, digits
	l.variant.from, l.variant.to, l.variant.hasStarts = s.reads, writes, hasStarts
	l.own = []Binding{s.from.keys, s.from.riders, s.counts, writing(s.to.keys), writing(s.to.riders)}
	s.launchFixed(l).Work = float64(n) * digitCost
	s.from, s.to, s.reads = s.to, s.from, writes
}

// blocksCountedTogether leaves enough workgroups to fill a large GPU.
func (s *radixSort) blocksCountedTogether() int {
	const leastGroups = 256
	return min(floorPow2(max(s.tree.blocks/leastGroups, 1)), family)
}

// sortRoom is the words for the counters of all squads, or for a block.
func (w *writer) sortRoom() int {
	const squads = 16 // as in scatter_digits.wgsl
	return max(squads*(1<<w.digitBits+1), threads*w.keysPerThread)
}
