package cpu

import (
	"math"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// tally takes the points of each group in the order of their columns, so that all schedules agree.
func (j *job) tally() {
	var kinds []*tallyKind
	for n := range j.Sinks {
		kinds = append(kinds, j.tallyKindOf(&j.Sinks[n]))
	}
	use := tableUse{entryWords(kinds), j.members}
	switch {
	case kinds[0] == floatTally && j.suitsStrips():
		floatSums.sumStrips(j)
	case kinds[0] == doubleTally && j.suitsStrips():
		doubleSums.sumStrips(j)
	case j.suitsDealing(use) && j.byDealing(use, func(w *worker, b bucket) { w.tallyBucket(kinds, b) }) == nil:
	default:
		j.eachLeaf(func(w *worker, row, leaf int) { w.tallyLeaf(kinds, row, leaf) })
	}
}

func (j *job) tallyKindOf(sink *fuse.Sink) *tallyKind {
	switch {
	case len(sink.Values) == 1:
		return countTally
	case sink.Greatest:
		return greatestTally
	case len(sink.Values) == 3:
		return longTallies[truth(sink.Signed)]
	}
	switch j.Body.Nodes[j.Body.Results[sink.Values[1]]].Type {
	case ir.Float:
		return floatTally
	case ir.Double:
		return doubleTally
	}
	return wordTallies[truth(sink.Signed)]
}

func truth(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// tallyTables has a table for each sink, with an entry for each of some groups and one for the points that are
// left out.
type tallyTables struct {
	kinds   []*tallyKind
	entries [][]uint32
	groups  int
	// skipsIntegers says that the sinks with addends are added up elsewhere.
	skipsIntegers bool
}

func entryWords(kinds []*tallyKind) (words int) {
	for _, kind := range kinds {
		words += kind.entryWords
	}
	return words
}

// withTables lends use tables of zeros. If they cannot be had it stops the job.
func (j *job) withTables(kinds []*tallyKind, groups int, use func(t tallyTables)) {
	// An even length keeps each table aligned, and the gap keeps their entries in different sets of the cache.
	const gap = 16
	withSums(j, product(entryWords(kinds), groups/2+1)+gap*len(kinds), func(all []uint64) {
		t, words := tallyTables{kinds: kinds, groups: groups}, tile.As[uint32](all)
		for _, kind := range kinds {
			t.entries = append(t.entries, words[:kind.entryWords*(groups+1)])
			words = words[2*(kind.entryWords*(groups/2+1)+gap):]
		}
		use(t)
	})
}

// withSums lends use n zeros to add to. If they cannot be had it stops the job.
func withSums[T any](j *job, n int, use func(sums []T)) {
	var sum T
	block, err := borrow(product(int(unsafe.Sizeof(sum))/4, n+1))
	if err != nil {
		j.fail(err)
		return
	}
	sums := asWide[T](block.Words, n)
	j.inChunks(n, func(from, to int) { clear(sums[from:to]) })
	use(sums)
	block.Release()
}

// add takes in the points from one position up to another.
func (t tallyTables) add(p keyedPoints, from, to int) {
	keys, columns := p[0][from:to], p[1:]
	for n, kind := range t.kinds {
		var values [2][]uint32
		for k := range kind.values {
			values[k] = columns[k][from*kind.valueWords : to*kind.valueWords]
		}
		if !t.skipsIntegers || kind.addends == nil {
			kind.add(t.entries[n], keys, values[0], values[1])
		}
		columns = columns[kind.values:]
	}
}

// addUnlessLeftOut takes in the first n points. It skips runs that are left out, each of which would wait for the last.
func (t tallyTables) addUnlessLeftOut(p keyedPoints, n int) {
	const run = 16
	from, runs := 0, tile.As[[run / 2]uint64](p[0][:n])
	if p[0][0]&p[0][n/2] != fuse.NoGroup { // there are then few such runs, and looking for them would not pay
		runs = nil
	}
	for k := range runs {
		if at := k * run; areLeftOut(&runs[k]) {
			if from < at {
				t.add(p, from, at)
			}
			from = at + run
		}
	}
	t.add(p, from, n)
}

// areLeftOut takes keys in pairs. [fuse.NoGroup] has all bits set.
func areLeftOut(p *[8]uint64) bool {
	return p[0] == math.MaxUint64 && p[1]&p[2]&p[3]&p[4]&p[5]&p[6]&p[7] == math.MaxUint64
}

// write gives the items of a leaf, from some group on.
func (t tallyTables) write(w *worker, row, leaf, first int) {
	for n, kind := range t.kinds {
		words := w.Sinks[n].Words
		items := w.output(n, row)[(leaf*w.Items+first)*words:]
		w.inChunks(t.groups, func(from, to int) {
			kind.write(items[from*words:to*words], t.entries[n][from*kind.entryWords:to*kind.entryWords])
		})
	}
}

func (w *worker) table(row, leaf int) []uint32 {
	size := w.Items * w.Sinks[0].Words
	return w.output(0, row)[leaf*size:][:size]
}

func (w *worker) tallyLeaf(kinds []*tallyKind, row, leaf int) {
	col, n := w.leafSpan(leaf)
	w.withTables(kinds, w.Items, func(t tallyTables) {
		if at := (point{row: row, col: col}); w.suitsVectors(kinds, n) {
			w.tallyByVectors(t, at, n)
		} else {
			w.eachKeyed(at, n, w.tallyBlock(), t.addUnlessLeftOut)
		}
		t.write(w, row, leaf, 0)
	})
}

func (w *worker) tallyBucket(kinds []*tallyKind, b bucket) {
	w.withTables(kinds, b.groups, func(t tallyTables) {
		for from, to := range b.spans {
			t.add(b.points, from, to)
		}
		t.write(w, b.row, b.leaf, b.first)
	})
}

// tallyBlock is how many points fit the nearest cache with their values.
func (w *worker) tallyBlock() int { return max(blockPoints/len(w.Sinks)/w.lanes, 2) * w.lanes }
