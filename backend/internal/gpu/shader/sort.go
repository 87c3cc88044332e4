package shader

import "github.com/millrace-go/millrace/backend"

const (
	// rankedCols is the longest row that is sorted by ranking, unless all rows together have at most rankedPairs.
	rankedCols, rankedPairs = 256, 1 << 22
	// manyKeys repay a shader that is faster, and takes longer to compile.
	manyKeys = 1 << 20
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
)

// sortLayouts returns those of the body's values, of the arrays between passes, and of the output.
func (p *planner) sortLayouts() (first, between, last layout) {
	switch sink := &p.Sinks[0]; {
	case sink.Order:
		return keysAlone, apart, ridersAlone
	case sink.Words == 2:
		return inPairs, apart, inPairs
	}
	return keysAlone, keysAlone, keysAlone
}

// planSort stores the values, and then sorts them.
func (p *planner) planSort() {
	p.shortenRun()
	rowWords := p.w.Cols * p.Sinks[0].Words
	values := p.scratch(p.w.Rows * rowWords)
	d := p.launchKernel(p.spread(storing), backend.Output{Row: rowWords})
	d.Bindings[len(d.Bindings)-1] = writing(values)

	if p.w.Cols <= rankedCols || p.points()*float64(p.w.Cols) <= rankedPairs {
		p.planRanking(values)
	} else {
		p.planDigits(values)
	}
}

// planRanking has each key find its place by counting the others.
func (p *planner) planRanking(values Binding) {
	out, start := p.bind(p.w.Outputs[0].View)
	first, _, last := p.sortLayouts()
	d := p.launchFixed(launch{
		schedule: ranking,
		variant:  variant{from: first, to: last},
		groups:   ceilDiv(p.w.Rows*p.w.Cols, threads),
		args:     args{start: start},
		own:      []Binding{values, writing(out)},
	})
	d.Work = p.points() * float64(p.w.Cols)
}

// sorted is what lies between two passes.
type sorted struct{ keys, riders Binding }

// besideBlock is more than the bytes of workgroup memory that a pass needs beside its counters, or its block.
const besideBlock = 4 << 10

// digitsFor makes a block as large as its counters, whose memory it takes over. In a long row it is twice
// that, which gives longer runs to write and fewer counts to scan.
func (p *planner) digitsFor() variant {
	const longRow = 1 << 22
	switch {
	case p.WorkgroupBytes >= 32<<10+besideBlock && p.w.Cols >= longRow:
		return variant{digitBits: 8, keysPerThread: 32}
	case p.WorkgroupBytes >= 16<<10+besideBlock && p.w.Cols > threads*8:
		return variant{digitBits: 8, keysPerThread: 16}
	}
	return variant{digitBits: 7, keysPerThread: 8}
}

// radixSort describes a sort of some rows as long as the window's, by the low bits of their keys.
type radixSort struct {
	rows, bits           int
	first, between, last layout
	// It overwrites values, and writes out from the word start on.
	values, out Binding
	start       int
}

func (p *planner) planDigits(values Binding) {
	s := radixSort{rows: p.w.Rows, bits: 32, values: values}
	s.first, s.between, s.last = p.sortLayouts()
	s.out, s.start = p.bind(p.w.Outputs[0].View)
	p.sortByDigits(s)
}

// sortByDigits takes one digit after another from the last. Each pass counts the
// digits of every block, scans the counts, and moves each block's keys.
func (p *planner) sortByDigits(s radixSort) {
	n := s.rows * p.w.Cols
	digits := p.digitsFor()
	digits.isLarge = n >= manyKeys
	digitBits, blocks := digits.digitBits, ceilDiv(p.w.Cols, threads*digits.keysPerThread)
	groups := s.rows * blocks
	counts := p.scratch(groups << digitBits)
	reads, between := s.first, s.between
	riders := 1 // an array that is not wanted is bound to a word, and never touched
	if between == apart {
		riders = n
	}
	from, to := sorted{s.values, p.scratch(riders)}, sorted{p.scratch(n), p.scratch(riders)}
	for shift := 0; shift < s.bits; shift += digitBits {
		l := launch{
			schedule: countingDigits,
			variant:  digits,
			groups:   groups,
			args:     args{digitShift: shift, blocksPerRow: blocks},
			own:      []Binding{from.keys, writing(counts)},
		}
		if reads == inPairs {
			l.variant.from = inPairs
		}
		p.launchFixed(l)
		p.scanInPlace(counts, groups<<digitBits)

		l.schedule, l.variant.from, l.variant.to = scatteringDigits, reads, between
		if shift+digitBits >= s.bits {
			l.variant.to, to.keys, l.args.start = s.last, s.out, s.start
		}
		l.own = []Binding{from.keys, from.riders, counts, writing(to.keys), writing(to.riders)}
		p.launchFixed(l).Work = float64(n) * digitCost
		from, to, reads = to, from, between
	}
}

// sortRoom is the words for the counters of all squads, or for a block.
func (w *writer) sortRoom() int {
	const squads = 16 // as in scatter_digits.wgsl
	return max(squads*(1<<w.digitBits+1), threads*w.keysPerThread)
}
