package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// keyedPoints is what a Tally or a Combine takes in: a column of keys, and then one for each value of each sink.
type keyedPoints [][]uint32

// memory returns all columns, which must follow each other.
func (p keyedPoints) memory() []uint32 { return p[0][:len(p)*len(p[0])] }

// wordsOfKeyed returns those that a point has in each such column.
func (k *kernel) wordsOfKeyed() (words []int) {
	if k.Kind() == fuse.Combine { // whose values stay in lanes
		return slices.Repeat([]int{k.laneWords}, 1+len(k.state))
	}
	for _, item := range k.stored {
		words = append(words, item.Bytes/4)
	}
	return words
}

// columnWords is the room for a column of a block. The gap keeps the columns in different sets of the cache.
func (w *worker) columnWords(block int) int {
	const mostItemWords = 2
	return mostItemWords*(block+w.lanes) + cacheLineWords
}

// eachKeyed hands visit n points of a row, a block at a time. The columns follow each other in memory.
func (w *worker) eachKeyed(at point, n, block int, visit func(p keyedPoints, count int)) {
	size := w.columnWords(block)
	s := w.sweeper(values, alongCols)
	room := asWide[uint64](w.scratch(len(w.keyedWords)*size+1), len(w.keyedWords)*size/2)
	var p keyedPoints
	for k := range w.keyedWords {
		p = append(p, tile.As[uint32](room)[k*size:][:size])
		s.aimLine(k, p[k])
	}
	for done := 0; done < n && !w.Stopped(); done += block {
		count := min(block, n-done)
		s.line(at.plus(nextCol, done), count)
		visit(p, count)
	}
}
