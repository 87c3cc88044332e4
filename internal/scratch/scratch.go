// Package scratch lends host memory, so that a warm run allocates nothing that
// grows with its input. What is not borrowed again goes to the collector.
package scratch

import (
	"math/bits"
	"strings"
	"sync"
	"unsafe"
)

// Block is borrowed memory.
type Block struct {
	// Words has the length that was asked for, and any contents.
	Words []uint32
}

// stepsPerDoubling bounds the waste of rounding a size up to its class.
const stepsPerDoubling = 4

var pools [bits.UintSize * stepsPerDoubling]sync.Pool

// Get borrows a block of n words, where n is bounded or has passed [Check].
func Get(n int) *Block {
	if b := reuse(n); b != nil {
		return b
	}
	if b, err := allocate(n); err == nil {
		return b
	}
	return newBlock(n, n)
}

// TryGet is [Check] and then Get. But an idle block needs no check, and no other call can take the memory in between.
func TryGet(n int) (*Block, error) {
	if b := reuse(n); b != nil {
		return b, nil
	}
	return allocate(n)
}

// Take is TryGet for memory that is never given back. It has no spare capacity.
func Take(n int) ([]uint32, error) {
	if b := reuse(n); b != nil {
		return b.Words[:n:n], nil
	}
	if err := Check(n); err != nil {
		return nil, err
	}
	return Make(n), nil
}

// Make returns n words with any contents, where n is bounded or has passed [Check]. Go's make would
// clear them, which takes one thread longer than all take to compute most results. A Builder does not.
func Make(n int) []uint32 {
	if n < 1<<12 {
		return make([]uint32, n)
	}
	var b strings.Builder
	b.Grow(4 * n)
	b.WriteByte(0) // an empty string has no address
	words := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.StringData(b.String()))), n)
	preferHugePages(words)
	return words
}

// Release gives the block back. Its words must not be used again.
func (b *Block) Release() {
	if class, size := classOf(cap(b.Words)); size == cap(b.Words) {
		pools[class].Put(b)
	}
}

func reuse(n int) *Block {
	if uint(n) > mostWords {
		return nil
	}
	class, _ := classOf(n)
	b, ok := pools[class].Get().(*Block)
	if ok {
		b.Words = b.Words[:n]
	}
	return b
}

// allocate rounds n up to its class, so that the block can be lent again, unless only n itself fits.
func allocate(n int) (*Block, error) {
	_, size := classOf(min(n, mostWords))
	if isSmall(n) {
		return newBlock(n, size), nil
	}
	process.Lock()
	defer process.Unlock()
	if uint(n) <= mostWords && process.grant(size) == nil {
		return newBlock(n, size), nil
	}
	if err := process.grant(n); err != nil {
		return nil, err
	}
	return newBlock(n, n), nil
}

func newBlock(n, size int) *Block { return &Block{Words: Make(size)[:n]} }

func classOf(n int) (class, size int) {
	const smallest = 16
	last := max(n, smallest) - 1
	shift := bits.Len(uint(last/stepsPerDoubling)) - 1
	steps := last >> shift // stepsPerDoubling or more, and less than twice that
	return shift*stepsPerDoubling + steps - stepsPerDoubling, (steps + 1) << shift
}
