package cpu

import "github.com/millrace-go/millrace/backend/cpu/internal/tile"

func (j *job) scan() {
	if j.scansShortRows() {
		j.scanShortRows()
	} else {
		j.eachLeaf((*worker).scanLeaf)
	}
}

// scanLeaf writes the running states of one leaf.
func (w *worker) scanLeaf(row, leaf int) {
	sink := &w.Sinks[0]
	col, n := w.leafSpan(leaf)
	at, carry := point{row: row, col: col}, w.identity
	if sink.Carried {
		carry = wordsOf(w.Carries.View)[row*w.Carries.Row+leaf*len(carry):][:len(carry)]
	}
	out := w.output(0, row)[col*sink.Words:][:n*sink.Words]
	if sink.Exclusive {
		copy(out, carry[:sink.Words])
		out, n = out[sink.Words:], n-1
	}
	switch {
	case n == 0:
	case w.updates[0] != nil && sink.Words == len(carry):
		w.scanInRegisters(at, n, carry, out)
	case n >= w.lanes && w.chooses():
		w.scanBySkimming(at, n, carry, out)
	default:
		w.scanByGroups(at, n, carry, out)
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
