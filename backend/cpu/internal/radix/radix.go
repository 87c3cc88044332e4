// Package radix sorts unsigned keys by their digits.
//
// A long run is split by its leading digit, on all threads, until the parts fit
// in a cache. Each part is then sorted from its last digit to its first, or by a
// network if it is tiny.
package radix

import (
	"math/bits"
	"unsafe"
)

// Item is what is sorted: a key, or a key in the high half with a word that rides along in the low.
// Items with equal keys keep their order.
type Item interface{ uint32 | uint64 }

const (
	// Short is the most items that are sorted without being split, which takes about a millisecond.
	Short = 1 << 18

	// maxDigitBits keeps the counters, and the lines that they point to, near the processor.
	maxDigitBits = 11
	maxBuckets   = 1 << maxDigitBits
	minDigitBits = 8
)

// counters has an entry for each value of a digit.
type counters [maxBuckets]uint32

func keyOf[T Item](item T) uint32 { return uint32(item >> (8*unsafe.Sizeof(item) - 32)) }

// span is the range of some keys. Digits are taken from a key's distance to the
// lowest, so that keys which lie close together have few.
type span struct{ lowest, highest uint32 }

func spanOf[T Item](items []T) span {
	lowest, highest := items[0], items[0]
	for _, item := range items {
		lowest, highest = min(lowest, item), max(highest, item)
	}
	return span{keyOf(lowest), keyOf(highest)}
}

func (s span) bits() int { return bits.Len32(s.highest - s.lowest) }

// digit is a field of bits in the distance from base to a key.
type digit struct{ base, shift, mask uint32 }

func (d digit) of(key uint32) uint32 { return (key - d.base) >> (d.shift % 32) & d.mask % maxBuckets }

// The two inner loops are functions of their own, which keeps their variables in registers.

//go:noinline
func count[T Item](sizes *counters, items []T, d digit) {
	clear(sizes[:d.mask+1])
	for _, item := range items {
		sizes[d.of(keyOf(item))]++
	}
}

//go:noinline
func scatter[T Item](dst, src []T, next *counters, d digit) {
	for _, item := range src {
		bucket := d.of(keyOf(item))
		at := next[bucket]
		next[bucket] = at + 1
		dst[at] = item
	}
}

// SortShort sorts items, of which there are at most [Short]. It overwrites spare, which is as long.
func SortShort[T Item](items, spare []T) { moveTo(items, sortInCache(items, spare)) }

// sortInCache returns the sorted items, in one or the other of its arguments.
func sortInCache[T Item](items, spare []T) []T {
	if len(items) <= maxNetwork {
		return sortFew(items, spare)
	}
	keys := spanOf(items)
	widest := min(max(bits.Len(uint(len(items))), minDigitBits), maxDigitBits)
	passes := (keys.bits() + widest - 1) / widest
	var next counters
	for pass := range passes {
		width := (keys.bits() + passes - 1) / passes
		d := digit{base: keys.lowest, shift: uint32(pass * width), mask: 1<<width - 1}
		count(&next, items, d)
		var start uint32
		for bucket, size := range next[:d.mask+1] {
			next[bucket] = start
			start += size
		}
		scatter(spare, items, &next, d)
		items, spare = spare, items
	}
	return items
}

func moveTo[T Item](dst, src []T) {
	if len(src) > 0 && &dst[0] != &src[0] {
		copy(dst, src)
	}
}
