package vulkan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// firstFit is what take should find, among bytes that are each marked.
func firstFit(isTaken []bool, size, alignment uint64) (span, bool) {
	for offset := uint64(0); offset+size <= uint64(len(isTaken)); offset += alignment {
		if !slices.Contains(isTaken[offset:offset+size], true) {
			return span{offset, offset + size}, true
		}
	}
	return span{}, false
}

func TestSpaceDealsOutEachByteOnce(t *testing.T) {
	const size = 1000
	random, s, isTaken := rand.New(rand.NewPCG(1, 2)), newSpace(size), make([]bool, size)
	var held []span
	mark := func(s span, as bool) { copy(isTaken[s.offset:], slices.Repeat([]bool{as}, int(s.end-s.offset))) }
	for turn := 0; turn < 5000 || len(held) > 0; turn++ {
		if k := random.IntN(40); k < len(held) {
			s.give(held[k])
			mark(held[k], false)
			held = slices.Delete(held, k, k+1)
		} else if turn < 5000 {
			bytes, alignment := 1+random.Uint64N(100), uint64(1)<<random.IntN(6)
			want, fits := firstFit(isTaken, bytes, alignment)
			if got, ok := s.take(bytes, alignment); got != want || ok != fits {
				t.Fatalf("turn %d takes %v, want %v", turn, got, want)
			}
			if mark(want, true); fits {
				held = append(held, want)
			}
		}
		if s.isEmpty() != (len(held) == 0) {
			t.Fatalf("with %d spans held, the gaps are %v", len(held), s.gaps)
		}
	}
}
