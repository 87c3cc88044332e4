package tile

import (
	"math"
	"math/bits"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

// Addend says what a word adds to its sum.
type Addend int

// The addends.
const (
	Unsigned Addend = iota
	Signed
	One // whatever the word is
)

// MostWordsSummed is how many points [WordSums] can take in before they are drained.
const MostWordsSummed = 1 << 15

// WordSums adds up some columns of words by key. Each column has a lane, so a point costs one vector for them all.
// A lane keeps the sum as it wraps, and that of the words' high halves, which together give all of it.
type WordSums struct {
	r *Routines
	// starts holds where each column starts.
	starts              []int
	kept, set, keptHigh [mostVectorWords]uint32
	// table has several entries for each group, which the points take in turn.
	table          []uint32
	groups, copies int
}

// copiesFor keeps points that follow each other from waiting for the same entry.
func copiesFor(groups int) int {
	const fewestEntries = 64
	return 1 << bits.Len(uint((fewestEntries-1)/groups))
}

// AddsWords reports whether there are [WordSums].
func (isa *ISA) AddsWords() bool { return isa.addWords != nil }

// WordSumsRoom is the words in a table of [WordSums].
func (isa *ISA) WordSumsRoom(groups int) int { return 2 * isa.VectorWords * groups * copiesFor(groups) }

// NewWordSums takes a table of zeros, and a start and an addend for each column. Those are at most a vector.
func (r *Routines) NewWordSums(table []uint32, groups int, starts []int, addends []Addend) *WordSums {
	s := &WordSums{r: r, starts: starts, table: table[:r.ISA.WordSumsRoom(groups)]}
	s.groups, s.copies = groups, copiesFor(groups)
	for lane, addend := range addends {
		switch addend {
		case Unsigned:
			s.kept[lane], s.keptHigh[lane] = math.MaxUint32, math.MaxUint16
		case Signed:
			s.kept[lane], s.keptHigh[lane] = math.MaxUint32, math.MaxUint32
		case One:
			s.set[lane] = 1
		}
	}
	return s
}

// Add takes in a point for each key. A key past the last group counts for that. It overwrites room, in which
// each of some points gets a vector.
func (s *WordSums) Add(keys, words, room []uint32) {
	points := len(room) / s.r.ISA.VectorWords
	for done := 0; done < len(keys); done += points {
		s.addSome(keys[done:min(done+points, len(keys))], words[done:], room)
	}
}

func (s *WordSums) addSome(keys, words, room []uint32) {
	r, vector := s.r, s.r.ISA.VectorWords
	r.Transpose(room, vector, Lines{Words: words, Starts: s.starts, Length: len(keys), ValueWords: 1})

	if cap(r.sumStarts) < len(keys) {
		r.sumStarts = make([]int, len(keys))
	}
	starts, last := r.sumStarts[:len(keys)], uint32(s.groups-1)
	entryBytes, groupBytes, copyAt := 8*vector, 8*vector*s.copies, 0
	for k, key := range keys {
		starts[k] = int(min(key, last))*groupBytes + copyAt
		copyAt = (copyAt + entryBytes) & (groupBytes - 1)
	}
	_ = room[len(keys)*vector-1]
	r.wordAdding = handler.WordAdding{
		From: &room[0], Sums: &s.table[0], Starts: &starts[0], Vectors: len(keys),
		Kept: &s.kept[0], Set: &s.set[0], KeptHigh: &s.keptHigh[0],
	}
	r.ISA.addWords(&r.wordAdding)
	r.wordAdding = handler.WordAdding{}
}

// Drain hands over the sums of each column in each group, in parts, and sets them to zero.
func (s *WordSums) Drain(take func(column, group int, sum int64)) {
	vector := s.r.ISA.VectorWords
	for entry := range s.groups * s.copies {
		wrapped, highs := s.table[2*vector*entry:], s.table[2*vector*entry+vector:]
		for lane := range s.starts {
			high := int64(int32(highs[lane])) << 16
			take(lane, entry/s.copies, high+int64(wrapped[lane]-uint32(high)))
		}
	}
	clear(s.table)
}
