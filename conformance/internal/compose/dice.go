package compose

import "math/rand/v2"

// dice picks the arguments of one step in one round, with the operands in sight.
type dice struct {
	operands[array]
	element element
	lengths [2]int
	// steady rolls the same in every round, so that plans are used again. varying does not.
	steady, varying *rand.Rand
}

func newDice(e element, seed uint64, r round, in operands[array]) *dice {
	return &dice{in, e, r.lengths, rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, r.seed+1))}
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func oneIn(random *rand.Rand, n int) bool { return random.IntN(n) == 0 }

// length is that of an input. Most inputs have the same. Records take long in the twin, so they are never very many.
func (d *dice) length() int {
	const mostRecords = 1 << 17
	n := d.lengths[oneOf(d.steady, 0, 0, 0, 1)]
	if d.element.isRecord() && n > mostRecords {
		return n % mostRecords
	}
	return n
}

// number is a value for Vars. Two are often equal in one round and not in the next.
func (d *dice) number() int { return oneOf(d.varying, 1, 2, 2, 3, 3, 4, 7) }

// field is the number of a field that decides something for the whole element.
func (d *dice) field() int { return d.steady.IntN(len(d.element.fields)) }

// offset is a place in n elements, or just past them.
func (d *dice) offset(n int) int {
	switch d.steady.IntN(4) {
	case 0:
		return d.varying.IntN(6)
	case 1:
		return max(n+1-d.varying.IntN(6), 0)
	case 2:
		return min(randomLength(d.varying), n*7/8)
	}
	return d.varying.IntN(n + 1)
}

// size is one of some widths or counts. It seldom changes between rounds.
func (d *dice) size(choices ...int) int {
	usual := oneOf(d.steady, choices...)
	if oneIn(d.varying, 5) {
		return oneOf(d.varying, choices...)
	}
	return usual
}

// width is the length of a row that is cut from x.
func (d *dice) width() int {
	width := d.size(1, 2, 2, 3, 3, 4, 5, 8, 17, 64, 257, 1100)
	if width > d.x.rows {
		return 1 + width%3
	}
	return width
}

func (d *dice) groups() int { return d.size(1, 2, 3, 5, 16, 100, 300, 5000) }

// manyGroups is groups, or else so many that points are dealt out to buckets.
func (d *dice) manyGroups() int { return d.size(d.groups(), d.groups(), d.groups(), 9000, 70_000) }

// others is how many rows or elements each one is paired with.
func (d *dice) others() int { return d.size(1, 2, 5, 33, 200) }

func (d *dice) best() int { return d.size(0, 1, 1, 2, 3, 10, 40, 256, 300) }

// slip is 1 where an argument is to be wrong, and else 0.
func (d *dice) slip() int {
	if oneIn(d.varying, 16) {
		return 1
	}
	return 0
}

// randomLength is often at or near a multiple of the size of a tile, leaf, window or chunk.
func randomLength(random *rand.Rand) int {
	var size int
	switch roll := random.IntN(1000); {
	case roll < 80:
		return random.IntN(2)
	case roll < 450:
		return 2 + random.IntN(40)
	case roll < 570:
		return random.IntN(6000)
	case roll < 880:
		size = oneOf(random, 256, 1024, 4096)
	case roll < 965:
		size = 1 << 14
	case roll < 996:
		size = oneOf(random, 1<<16, 1<<16, 1<<17, 1<<18)
	default:
		size = 1 << 20
	}
	return size*oneOf(random, 1, 1, 1, 1, 2, 3) + oneOf(random, -2, -1, 0, 0, 0, 1, 2)
}
