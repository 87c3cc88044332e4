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
	case n >= w.lanes && w.chooses():
		w.scanBySkimming(point{col: col}, n, carry, out)
	default:
		w.scanByGroups(point{col: col}, n, carry, out)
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
