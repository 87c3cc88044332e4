package cpu

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// shortlist holds the best k points of a line, among others. It takes any point that reaches a bar, and
// when it is full it drops the worse ones and lowers the bar. A point thus costs the same whatever k is.
type shortlist struct {
	entries []entry
	want    int
	// bar is such that no greater key is of use any more.
	bar uint64
	// last is the key that as many entries as are wanted do not exceed, if isCut.
	last  uint64
	isCut bool
}

func (s *shortlist) start(want int) {
	const leastSpare = 16
	room := 2*want + leastSpare
	if cap(s.entries) != room {
		s.entries = make([]entry, 0, room)
	}
	*s = shortlist{entries: s.entries[:0], want: want, bar: math.MaxUint64}
}

func (s *shortlist) add(c entry) {
	if s.entries = append(s.entries, c); len(s.entries) == cap(s.entries) {
		s.cut(s.want / 4)
	}
}

// moveOn is for when all further points lie in later columns, and so lose to an equal key.
func (s *shortlist) moveOn() {
	if s.isCut {
		s.bar = max(s.last, 1) - 1
	}
}

// cut keeps the best entries: as many as are wanted, and at most slack more.
func (s *shortlist) cut(slack int) {
	// The entries before from beat all others, and those from to on lose to all others.
	from, to := 0, len(s.entries)
	for to > s.want+slack {
		better, equal := splitEntries(s.entries[from:to])
		if from+better >= s.want {
			to = from + better
		} else if from += better + equal; from >= s.want {
			to = s.want
		}
	}
	s.entries, s.last, s.isCut = s.entries[:to], 0, true
	for _, c := range s.entries {
		s.last = max(s.last, c.key)
	}
	s.bar = min(s.bar, s.last)
}

// best returns the winners in order.
func (s *shortlist) best() []entry {
	s.cut(0)
	sortEntries(s.entries)
	return s.entries
}

func sortEntries(entries []entry) {
	for len(entries) > 1 {
		better, equal := splitEntries(entries)
		sortEntries(entries[:better])
		entries = entries[better+equal:]
	}
}

// splitEntries picks an entry, and moves those that beat it to the front. At least one that equals it follows them.
// The choice is random, so that no input is slow, and it changes no result.
func splitEntries(entries []entry) (better, equal int) {
	last, at := len(entries)-1, rand.IntN(len(entries))
	pivot := entries[at]
	entries[at] = entries[last]
	better = moveForward(entries[:last], pivot, 0)
	entries[last], entries[better] = entries[better], pivot
	if better == 0 { // many can be equal: those that fill a short leaf
		return 0, 1 + moveForward(entries[1:], pivot, 1)
	}
	return better, 1
}

// moveForward moves the entries that beat the pivot to the front, and with orEqual 1 its equals too. It returns
// their number, and has no branch that depends on them.
func moveForward(entries []entry, pivot entry, orEqual uint64) (moved int) {
	for at, c := range entries {
		_, borrow := bits.Sub64(uint64(c.payload), uint64(pivot.payload)+orEqual, 0)
		_, borrow = bits.Sub64(c.key, pivot.key, borrow)
		entries[at], entries[moved] = entries[moved], c
		moved += int(borrow)
	}
	return moved
}
