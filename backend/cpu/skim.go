package cpu

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// An op that chooses, such as for the best record, seldom changes its state. So a long leaf is skimmed: all lanes are
// tested against the one state, which takes a step only at the first point that would change it. That keeps the order.

// skims reports whether the kernel has such an op, and leaves that are long enough.
func (j *job) skims() bool {
	const fewestTiles = 32
	isPlain := len(j.Sinks) == 1 && j.steps && !j.rounds && j.Term == nil && j.Turns == 0 && !j.across
	return isPlain && min(j.Leaf, j.RowCols) >= fewestTiles*j.lanes && j.changes() != nil
}

var choosingOps = []ir.Op{ir.FMin, ir.FMax, ir.UMin, ir.UMax, ir.SMin, ir.SMax, ir.And, ir.Or}

// findChanges returns a function with the parameters of the Step, which holds wherever that changes the state and
// seldom elsewhere. It is nil unless each value of the next state is a choice.
func (k *kernel) findChanges() *ir.Func {
	var b ir.Builder
	chooses := true
	differing := map[[2]ir.Ref]ir.Ref{}
	var differs func(next, before ir.Ref) ir.Ref
	differs = func(next, before ir.Ref) ir.Ref {
		holds, isKnown := differing[[2]ir.Ref{next, before}]
		switch n := b.Node(next); {
		case isKnown:
		case n.Op == ir.Param: // taking it that two differ spares reading them
			holds = b.Bool(next != before)
		case n.Op == ir.Select:
			holds = b.Select(n.Args[0], differs(n.Args[1], before), differs(n.Args[2], before))
		default:
			holds, chooses = b.Op(ir.Not, sameBits(&b, next, before)), chooses && slices.Contains(choosingOps, n.Op)
		}
		differing[[2]ir.Ref{next, before}] = holds
		return holds
	}
	step := k.Sinks[0].Acc.Step
	changes, state := b.Bool(false), b.Params(0, step.ResultTypes())
	var seen []ir.Ref
	for value, next := range b.Copy(step, step.Results, ir.Env{}) {
		if holds := differs(next, state[value]); !slices.Contains(seen, holds) {
			changes, seen = b.Op(ir.Either, changes, holds), append(seen, holds)
		}
	}
	if !chooses {
		return nil
	}
	return b.Func(changes)
}

func sameBits(b *ir.Builder, x, y ir.Ref) ir.Ref {
	same := func(part ir.Op) ir.Ref { return b.Op(ir.Eq, b.Op(part, x), b.Op(part, y)) }
	switch b.Node(x).Type {
	case ir.Float:
		return same(ir.Bits)
	case ir.Double:
		return b.Op(ir.Both, same(ir.Low), same(ir.High))
	}
	return b.Op(ir.Eq, x, y)
}

func (s *specifier) screen(r role) {
	body, sink := s.call(s.Body), &s.Sinks[0]
	var args []ir.Ref
	for _, t := range sink.Acc.State() {
		args = append(args, s.param(t, tile.Scalar))
	}
	for _, v := range sink.Values {
		args = append(args, body[v])
	}
	if r == screening {
		s.output(s.call(s.changes(), args...)[0], tile.Output{Action: tile.Halt})
	} else {
		for _, next := range s.call(sink.Acc.Step, args...) {
			s.output(next, tile.Output{})
		}
	}
	s.foldFaults(body)
}

// skimmer takes a state along a row.
type skimmer struct {
	*worker
	screen, advance *sweeper
	// values is the state. mask is a tile, and next one for each value.
	values     []tile.Pair
	mask, next []uint32
}

func (w *worker) startSkimming(state []uint32) skimmer {
	room := w.scratch((len(w.state)+1)*w.tileWords + 2*len(w.state))
	s := skimmer{worker: w, screen: w.sweeper(screening, alongCols), advance: w.sweeper(advancing, alongCols)}
	s.mask, s.next = room[:w.tileWords], room[w.tileWords:][:len(w.state)*w.tileWords]
	s.values = tile.As[tile.Pair](room[w.tileWords+len(s.next):])
	for k, v := range w.state {
		s.values[k] = tile.PairAt(state[v.word:][:v.words])
		for _, m := range []*sweeper{s.screen, s.advance} {
			m.SetScalars(m.own+k, tile.As[byte](s.values[k][:]), 4*v.words, 0, 1)
		}
		s.advance.SetOutput(k, tile.As[byte](s.next[k*w.tileWords:]), 0, 1)
	}
	s.screen.SetOutput(0, tile.As[byte](s.mask), 0, 1)
	return s
}

// stepAtChange finds the first point from one on that changes the state, and steps there. It returns the column after
// that, or the end. The last tile overlaps what lies before, of which there must be enough.
func (s *skimmer) stepAtChange(from point, end int) (after int) {
	for from.col < end && !s.Stopped() {
		sw := sweep{origin: from, laneStep: nextCol, tileStep: point{col: s.lanes}, lanes: s.lanes}
		sw.origin.col = min(from.col, end-s.lanes)
		sw.tiles = min((end-sw.origin.col)/s.lanes, s.screen.mostTiles)
		if s.screen.isStaged(&sw, sw.tiles) {
			sw.tiles = min(sw.tiles, s.staged())
		}
		s.screen.runOnce(&sw, 0, sw.tiles)
		halted := s.screen.Halted()
		first := sw.origin.col + halted*s.lanes
		if halted == sw.tiles {
			from.col = first
			continue
		}
		seen := max(from.col-first, 0) * s.laneWords
		word := slices.Index(s.mask[seen:], ir.True)
		if word < 0 {
			break
		}
		s.advance.runOnce(&sw, halted, 1)
		for k := range s.values {
			s.values[k] = tile.PairAt(s.next[k*s.tileWords+seen+word:][:s.laneWords])
		}
		return first + (seen+word)/s.laneWords + 1
	}
	return end
}

// skim folds a leaf, unless its state changes far more often than it would in a random order.
func (w *worker) skim(row, leaf int) (isDone bool) {
	col, n := w.leafSpan(leaf)
	if n < w.lanes {
		return false
	}
	s := w.startSkimming(w.identity)
	for at, changes := col, 0; at < col+n; changes++ {
		if 2*changes > 8+3*bits.Len(uint(at-col)) {
			return false
		}
		at = s.stepAtChange(point{row: row, col: at}, col+n)
	}
	for k := range w.state {
		w.writeState(&w.state[k], row, leaf, s.values[k])
	}
	return true
}

// skimOrFold is for a kernel whose leaves are otherwise folded along a line.
func (w *worker) skimOrFold(row, leaf int) {
	switch {
	case w.skim(row, leaf):
	case w.commutes:
		w.foldLine(row, leaf)
	default:
		w.foldInOrder(row, leaf)
	}
}
