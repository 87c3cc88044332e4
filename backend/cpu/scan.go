package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

// scan writes the running states of one leaf.
func (w *worker) scan(leaf int) {
	sink := &w.Sinks[0]
	col, n := w.leafSpan(leaf)
	carry := w.identity
	if sink.Carried {
		carry = wordsOf(w.Carries.View)[leaf*len(carry):][:len(carry)]
	}
	out := w.output(0, 0)[col*sink.Words:][:n*sink.Words]
	if sink.Exclusive {
		copy(out, carry[:sink.Words])
		out, n = out[sink.Words:], n-1
	}
	switch {
	case n == 0:
	case w.updates[0] != nil && sink.Words == len(carry):
		w.scanInRegisters(point{col: col}, n, carry, out)
	default:
		w.scanByWindows(point{col: col}, n, carry, out)
	}
}

func (w *worker) scanInRegisters(at point, n int, carry, out []uint32) {
	r := prefixing
	if w.Cols >= streamedWords && len(carry) == 1 {
		r = streamedPrefixing
	}
	s, words := w.sweeper(r, alongCols), len(carry)
	for word := range words {
		s.StartPrefix(word, carry[word], w.identity[word])
		s.targets[word] = target{out[word:], words, words * w.lanes}
	}
	s.line(at, n)
}

// scanByWindows takes any accumulator. It merges neighbours into ever wider windows until
// each is a tile wide. Then a running state is the one a tile earlier, merged with a window.
func (w *worker) scanByWindows(at point, n int, carry, out []uint32) {
	words, lanes, tiles := len(carry), w.lanes, ceilDiv(n, w.lanes)
	size := (1 + tiles) * lanes // of each word's array, which starts with a tile of the identity
	block := w.scratch((2*size + lanes) * words)
	from, to, carried := block[:size*words], block[size*words:][:size*words], block[2*size*words:]

	first := w.sweeper(starting, alongCols)
	for word, identity := range w.identity {
		tile.Fill(from[word*size:][:size], identity)
		tile.Fill(to[word*size:][:lanes], identity)
		tile.Fill(carried[word*lanes:][:lanes], carry[word])
		first.targets[word] = target{from[word*size+lanes:], 1, lanes}
	}
	first.line(at, n)

	read := func(m *sweeper, k int, states []uint32, back int) {
		for word := range words {
			m.SetParam(m.own+k*words+word, states[word*size+lanes-back:], lanes, tiles)
		}
	}
	write := func(m *sweeper) {
		for word := range words {
			m.SetOutput(word, to[word*size+lanes:], lanes, tiles)
		}
		m.Run(tiles, w.job)
		from, to = to, from
	}
	four, two := w.sweeper(mergingFour, alongCols), w.sweeper(merging, alongCols)
	for width := 1; width < lanes; width *= 4 {
		for k := range 4 {
			read(four, k, from, (3-k)*width)
		}
		write(four)
	}
	read(two, 0, to, lanes)
	read(two, 1, from, 0)
	write(two)
	two.setStates(0, carried)
	read(two, 1, from, 0)
	write(two)
	for word := range w.Sinks[0].Words {
		scatter(out[word:], w.Sinks[0].Words, from[word*size+lanes:][:n])
	}
}
