package graph

// table maps 64-bit keys to small numbers. A run of a small flow has no time for Go's maps, and
// one of a long chain none for their cache misses: keys that differ in a few low bits lie close together.
// The zero table is empty.
type table struct {
	cells []cell
	used  int
}

type cell struct {
	key uint64
	// number is one more than what is stored, and 0 in a free cell.
	number int32
}

const fewestCells, neighbours = 16, 128

func mix(hash, next uint64) uint64 {
	hash = (hash ^ next) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// find returns the cell that holds key, or the free one in which it belongs.
func (t *table) find(key uint64) *cell {
	mask := uint64(len(t.cells) - 1)
	for at := mix(0, key/neighbours) + key%neighbours; ; at++ {
		if c := &t.cells[at&mask]; c.number == 0 || c.key == key {
			return c
		}
	}
}

func (t *table) get(key uint64) (number int, ok bool) {
	if t.used == 0 {
		return 0, false
	}
	c := t.find(key)
	return int(c.number) - 1, c.number > 0
}

func (t *table) put(key uint64, number int) {
	if t.used++; 2*t.used > len(t.cells) {
		old := t.cells
		t.cells = make([]cell, max(2*len(old), fewestCells))
		for _, c := range old {
			if c.number > 0 {
				*t.find(c.key) = c
			}
		}
	}
	*t.find(key) = cell{key, int32(number) + 1}
}

// reset keeps the memory, unless most of it has not been needed.
func (t *table) reset() {
	if t.used == 0 {
		return
	}
	if len(t.cells) > 16*t.used+fewestCells {
		t.cells = nil
	}
	clear(t.cells)
	t.used = 0
}
