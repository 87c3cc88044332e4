package cpu

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

func (j *job) best() {
	if j.Term == nil {
		j.eachLeaf((*worker).bestOfLine)
		return
	}
	strips := ceilDiv(j.Rows, j.lanes)
	j.parallel(strips*j.leaves, func(w *worker, task int) { w.bestOfStrip(task%strips, task/strips) })
}

// keeper gathers candidates for the best k, and now and then drops all but those.
type keeper struct {
	// bar is the least key that is of no use any more.
	bar uint64
	// order holds a key and, in its low half, a position in payloads. Among equal keys, earlier columns have lower ones.
	order           []uint64
	payloads, spare []uint32
}

func (w *worker) startKeepers(count int) []keeper {
	w.keepers = slices.Grow(w.keepers[:0], count)[:count]
	for n := range w.keepers {
		k := &w.keepers[n]
		k.bar, k.order, k.payloads = math.MaxUint64, k.order[:0], k.payloads[:0]
	}
	return w.keepers
}

func (k *keeper) add(key, payload uint32, want int) {
	k.order = append(k.order, uint64(key)<<32|uint64(len(k.payloads)))
	k.payloads = append(k.payloads, payload)
	if len(k.order) == 2*want+8 {
		k.trim(want)
		k.bar = k.order[want-1] >> 32
	}
}

func (k *keeper) trim(want int) {
	slices.Sort(k.order)
	k.order, k.spare = k.order[:min(want, len(k.order))], k.spare[:0]
	for rank, entry := range k.order {
		k.order[rank] = entry>>32<<32 | uint64(rank)
		k.spare = append(k.spare, k.payloads[uint32(entry)])
	}
	k.payloads, k.spare = k.spare, k.payloads
}

func (k *keeper) write(items []uint32) {
	k.trim(len(items) / 2)
	tile.Fill(items, math.MaxUint32)
	for rank, entry := range k.order {
		items[2*rank], items[2*rank+1] = uint32(entry>>32), k.payloads[rank]
	}
}

func (w *worker) bestOfLine(row, leaf int) {
	col, n := w.leafSpan(leaf)
	k := &w.startKeepers(1)[0]
	w.eachBlock(point{row: row, col: col}, n, func(keys, payloads []uint32) {
		for at, key := range keys {
			if uint64(key) < k.bar {
				k.add(key, payloads[at], w.Items)
			}
		}
	})
	k.write(w.table(row, leaf))
}

func (w *worker) bestOfStrip(strip, leaf int) {
	col, n := w.leafSpan(leaf)
	sw := w.strip(alongRows, strip, w.Rows, col, n)
	keepers := w.startKeepers(sw.lanes)
	w.eachStep(sw, func(keys, payloads []uint32) {
		for lane, key := range keys {
			if k := &keepers[lane]; uint64(key) < k.bar {
				k.add(key, payloads[lane], w.Items)
			}
		}
	})
	for lane := range keepers {
		keepers[lane].write(w.table(sw.origin.row+lane, leaf))
	}
}
