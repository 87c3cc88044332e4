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
	if w.Cols >= streamedBytes/4/len(carry) {
		r = streamedPrefixing
	}
	s := w.sweeper(r, alongCols)
	for k, v := range w.state {
		s.StartPrefix(k, tile.PairAt(carry[v.word:][:v.words]), v.identity)
	}
	s.aimLine(0, out)
	s.line(at, n)
}

// scanByWindows takes any accumulator. It merges neighbours into ever wider windows until
// each is a tile wide. Then a running state is the one a tile earlier, merged with a window.
func (w *worker) scanByWindows(at point, n int, carry, out []uint32) {
	count, tileWords, tiles := len(w.state), w.tileWords, ceilDiv(n, w.lanes)
	size := (1 + tiles) * tileWords // of each value's array, which starts with a tile of the identity
	block := w.scratch((2*size + tileWords) * count)
	from, to, carried := block[:size*count], block[size*count:][:size*count], block[2*size*count:]

	first := w.sweeper(starting, alongCols)
	for k, v := range w.state {
		tile.FillPairs(from[k*size:][:size], v.identity)
		tile.FillPairs(to[k*size:][:tileWords], v.identity)
		tile.FillPairs(carried[k*tileWords:][:tileWords], tile.PairAt(carry[v.word:][:v.words]))
		first.aimLine(k, from[k*size+tileWords:])
	}
	first.line(at, n)

	read := func(m *sweeper, operand int, states []uint32, lanesBack int) {
		for k := range count {
			m.SetTiles(m.own+operand*count+k, states[k*size+tileWords-lanesBack*w.laneWords:], tileWords, tiles)
		}
	}
	write := func(m *sweeper) {
		for k := range count {
			m.SetOutput(k, tile.As[byte](to[k*size+tileWords:]), 4*tileWords, tiles)
		}
		m.Run(tiles, w.job)
		from, to = to, from
	}
	four, two := w.sweeper(mergingFour, alongCols), w.sweeper(merging, alongCols)
	for width := 1; width < w.lanes; {
		m, windows := four, 4
		if 4*width > w.lanes {
			m, windows = two, 2
		}
		for k := range windows {
			read(m, k, from, (windows-1-k)*width)
		}
		write(m)
		width *= windows
	}
	read(two, 0, to, w.lanes)
	read(two, 1, from, 0)
	write(two)
	two.setStates(0, carried)
	read(two, 1, from, 0)
	write(two)
	for k, v := range w.state {
		if words := w.Sinks[0].Words; v.word < words {
			copyValues(out[v.word:], words, from[k*size+tileWords:][:n*w.laneWords], w.laneWords, v.words)
		}
	}
}
