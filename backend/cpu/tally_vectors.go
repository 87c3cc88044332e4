package cpu

import (
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
)

// Where many integers share their keys and the groups are few, all those of a point are added as one vector.

func (w *worker) suitsVectors(kinds []*tallyKind, points int) bool {
	const fewestAddends, mostGroups, pointsPerGroup = 5, 1 << 10, 32
	addends := 0
	for _, kind := range kinds {
		addends += len(kind.addends)
	}
	return w.isa.AddsWords() && addends >= fewestAddends && w.Items <= min(mostGroups, points/pointsPerGroup)
}

// summand is a column of words that is added up.
type summand struct {
	addend tile.Addend
	// column is its place among those of the points.
	column int
	// add adds to its sum in a group's entry.
	add func(group int, sum int64)
}

func (t tallyTables) summands() (all []summand) {
	column := 1
	for n, kind := range t.kinds {
		if kind == countTally {
			counts := t.entries[n]
			all = append(all, summand{tile.One, 0, func(group int, sum int64) { counts[group] += uint32(sum) }})
			continue
		}
		sums := tile.As[int64](t.entries[n])
		for k, addend := range kind.addends {
			add := func(group int, sum int64) { sums[group*kind.values+k] += sum }
			all = append(all, summand{addend, column + k, add})
		}
		column += kind.values
	}
	return all
}

// tallyByVectors adds n points of a row to the tables.
func (w *worker) tallyByVectors(t tallyTables, at point, n int) {
	const block, roomWords = blockPoints, 1 << 11 // the room stays in the nearest cache
	vector, tableWords := w.isa.VectorWords, w.isa.WordSumsRoom(t.groups+1)
	bundles := slices.Collect(slices.Chunk(t.summands(), vector))
	memory := staged(&w.wordSums, roomWords+len(bundles)*tableWords)
	room, tables := memory[:roomWords], memory[roomWords:][:len(bundles)*tableWords]
	clear(tables)
	var sums []*tile.WordSums
	for k, bundle := range bundles {
		sums = append(sums, w.newWordSums(tables[k*tableWords:], t.groups+1, bundle, block))
	}

	t.skipsIntegers = true
	for done := 0; done < n; done += tile.MostWordsSummed {
		w.eachKeyed(at.plus(nextCol, done), min(n-done, tile.MostWordsSummed), block, func(p keyedPoints, count int) {
			t.add(p, 0, count)
			for _, s := range sums {
				s.Add(p[0][:count], p.memory(), room)
			}
		})
		for k, s := range sums {
			s.Drain(func(lane, group int, sum int64) { bundles[k][lane].add(group, sum) })
		}
	}
}

func (w *worker) newWordSums(table []uint32, groups int, bundle []summand, block int) *tile.WordSums {
	var starts []int
	var addends []tile.Addend
	for _, s := range bundle {
		starts, addends = append(starts, s.column*w.columnWords(block)), append(addends, s.addend)
	}
	return w.packer.NewWordSums(table, groups, starts, addends)
}
