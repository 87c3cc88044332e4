package cpu

import (
	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/fuse"
)

// The machine merges many pairs at once, so they must not depend on each other. A pass over some elements finds
// such pairs: an element waits in its group's cell if that is empty, and otherwise leaves with the one that
// waited. The merged pairs are the elements of the next pass. That goes the other way, since what still waits now
// comes after them. Each pair makes one state of two, so all passes together take two steps for each element,
// whatever the keys.

// merge takes in the first n elements.
func (c *combiner[L]) merge(n int) {
	for tier := 0; n > 0 && (tier < len(c.tiers) || c.addTier()); tier++ {
		c.mergeInPairs(c.tiers[tier], n, true)
		if !c.rounds {
			return
		}
		n = c.retire(c.tiers[tier], n)
	}
}

// mergeInPairs merges the first n elements into a table. They go forward from what it holds, or else backward.
func (c *combiner[L]) mergeInPairs(table cellTable[L], n int, isForward bool) {
	keys := c.keys[:n]
	for pass := 0; ; pass++ {
		pairKeys, first := c.pairKeys[pass%2][:len(keys)], 0
		for v, cells := range table {
			first = pairUp(cells, keys, c.values[v], pairKeys, c.held[v], c.arrived[v])
		}
		if first == len(keys) {
			return
		}
		if isForward {
			c.mergePairs(c.held, c.arrived, first, len(keys))
		} else {
			c.mergePairs(c.arrived, c.held, first, len(keys))
		}
		keys, isForward = pairKeys[first:], !isForward
	}
}

// pairUp is a pass for one value of the state. It fills pairKeys, held and arrived from the number of keys
// downward, and returns the position of the last pair. It has no branch that depends on the data.
func pairUp[L laneBits](cells []cell[L], keys, values, pairKeys, held, arrived []L) int {
	n, leftOut := len(keys), uint32(len(cells)-1)
	values, pairKeys, held, arrived = values[:n], pairKeys[:n], held[:n], arrived[:n]
	cells[leftOut].visits = 0
	next := n - 1
	for k, key := range keys {
		group := min(uint32(key), leftOut)
		c, counts := &cells[group], L((group-leftOut)>>31)
		was, value := *c, values[k]
		*c = cell[L]{value, was.visits + counts}
		pairKeys[next], held[next], arrived[next] = key, was.value, value
		next -= int(was.visits % 2)
	}
	return next + 1
}

// mergePairs makes elements of the pairs from one position up to another.
func (c *combiner[L]) mergePairs(earlier, later [][]L, from, to int) {
	m, tiles := c.sweeper(merging, alongCols), ceilDiv(to-from, c.lanes)
	for v := range c.state {
		for side, lanes := range [][]L{earlier[v], later[v]} {
			if c.pads {
				spare := tile.As[uint32](lanes[to : from+tiles*c.lanes])
				tile.FillPairs(spare, tile.PairOf(uint64(lanes[from]), c.laneWords))
			}
			m.SetTiles(m.own+side*len(c.state)+v, tile.As[uint32](lanes[from:]), c.tileWords, tiles)
		}
		m.SetOutput(v, tile.As[byte](c.values[v]), 4*c.tileWords, tiles)
	}
	m.Run(tiles, c.job)
}

// retire keeps chains of rounding short. It takes the states that have been merged often out of the cells
// of the first n keys, and returns how many they are. They are then the elements for the next tier.
func (c *combiner[L]) retire(table cellTable[L], n int) (retired int) {
	const mostVisits = 2 * fuse.MaxChain
	cells := table[0]
	for _, key := range c.keys[:n] {
		if group := min(uint32(key), uint32(len(cells)-1)); cells[group].visits > mostVisits {
			c.take(table, int(group), retired)
			retired++
		}
	}
	return retired
}

// take empties the cells of a group into the element at some position.
func (c *combiner[L]) take(table cellTable[L], group, at int) {
	c.keys[at] = L(group)
	for v, cells := range table {
		c.values[v][at], cells[group].visits = cells[group].value, 0
	}
}

// joinTiers merges all into the first.
func (c *combiner[L]) joinTiers() {
	for tier := len(c.tiers) - 1; tier > 0; tier-- {
		for first := 0; first < c.groups && !c.Stopped(); first += blockPoints {
			n, cells := 0, c.tiers[tier][0]
			for group := first; group < min(first+blockPoints, c.groups); group++ {
				if cells[group].isFull() {
					c.take(c.tiers[tier], group, n)
					n++
				}
			}
			c.mergeInPairs(c.tiers[tier-1], n, false)
		}
	}
}
