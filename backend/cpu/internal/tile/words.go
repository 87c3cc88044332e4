package tile

import "unsafe"

type float interface{ float32 | float64 }

// Aligned returns n words that start at a cache line.
func Aligned(n int) []uint32 {
	const line = CacheLine / 4
	words := make([]uint32, n+line)
	skip := -int(uintptr(unsafe.Pointer(&words[0]))/4) & (line - 1)
	return words[skip : skip+n : skip+n]
}

// CacheLine is the number of bytes in a line of the cache.
const CacheLine = 64

// As returns the same memory as elements of another type, which has no pointers.
// The last word of an input can reach past its allocation, which the race detector must not check.
//
//go:nocheckptr
func As[T, From any](memory []From) []T {
	var to T
	var from From
	count := uintptr(len(memory)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), count)
}

// Fill sets every word of dst.
func Fill(dst []uint32, word uint32) { FillPairs(dst, Pair{word, word}) }

// FillPairs sets every two words of dst. If one is left over, it gets the first of the pair.
func FillPairs(dst []uint32, pair Pair) {
	const byHand = 32
	if len(dst)%2 == 1 {
		dst[len(dst)-1] = pair[0]
	}
	pairs := As[Pair](dst)
	for k := range pairs[:min(len(pairs), byHand)] {
		pairs[k] = pair
	}
	for done := byHand; done < len(pairs); done *= 2 {
		copy(pairs[done:], pairs[:done])
	}
}

// Pair is a value as a lane of two words holds it: a Double with its low word first, or any other value twice.
type Pair [2]uint32

// PairOf returns the pair for the bits of a value of one or two words.
func PairOf(bits uint64, words int) Pair {
	return Pair{uint32(bits), uint32(bits >> (32 * (words - 1)))}
}

// PairAt returns the pair for the value that fills one or two words.
func PairAt(words []uint32) Pair { return Pair{words[0], words[len(words)-1]} }

// Bits is the inverse of [PairOf].
func (p Pair) Bits(words int) uint64 {
	if words == 1 {
		return uint64(p[0])
	}
	return uint64(p[1])<<32 | uint64(p[0])
}
