package cpu

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/sorting"
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

func (j *job) best() {
	if j.stored[0].Bytes == 8 {
		bestBy[uint64](j)
	} else {
		bestBy[uint32](j)
	}
}

func bestBy[Key sorting.Key](j *job) {
	if j.sortsForBest() {
		bestOfShortRows[Key](j)
	} else {
		j.eachLeaf(bestOfLine[Key])
	}
}

type entry struct {
	key     uint64
	payload uint32
}

func (c entry) beats(other entry) bool {
	return c.key < other.key || c.key == other.key && c.payload < other.payload
}

// keeper holds the best k points so far of a row of pairs, whose search needs the lowest bar at all times.
type keeper struct {
	// bar is such that no greater key is of use any more.
	bar uint64
	// heap has the worst first, once it is full.
	heap []entry
}

func (w *worker) startKeepers(count int) []keeper {
	w.keepers = slices.Grow(w.keepers[:0], count)[:count]
	for n := range w.keepers {
		k := &w.keepers[n]
		k.bar, k.heap = math.MaxUint64, k.heap[:0]
	}
	return w.keepers
}

func (k *keeper) add(c entry, want int) {
	switch {
	case len(k.heap) < want:
		if k.heap = append(k.heap, c); len(k.heap) < want {
			return
		}
		k.makeHeap()
	case c.beats(k.heap[0]):
		siftDown(k.heap, 0, c)
	}
	k.bar = k.heap[0].key
}

// moveOn is for when all further points lie in later columns, and so lose to an equal key.
func (k *keeper) moveOn(want int) {
	if len(k.heap) == want {
		k.bar = max(k.heap[0].key, 1) - 1
	}
}

func (k *keeper) makeHeap() {
	for at := len(k.heap)/2 - 1; at >= 0; at-- {
		siftDown(k.heap, at, k.heap[at])
	}
}

// siftDown puts c in the place of the entry at some position, or below it.
func siftDown(heap []entry, at int, c entry) {
	for child := 2*at + 1; child < len(heap); child = 2*at + 1 {
		if child+1 < len(heap) && heap[child].beats(heap[child+1]) {
			child++
		}
		if !c.beats(heap[child]) {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = c
}

// write empties the heap into items of two or three words.
func (k *keeper) write(items []uint32, words int) {
	tile.Fill(items[len(k.heap)*words:], math.MaxUint32)
	k.makeHeap()
	for rank := len(k.heap) - 1; rank >= 0; rank-- {
		k.heap[0].write(items[rank*words:][:words])
		siftDown(k.heap[:max(rank, 1)], 0, k.heap[rank])
	}
}

// write fills an item of two or three words.
func (c entry) write(item []uint32) {
	item[0] = uint32(c.key >> 32)
	item[len(item)-2], item[len(item)-1] = uint32(c.key), c.payload
}

func bestOfLine[Key sorting.Key](w *worker, row, leaf int) {
	list, ok := w.shortlist.(*sorting.Shortlist[Key])
	if !ok {
		list = new(sorting.Shortlist[Key])
		w.shortlist = list
	}
	list.Start(w.alone(), w.Items)
	col, n := w.leafSpan(leaf)
	w.eachBlock(point{row: row, col: col}, n, func(keys, payloads []uint32) {
		list.Offer(tile.As[Key](keys), payloads)
	})
	keys, payloads, order := list.Winners()
	if !w.Stopped() {
		writeWinners(w, row, leaf, keys, payloads, order)
	}
}

// writeWinners fills the items of a leaf with the keys and payloads that an order lists.
func writeWinners[Key sorting.Key](w *worker, row, leaf int, keys []Key, payloads, order []uint32) {
	items, words := w.table(row, leaf), w.Sinks[0].Words
	for rank, at := range order {
		entry{uint64(keys[at]), payloads[at]}.write(items[rank*words:][:words])
	}
	tile.Fill(items[len(order)*words:], math.MaxUint32)
}

func bestOfStrip[Key uint32 | uint64](w *worker, sw sweep) {
	keepers := w.startKeepers(sw.lanes)
	w.selectFrom(sw, keeping[Key]{})
	for lane := range keepers {
		keepers[lane].write(w.table(sw.origin.row+lane, sw.origin.col/w.Leaf), w.Sinks[0].Words)
	}
}

// keeping is the selector of a Best sink. It has a keeper for each lane of the strip.
type keeping[Key uint32 | uint64] struct{}

func (keeping[Key]) takeColumns(w *worker, sw sweep) {
	keepers := w.keepers
	w.eachStep(sw, func(keys, payloads []uint32) {
		for lane, key := range tile.As[Key](keys) {
			if k := &keepers[lane]; uint64(key) <= k.bar {
				k.add(entry{uint64(key), payloads[lane]}, w.Items)
				k.moveOn(w.Items)
			}
		}
	})
}

func (keeping[Key]) takeCandidates(w *worker, found []candidate) {
	s := w.sweeper(values, scattered)
	b := w.aimScatteredBlock(s, 1)
	s.bindCandidates()
	for batch := range slices.Chunk(found, w.lanes) {
		s.setLanes(w.search.strip.origin.row, batch, false)
		s.Run(1, w.job)
		for lane, c := range batch {
			w.keepers[c.lane].add(entry{uint64(tile.As[Key](b[0])[lane]), b[1][lane]}, w.Items)
		}
	}
}
