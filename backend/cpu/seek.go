package cpu

import (
	"math"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The index of an extreme is found in two steps, neither of which carries an index from tile to tile. The first takes
// the extreme of each stretch of a leaf, and the second looks for it in the one stretch that has won.

// stretchTiles is long enough that ending a fold costs little.
const stretchTiles = 32

// seeks reports whether the kernel does that and nothing else.
func (k *kernel) seeks() bool { return len(k.Sinks) == 1 && k.Sinks[0].Acc.Seeks != 0 }

func (s *specifier) seek(r role) {
	body, sink := s.call(s.Body), &s.Sinks[0]
	value, at := body[sink.Values[0]], body[sink.Values[1]]
	if r == peaking {
		s.output(value, tile.Output{Action: tile.Fold, Op: sink.Acc.Seeks})
	} else {
		t := s.b.Node(value).Type
		peak, none := s.param(t, tile.Scalar), s.b.Const(ir.Word, sink.Acc.Identity[1])
		var isPeak ir.Ref
		if t.IsFloat() {
			isPeak = s.b.Op(ir.Either, s.b.Op(ir.FEq, value, peak), s.b.Op(ir.IsNaN, value))
		} else {
			isPeak = s.b.Op(ir.Eq, value, peak)
		}
		s.output(s.b.Select(isPeak, at, none), tile.Output{Action: tile.Fold, Op: ir.UMin})
	}
	s.foldFaults(body)
}

func (w *worker) seek(row, leaf int) {
	col, n := w.leafSpan(leaf)
	if n < w.lanes {
		w.foldLine(row, leaf)
		return
	}
	value, index, acc := &w.state[0], &w.state[1], w.Sinks[0].Acc
	t, stretch, end := acc.Step.Nodes[acc.Step.Results[0]].Type, stretchTiles*w.lanes, col+n
	peaks, best, winner := w.sweeper(peaking, alongCols), acc.Identity[0], -1
	for from := col; from < end && !w.Stopped(); from += stretch {
		peak := peaks.foldOverlapping(row, from, min(from+stretch, end), value.identity)
		if beats(acc.Seeks, t, peak, best) {
			best, winner = peak, from
		}
	}
	w.peak = tile.PairOf(best, value.words)
	w.writeState(value, row, leaf, w.peak)
	at := index.identity
	if winner >= 0 {
		places := w.sweeper(locating, alongCols)
		places.SetScalars(places.own, tile.As[byte](w.peak[:]), 4*value.words, 0, 1)
		at = tile.PairOf(places.foldOverlapping(row, winner, min(winner+stretch, end), index.identity), 1)
	}
	w.writeState(index, row, leaf, at)
}

// beats reports whether op prefers a later value to an earlier one. NaN beats every number.
func beats(op ir.Op, t ir.Type, later, earlier uint64) bool {
	winner := op.On(t).Eval(later, earlier)
	if !t.IsFloat() {
		return winner != earlier
	}
	before := t.Value(earlier)
	return t.Value(winner) != before && !math.IsNaN(before)
}

// foldOverlapping folds some columns into the first output. To fill its last tile it takes earlier columns again.
func (s *sweeper) foldOverlapping(row, from, to int, identity tile.Pair) uint64 {
	lanes := s.w.lanes
	sw := sweep{origin: point{row: row, col: from}, laneStep: nextCol, tileStep: point{col: lanes}, lanes: lanes}
	sw.tiles = (to - from) / lanes
	s.StartFold(0, identity)
	s.run(&sw)
	if from+sw.tiles*lanes < to {
		sw.origin.col, sw.tiles = to-lanes, 1
		s.run(&sw)
	}
	return s.Folded(0)
}
