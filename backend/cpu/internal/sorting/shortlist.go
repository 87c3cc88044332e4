package sorting

import "slices"

// Shortlist holds the least keys of a line, among others, each with a payload and in the order in which they came.
// It takes any key below a bar. When it is full it drops the greater ones and lowers the bar, so a key
// costs the same however many are wanted.
type Shortlist[K Key] struct {
	team       *Team
	want, seen int
	keys       []K
	payloads   []uint32
	bar        K
	hasBar     bool

	low, high []K
	items     []uint64
	order     []uint32
}

// Start empties the list.
func (s *Shortlist[K]) Start(t *Team, want int) {
	s.team, s.want, s.seen, s.hasBar = t, want, 0, false
	s.keys, s.payloads = s.keys[:0], s.payloads[:0]
}

// Offer takes the next keys. They lose to earlier ones that are equal.
func (s *Shortlist[K]) Offer(keys []K, payloads []uint32) {
	const leastSpare, seenPerTaken, leastGroup = 32, 24, 8
	if s.seen == 0 && len(keys) >= leastGroup*s.want {
		s.guessBar(keys)
	}
	n := len(s.keys)
	s.seen += len(keys)
	s.keys, s.payloads = sized(s.keys, n+len(keys)), sized(s.payloads, n+len(keys))
	switch {
	case !s.hasBar:
		copy(s.payloads[n:], payloads)
		n += copy(s.keys[n:], keys)
	case s.seen < seenPerTaken*s.want:
		n += takeBelow(s.keys[n:], s.payloads[n:], keys, payloads, s.bar)
	default:
		n += takeFewBelow(s.keys[n:], s.payloads[n:], keys, payloads, s.bar)
	}
	s.keys, s.payloads = s.keys[:n], s.payloads[:n]
	if n >= 2*s.want+leastSpare {
		s.cut()
	}
}

// guessBar sets one that enough of the first keys pass, and seldom many more: the least of each of so many groups.
func (s *Shortlist[K]) guessBar(keys []K) {
	size, highest := len(keys)/s.want&^3, K(0)
	for group := range slices.Chunk(keys[:size*s.want], size) {
		least := ^K(0)
		for k := group; len(k) >= 4; k = k[4:] {
			least = min(least, min(min(k[0], k[1]), min(k[2], k[3])))
		}
		highest = max(highest, least)
	}
	s.bar, s.hasBar = highest+1, highest < ^K(0)
}

func sized[T any](values []T, n int) []T { return slices.Grow(values, max(n-len(values), 0))[:n] }

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// takeBelow has no branch that depends on the keys.
func takeBelow[K Key](taken []K, theirs []uint32, keys []K, payloads []uint32, bar K) (n int) {
	payloads, theirs = payloads[:len(keys)], theirs[:len(taken)]
	for k, key := range keys {
		taken[n], theirs[n] = key, payloads[k]
		n += oneIf(key < bar)
	}
	return n
}

// takeFewBelow is quicker where most keys lose.
func takeFewBelow[K Key](taken []K, theirs []uint32, keys []K, payloads []uint32, bar K) (n int) {
	at := 0
	for ; at+8 <= len(keys); at += 8 {
		k := (*[8]K)(keys[at:])
		if min(min(k[0], k[1]), min(k[2], k[3])) < bar || min(min(k[4], k[5]), min(k[6], k[7])) < bar {
			n += takeBelow(taken[n:], theirs[n:], k[:], payloads[at:], bar)
		}
	}
	return n + takeBelow(taken[n:], theirs[n:], keys[at:], payloads[at:], bar)
}

// cut keeps as many as are wanted.
func (s *Shortlist[K]) cut() {
	s.low, s.high = sized(s.low, len(s.keys)), sized(s.high, len(s.keys))
	helper := hire[K](s.team)
	bar, below := helper.nth(s.keys, s.low, s.high, s.want-1)
	helper.finish()

	keys, payloads, n, equals := s.keys, s.payloads[:len(s.keys)], 0, s.want-below
	for k, key := range keys {
		keys[n], payloads[n] = key, payloads[k]
		n += oneIf(key < bar)
		if key == bar && equals > 0 {
			n, equals = n+1, equals-1
		}
	}
	s.keys, s.payloads, s.bar, s.hasBar = keys[:n], payloads[:n], bar, true
}

// Winners returns some keys with their payloads. The order lists those that are wanted, or all if there are fewer.
func (s *Shortlist[K]) Winners() (keys []K, payloads, order []uint32) {
	if len(s.keys) > max(s.want, fewKeys) {
		s.cut()
	}
	n := len(s.keys)
	if s.order = sized(s.order, n); n <= fewKeys {
		orderFew(s.order, s.keys)
	} else {
		s.items = sized(s.items, 2*n)
		Order(s.team, s.order, s.keys, s.items[:n], s.items[n:], n)
	}
	return s.keys, s.payloads, s.order[:min(n, s.want)]
}

// fewKeys are too few for a vector's worth of runs.
const fewKeys = 16

// orderFew counts the keys that precede each.
func orderFew[K Key](order []uint32, keys []K) {
	for at, key := range keys {
		rank := 0
		for _, earlier := range keys[:at] {
			rank += oneIf(earlier <= key)
		}
		for _, later := range keys[at+1:] {
			rank += oneIf(later < key)
		}
		order[rank] = uint32(at)
	}
}
