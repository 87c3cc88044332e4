package cpu

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// tallyKind is what a Tally does with its values. An entry starts as zeros, and the last takes what is left out.
type tallyKind struct {
	// A point has so many values, each of some words.
	values, valueWords int
	entryWords         int
	add                func(entries, keys, first, second []uint32)
	write              func(items, entries []uint32)
	// addends is set where an entry is sums of words, one for each value, or a count.
	addends []tile.Addend
}

// kindOf makes one for a single value, of functions on the types themselves.
func kindOf[Value, Entry, Item any](
	add func(entries []Entry, keys []uint32, values []Value), write func(items []Item, entries []Entry),
) *tallyKind {
	return &tallyKind{
		values: 1, valueWords: int(unsafe.Sizeof(*new(Value))) / 4, entryWords: int(unsafe.Sizeof(*new(Entry))) / 4,
		add:   func(entries, keys, values, _ []uint32) { add(tile.As[Entry](entries), keys, tile.As[Value](values)) },
		write: func(items, entries []uint32) { write(tile.As[Item](items), tile.As[Entry](entries)) },
	}
}

// longKind gives each word of an integer a sum of its own.
func longKind[High int32 | uint32](high tile.Addend) *tallyKind {
	add := func(entries, keys, lows, highs []uint32) {
		addLongs(tile.As[[2]uint64](entries), keys, lows, tile.As[High](highs))
	}
	write := func(items, entries []uint32) { inWords(items, tile.As[uint64](entries)) }
	addends := []tile.Addend{tile.Unsigned, high}
	return &tallyKind{values: 2, valueWords: 1, entryWords: 4, add: add, write: write, addends: addends}
}

func wordKind[W int32 | uint32](addend tile.Addend) *tallyKind {
	kind := kindOf(addWords[W], inWords)
	kind.addends = []tile.Addend{addend}
	return kind
}

// The lists have the unsigned kind, and then the signed.
var (
	countTally    = &tallyKind{entryWords: 1, add: countKeys, write: asTheyAre, addends: []tile.Addend{tile.One}}
	greatestTally = kindOf(raiseWords, asTheyAre)
	wordTallies   = [...]*tallyKind{wordKind[uint32](tile.Unsigned), wordKind[int32](tile.Signed)}
	longTallies   = [...]*tallyKind{longKind[uint32](tile.Unsigned), longKind[int32](tile.Signed)}
	floatTally    = kindOf(addFloats, floatSums.roundAll)
	doubleTally   = kindOf(addDoubles, doubleSums.roundAll)
)

func asTheyAre(items, entries []uint32) { copy(items, entries) }

func inWords(items []uint32, sums []uint64) {
	for k, sum := range sums {
		items[2*k], items[2*k+1] = uint32(sum), uint32(sum>>32)
	}
}

// lastOf is the key of the entry for what is left out.
func lastOf[Entry any](entries []Entry) uint32 { return uint32(len(entries) - 1) }

func countKeys(counts, keys, _, _ []uint32) {
	last := lastOf(counts)
	for _, key := range keys {
		counts[min(key, last)]++
	}
}

func raiseWords(greatest, keys, words []uint32) {
	last, words := lastOf(greatest), words[:len(keys)]
	for k, key := range keys {
		entry := &greatest[min(key, last)]
		*entry = max(*entry, words[k])
	}
}

func addWords[W int32 | uint32](sums []uint64, keys []uint32, values []W) {
	last, values := lastOf(sums), values[:len(keys)]
	for k, key := range keys {
		sums[min(key, last)] += uint64(values[k])
	}
}

func addLongs[High int32 | uint32](sums [][2]uint64, keys, lows []uint32, highs []High) {
	last, lows, highs := lastOf(sums), lows[:len(keys)], highs[:len(keys)]
	for k, key := range keys {
		pair := &sums[min(key, last)]
		pair[0] += uint64(lows[k])
		pair[1] += uint64(highs[k])
	}
}

func addFloats(sums []float64, keys []uint32, values []float32) {
	last, values := lastOf(sums), values[:len(keys)]
	for k, key := range keys {
		sums[min(key, last)] += float64(values[k])
	}
}

func addDoubles(sums []tile.Sum, keys []uint32, values []float64) {
	last, values := lastOf(sums), values[:len(keys)]
	for k, key := range keys {
		sums[min(key, last)].Add(values[k])
	}
}
