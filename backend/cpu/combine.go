package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/scratch"
)

// combine gives each leaf a table of its own. A state whose values each take one exact primitive is updated
// in its cell. Any other is merged by the machine, in pairs.
func (j *job) combine() {
	ofLeaf, ofBucket := combineLeaf[uint32], combineBucket[uint32]
	if j.laneWords == 2 {
		ofLeaf, ofBucket = combineLeaf[uint64], combineBucket[uint64]
	}
	// The buckets decide which pairs meet. That can change bits, which threads and lack of memory must not.
	const typicalThreads = 16
	use := tableUse{j.cellWords(), typicalThreads}
	if j.updatesCells() {
		use.threads = j.members
	}
	if !j.suitsDealing(use) {
		j.eachLeaf(ofLeaf)
	} else if err := j.byDealing(use, ofBucket); err != nil {
		j.fail(err)
	}
}

// cellWords returns those of the cells of one group.
func (k *kernel) cellWords() int { return 2 * k.laneWords * len(k.state) }

// updatesCells reports which of those a Combine does.
func (k *kernel) updatesCells() bool { return k.updates[0] != nil && !k.rounds }

// laneBits holds a lane of the machine.
type laneBits interface{ uint32 | uint64 }

// cell holds one value of a group's state, if it has been visited an odd number of times.
type cell[L laneBits] struct{ value, visits L }

func (c *cell[L]) isFull() bool { return c.visits%2 == 1 }

// cellTable has, for each value of the state, a cell for each group and one for the points that are left out.
type cellTable[L laneBits] [][]cell[L]

// combiner reduces one leaf, or one bucket of it.
type combiner[L laneBits] struct {
	*worker
	groups int
	// tiers are tables, each of which holds earlier elements than the one before: see [combiner.retire].
	tiers    []cellTable[L]
	borrowed []*scratch.Block
	// keys and values are those of some elements. The rest is room for pairs of them.
	keys                  []L
	pairKeys              [2][]L
	values, held, arrived [][]L
}

func combineLeaf[L laneBits](w *worker, row, leaf int) {
	c := newCombiner[L](w, w.Items)
	defer c.release()
	if !c.addTier() {
		return
	}
	s := w.sweeper(values, alongCols)
	s.aimLine(0, tile.As[uint32](c.keys))
	for v, lanes := range c.values {
		s.aimLine(1+v, tile.As[uint32](lanes))
	}
	col, n := w.leafSpan(leaf)
	for done := 0; done < n && !w.Stopped(); done += blockPoints {
		count := min(blockPoints, n-done)
		s.line(point{row: row, col: col + done}, count)
		c.takeIn(count)
	}
	c.joinTiers()
	c.write(w.table(row, leaf), 0)
}

func combineBucket[L laneBits](w *worker, b bucket) {
	c := newCombiner[L](w, b.groups)
	defer c.release()
	if !c.addTier() {
		return
	}
	count := 0
	for from, to := range b.spans {
		for from < to && !w.Stopped() {
			n := copy(c.keys[count:blockPoints], tile.As[L](b.points[0])[from:to])
			for v, lanes := range c.values {
				copy(lanes[count:], tile.As[L](b.points[1+v])[from:from+n])
			}
			if from, count = from+n, count+n; count == blockPoints {
				c.takeIn(count)
				count = 0
			}
		}
	}
	c.takeIn(count)
	c.joinTiers()
	c.write(w.table(b.row, b.leaf), b.first)
}

// takeIn adds the first n elements to the cells.
func (c *combiner[L]) takeIn(n int) {
	if c.updatesCells() {
		c.update(n)
	} else {
		c.merge(n)
	}
}

func newCombiner[L laneBits](w *worker, groups int) *combiner[L] {
	c, size := &combiner[L]{worker: w, groups: groups}, blockPoints+w.lanes
	room := tile.As[L](w.scratch(3 * (1 + len(w.state)) * size * w.laneWords))
	next := func() (lanes []L) {
		lanes, room = room[:size], room[size:]
		return lanes
	}
	c.keys, c.pairKeys = next(), [2][]L{next(), next()}
	for range w.state {
		c.values, c.held, c.arrived = append(c.values, next()), append(c.held, next()), append(c.arrived, next())
	}
	return c
}

// addTier stops the job if there is no memory for one.
func (c *combiner[L]) addTier() (ok bool) {
	groups := c.groups + 1
	block, err := borrow(product(c.cellWords(), groups+1))
	if err != nil {
		c.fail(err)
		return false
	}
	var table cellTable[L]
	for v, value := range c.state {
		cells := asWide[cell[L]](block.Words, groups*len(c.state))[v*groups:][:groups]
		empty := cell[L]{value: L(value.identity.Bits(2))}
		c.inChunks(groups, func(from, to int) {
			for group := from; group < to; group++ {
				cells[group] = empty
			}
		})
		table = append(table, cells)
	}
	c.tiers, c.borrowed = append(c.tiers, table), append(c.borrowed, block)
	return true
}

func (c *combiner[L]) release() {
	for _, block := range c.borrowed {
		block.Release()
	}
}

// write gives the items of a leaf, from some group on.
func (c *combiner[L]) write(items []uint32, firstGroup int) {
	words := c.Sinks[0].Words
	items = items[firstGroup*words:]
	c.inChunks(c.groups, func(from, to int) {
		for v, cells := range c.tiers[0] {
			first, last := 1+c.state[v].word, c.state[v].word+c.state[v].words
			identity := c.state[v].identity.Bits(2)
			for group := from; group < to; group++ {
				item, key, value := items[group*words:], uint32(firstGroup+group), uint64(cells[group].value)
				if !cells[group].isFull() {
					key, value = fuse.NoGroup, identity
				}
				item[0], item[last], item[first] = key, uint32(value>>32), uint32(value)
			}
		}
	})
}
