package fuse

// Sink says what becomes of results of the body. It writes items, each of
// [Sink.Words] adjacent words, to an output of its own.
type Sink struct {
	Kind SinkKind
	// Values are positions in the results of Body. Only Compact's first and those
	// handed to an Accumulator can be Bool. In an item a Double takes two words. An
	// output whose items are all Doubles starts at an even word of its buffer, as do its rows.
	Values []int
	// Acc belongs to a Fold, a Scan, a Roll or a Combine.
	Acc *Accumulator
	// Span is that of its stage, or Joined. The sink writes as a kernel with that domain would.
	Span Span
	// Words is the size of an item.
	Words int
	// Bytes, if not 0, is the size of the item of a Store that does not fill its last word. Its Values are
	// then Words, with zeros past those bytes, and the items of a row follow each other without gaps. Each row
	// starts at a word, and what is left of its last one may get anything. The kernel has only Stores and no Term.
	Bytes int

	// Carried says that a Scan starts each leaf from a state that comes with the
	// window, and not from the identity. One with a Trail goes on from the trail of an earlier pass.
	Carried bool
	// Trail, if not 0, says that a Scan runs on from leaf to leaf, and is the number of states that a trail has
	// room for. A trail is what the backend notes of some whole leaves, in order to go on after them.
	Trail int
	// First is the first value of the state that such a Scan writes.
	First int
	// WritesTrail says that the output of such a Scan is the trail after the window, and no items.
	WritesTrail bool
	// Exclusive says that a Scan writes the state before each element, not after it.
	Exclusive bool
	// Signed says that a Tally's last Word is to be sign-extended.
	Signed bool
	// Greatest says that a Tally keeps the greatest Word of each group, or 0, in place of their sum.
	Greatest bool
	// Order says that a Sort writes the column that each key came from, and nothing else.
	Order bool
	// KeyBits is 64 if the key of a Sort is two Words, the higher first. Otherwise it is one, below 2^KeyBits.
	KeyBits int
}

// SinkKind is the operation of a sink.
type SinkKind uint8

// The kinds of sink. What each writes depends on the elements of a leaf alone, or with a trail on those
// up to it, and never on the window, the number of threads or their timing.
const (
	// Store writes Values, one item for each column.
	Store SinkKind = iota
	// Fold feeds Values to Acc and writes its state, or the Finish of that, one item for each leaf.
	Fold
	// Scan feeds Values to Acc and writes as many values of the running state of
	// the leaf as fill Words, one item for each column.
	Scan
	// Compact writes Values[1] for each point at which Values[0] holds, without gaps
	// and in order. All Compact sinks of a kernel have one condition,
	// which is evaluated once for each point.
	Compact
	// Tally writes a table with an item for each group, for each leaf. Values[0] is
	// the group, and a point whose group is past the last is left out. With no other
	// value an item is a count. With a Word it is their 64-bit sum, low word first. With two, which are an
	// integer's low and high word, it is two signed 64-bit numbers: the first and 2^32 times the second make the sum.
	// With a Float it is their sum, within 4e-6 of the sum of their magnitudes, and
	// infinite or NaN as IEEE 754 addition would make it. With a Double it is within 4e-15.
	Tally
	// Best writes the Values of the k points of each leaf that have the smallest keys, smallest first. The
	// last value is a payload. The one or two Words before it are the unsigned key, the higher first. Among equals
	// the lower column comes first, and it has the lower payload.
	// Items that a short leaf cannot fill have all bits set.
	Best
	// Sort writes the Values of each row, in ascending order of their unsigned key. A key of
	// one Word may be followed by a rider, a Word or a Float. It is stable, and its leaf is the whole row.
	Sort
	// Roll feeds Acc the Values at each column and the next few, and writes its state or the Finish of that, one item
	// for each column. How many make up a state comes with the window, and is at least [RollBlock]. So the body is
	// also evaluated past the last column. The grouping may depend on the column, mod [RollPeriod].
	Roll
	// Combine writes a table as Tally does, for any op. Values[0] is the group, and the rest are a state of Acc,
	// whose Step is its Merge. The states of a group are merged in the order of their columns. An item is the
	// number of the group and that state, or [NoGroup] and the Identity, which can be anything unless Acc commutes.
	// If it rounds, the roundings that an element meets grow only with the logarithm of the leaf.
	Combine
)

// MaxBest is the largest k of a Best sink on every backend. Beyond that and [Limits.LongBest], rows are sorted.
const MaxBest = 256

// hasItems reports whether the sink writes some number of items for each leaf.
func (k SinkKind) hasItems() bool { return k == Tally || k == Best || k == Combine }

func (k SinkKind) String() string {
	return [...]string{"store", "fold", "scan", "compact", "tally", "best", "sort", "roll", "combine"}[k]
}

// accumulates reports whether a sink of the kind has an Accumulator.
func (k SinkKind) accumulates() bool { return k == Fold || k == Scan || k == Roll || k == Combine }
