package vulkan

import (
	"cmp"
	"slices"
)

// span is the bytes from offset up to end.
type span struct{ offset, end uint64 }

// space deals out the bytes of a block.
type space struct {
	size uint64
	// gaps are in order, and neither touch nor are empty.
	gaps []span
}

func newSpace(size uint64) space { return space{size: size, gaps: []span{{0, size}}} }

func (s *space) isEmpty() bool { return len(s.gaps) == 1 && s.gaps[0] == span{0, s.size} }

// take returns the first span that fits.
func (s *space) take(size, alignment uint64) (span, bool) {
	for k, gap := range s.gaps {
		offset := (gap.offset + alignment - 1) / alignment * alignment
		if taken := (span{offset, offset + size}); taken.end <= gap.end {
			rests := []span{{gap.offset, taken.offset}, {taken.end, gap.end}}
			rests = slices.DeleteFunc(rests, func(rest span) bool { return rest.offset == rest.end })
			s.gaps = slices.Replace(s.gaps, k, k+1, rests...)
			return taken, true
		}
	}
	return span{}, false
}

// give takes back a span, and joins it with the gaps on both sides.
func (s *space) give(freed span) {
	first, _ := slices.BinarySearchFunc(s.gaps, freed, func(a, b span) int { return cmp.Compare(a.offset, b.offset) })
	end := first
	if end < len(s.gaps) && s.gaps[end].offset == freed.end {
		freed.end = s.gaps[end].end
		end++
	}
	if first > 0 && s.gaps[first-1].end == freed.offset {
		first--
		freed.offset = s.gaps[first].offset
	}
	s.gaps = slices.Replace(s.gaps, first, end, freed)
}
