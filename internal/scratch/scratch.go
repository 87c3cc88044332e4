// Package scratch lends host memory, so that a warm run allocates nothing that
// grows with its input. What is not borrowed again goes to the collector.
package scratch

import (
	"math/bits"
	"sync"
)

// Block is borrowed memory.
type Block struct {
	// Words has the length that was asked for, and any contents.
	Words []uint32
	class int
}

// stepsPerDoubling bounds the waste of rounding a size up to its class.
const stepsPerDoubling = 4

var pools [bits.UintSize * stepsPerDoubling]sync.Pool

// Get borrows a block of n words.
func Get(n int) *Block {
	class, size := classOf(n)
	if b, ok := pools[class].Get().(*Block); ok {
		b.Words = b.Words[:n]
		return b
	}
	return &Block{Words: make([]uint32, n, size), class: class}
}

// Release gives the block back. Its words must not be used again.
func (b *Block) Release() { pools[b.class].Put(b) }

func classOf(n int) (class, size int) {
	const smallest = 16
	last := max(n, smallest) - 1
	shift := bits.Len(uint(last/stepsPerDoubling)) - 1
	steps := last >> shift // stepsPerDoubling or more, and less than twice that
	return shift*stepsPerDoubling + steps - stepsPerDoubling, (steps + 1) << shift
}
