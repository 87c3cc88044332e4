package sorting

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// longestRun is the most keys that a network sorts. Lengths are rounded up to a multiple of runStep.
const longestRun, runStep = 128, 4

// lanes sorts short runs by a network, one in each lane of a vector. That takes as long as the longest
// does, so runs of about one length wait for each other in a batch.
type lanes[K Key] struct {
	tile.Routines
	count            int
	batches          [longestRun / batchStep]batch[K]
	vectors, largest []K
	vectorStarts     []int // in words
	networks         *networks
}

// batchStep is how many lengths share a batch.
const batchStep = 32

// batch holds each run in a line, and knows the home where it is to end up.
type batch[K Key] struct {
	homes      [][]K
	lines      []K
	width      int
	lineStarts []int // in words
}

func newLanes[K Key](isa *tile.ISA) lanes[K] {
	words := tile.KeyWords[K]()
	l := lanes[K]{Routines: tile.Routines{ISA: isa}, count: isa.VectorWords / words, networks: networksOf()[isa]}
	l.vectors, l.largest = tile.As[K](tile.Aligned(isa.VectorWords*longestRun)), slices.Repeat([]K{^K(0)}, longestRun)
	for position := range longestRun {
		l.vectorStarts = append(l.vectorStarts, position*isa.VectorWords)
	}
	for n := range l.batches {
		b := &l.batches[n]
		b.width = (n + 1) * batchStep
		b.lines = tile.As[K](tile.Aligned(isa.VectorWords * b.width))
		for lane := range l.count {
			b.lineStarts = append(b.lineStarts, lane*b.width*words)
		}
	}
	return l
}

func (b *batch[K]) line(lane int) []K { return b.lines[lane*b.width:][:b.width] }

func (l *lanes[K]) addRun(home, keys []K) {
	if len(keys) < 2 {
		copy(home, keys)
		return
	}
	l.addTo(&l.batches[(len(keys)-1)/batchStep], home, keys)
}

func (l *lanes[K]) addTo(b *batch[K], home, keys []K) {
	copy(b.line(len(b.homes)), keys)
	if b.homes = append(b.homes, home); len(b.homes) == l.count {
		l.sortBatch(b)
	}
}

// sortRuns sends all that wait home. Shorter ones fill up the batches of longer ones.
func (l *lanes[K]) sortRuns() {
	for n := len(l.batches) - 1; n >= 0; n-- {
		b := &l.batches[n]
		for shorter := n - 1; shorter >= 0; shorter-- {
			for from := &l.batches[shorter]; len(b.homes) > 0 && len(from.homes) > 0; {
				last := len(from.homes) - 1
				l.addTo(b, from.homes[last], from.line(last)[:len(from.homes[last])])
				from.homes[last], from.homes = nil, from.homes[:last]
			}
		}
		if len(b.homes) > 0 {
			l.sortBatch(b)
		}
	}
}

// sortBatch fills each line up with keys that stay behind its own.
func (l *lanes[K]) sortBatch(b *batch[K]) {
	length, words := 0, tile.KeyWords[K]()
	for _, home := range b.homes {
		length = max(length, len(home))
	}
	length = ceilDiv(length, runStep) * runStep
	for lane, home := range b.homes {
		copy(b.line(lane)[len(home):length], l.largest)
	}
	lines, vectors := tile.As[uint32](b.lines), tile.As[uint32](l.vectors)
	runs := tile.Lines{Words: lines, Starts: b.lineStarts, Length: length, ValueWords: words}
	l.Transpose(vectors, l.ISA.VectorWords, runs)
	tile.SortLanes(&l.Routines, l.vectors, l.networks[length/runStep]())
	sorted := tile.Lines{Words: vectors, Starts: l.vectorStarts[:length], Length: l.count, ValueWords: words}
	l.Transpose(lines, b.width*words, sorted)
	for lane, home := range b.homes {
		copy(home, b.line(lane))
	}
	clear(b.homes)
	b.homes = b.homes[:0]
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
