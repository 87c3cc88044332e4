package sorting

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// Order sets each row of order to the columns of its keys, in ascending order of those. Equal keys keep theirs.
// Order may be the memory of keys of one word. It overwrites items, which are as many as the keys, and spare,
// which is as long as a row. Threads share only a single row.
func Order[K Key](t *Team, order []uint32, keys []K, items, spare []uint64, cols int) {
	lowest, highest := K(0), ^K(0)
	if tile.KeyWords[K]() == 2 || cols > longestRun {
		lowest, highest = spanOf(t, keys)
	}
	p := packing[K]{lowest: lowest, cols: cols, colBits: uint(bits.Len(uint(cols - 1)))}
	itemBits := uint(bits.Len64(uint64(highest-lowest))) + p.colBits
	if itemBits <= 32 {
		orderBy(t, p, order, keys, tile.As[uint32](items)[:len(keys)], tile.As[uint32](spare))
		return
	}
	p.dropped = max(itemBits, 64) - 64
	orderBy(t, p, order, keys, items, spare)
}

// packing makes an item of a key and its column. That has the key's distance from the lowest, but for
// the last few bits if they do not fit.
type packing[K Key] struct {
	lowest           K
	cols             int
	colBits, dropped uint
}

func spanOf[K Key](t *Team, keys []K) (lowest, highest K) {
	var mu sync.Mutex
	lowest = ^K(0)
	t.inChunks(len(keys), func(from, to int) {
		low, high := ^K(0), K(0)
		for _, key := range keys[from:to] {
			low, high = min(low, key), max(high, key)
		}
		mu.Lock()
		lowest, highest = min(lowest, low), max(highest, high)
		mu.Unlock()
	})
	return lowest, highest
}

func orderBy[K, Item Key](t *Team, p packing[K], order []uint32, keys []K, items, spare []Item) {
	t.inChunks(len(keys), func(from, to int) {
		for col := from % p.cols; from < to; col = 0 {
			n := min(p.cols-col, to-from)
			pack(&p, items[from:][:n], keys[from:][:n], col)
			from += n
		}
	})
	Sort(t, items, spare, p.cols)
	switch {
	case p.dropped == 0:
	case len(keys) == p.cols:
		shareTies(t, p, items, spare, keys)
	default:
		s := hire[Item](t)
		for first := 0; first < len(keys) && !t.Job.Stopped(); first += p.cols {
			breakTies(s, p, items[first:][:p.cols], spare, keys[first:][:p.cols])
		}
		s.finish()
	}
	t.inChunks(len(keys), func(from, to int) { unpack(order[from:to], items[from:to], 1<<p.colBits-1) })
}

func pack[K, Item Key](p *packing[K], items []Item, keys []K, firstCol int) {
	// On x86 two shifts by a variable would take turns in one register.
	lowest, dropped, places := p.lowest, p.dropped%64, uint64(1)<<p.colBits
	for k, key := range keys[:len(items)] {
		items[k] = Item(uint64(key-lowest)>>dropped*places) | Item(firstCol+k)
	}
}

func unpack[Item Key](cols []uint32, items []Item, mask uint32) {
	for k, item := range items[:len(cols)] {
		cols[k] = uint32(item) & mask
	}
}

// shareTies is breakTies for one row, which it cuts between runs.
func shareTies[K, Item Key](t *Team, p packing[K], items, spare []Item, keys []K) {
	lastCol, chunk, cuts := Item(1)<<p.colBits-1, t.chunkOf(len(items)), []int{0}
	for cut := chunk; cut < len(items); cut += chunk {
		rest, isEnd := slices.BinarySearch(items[cut:], items[cut-1]|lastCol)
		if cut += rest; isEnd {
			cut++
		}
		cuts = append(cuts, cut)
	}
	cuts = append(cuts, len(items))
	t.each(len(cuts)-1, func(k int) {
		s := hire[Item](t)
		breakTies(s, p, items[cuts[k]:cuts[k+1]], spare[cuts[k]:cuts[k+1]], keys)
		s.finish()
	})
}

// breakTies sorts each run of items that differ only in their columns again, by the bits that were dropped.
func breakTies[K, Item Key](s *sorter[Item], p packing[K], items, spare []Item, keys []K) {
	lastCol := Item(1)<<p.colBits - 1
	for end := 1; end < len(items); end++ {
		if end%stride == 0 && s.team.Job.Stopped() {
			return
		}
		if items[end]^items[end-1] > lastCol {
			continue
		}
		first, leading := end-1, items[end]
		for end = first; end < len(items) && items[end]^leading <= lastCol; end++ {
			if end%stride == 0 && s.team.Job.Stopped() {
				return
			}
			col := items[end] & lastCol
			items[end] = Item((keys[col]-p.lowest)&(1<<p.dropped-1))<<p.colBits | col
		}
		if run := items[first:end]; !slices.IsSorted(run) {
			s.sortRows(run, spare, len(run))
		}
	}
}

// SortLong is [Sort], after which each key has its high word first.
func SortLong(t *Team, keys, spare []uint64, cols int) {
	Sort(t, keys, spare, cols)
	t.inChunks(len(keys), func(from, to int) {
		for k, key := range keys[from:to] {
			keys[from+k] = bits.RotateLeft64(key, 32)
		}
	})
}

// SortWithRiders is [SortLong] by the high words alone, which keeps the order of equals. It overwrites riders,
// which are as many as the items.
func SortWithRiders(t *Team, items, spare []uint64, riders []uint32, cols int) {
	t.inChunks(len(items), func(from, to int) {
		for k := from; k < to; k++ {
			riders[k], items[k] = uint32(items[k]), items[k]>>32<<32|uint64(k)
		}
	})
	Sort(t, items, spare, cols)
	t.inChunks(len(items), func(from, to int) {
		for k, item := range items[from:to] {
			items[from+k] = item>>32 | uint64(riders[uint32(item)])<<32
		}
	})
}
