package cpu

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/backend/cpu/internal/tile"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// An op that chooses, such as for the best record, seldom changes its state. So a long leaf is skimmed: all lanes are
// tested against the one state, which takes a step only at the first point that would change it. That keeps the order.

// chooses reports whether the kernel has such an op.
func (k *kernel) chooses() bool {
	return len(k.Sinks) == 1 && k.steps && !k.rounds && k.Turns == 0 && !k.across && k.changes() != nil
}

// skims is for a fold, whose state starts afresh in each leaf.
func (j *job) skims() bool {
	const fewestTiles = 32
	return min(j.Leaf, j.RowCols) >= fewestTiles*j.lanes && j.chooses()
}

// areTooMany reports whether so many points would seldom have as many changes, if their order were random.
func areTooMany(changes, points int) bool { return 2*changes > 8+3*bits.Len(uint(points)) }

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

// skim folds a leaf, unless its state changes too often.
func (w *worker) skim(row, leaf int) (isDone bool) {
	col, n := w.leafSpan(leaf)
	if n < w.lanes {
		return false
	}
	s := w.startSkimming(w.identity)
	for at, changes := col, 0; at < col+n; changes++ {
		if areTooMany(changes, at-col) {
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

// scanBySkimming repeats the state up to each change. Once there are too many, it leaves the rest to groups.
func (w *worker) scanBySkimming(first point, n int, carry, out []uint32) {
	s, words := w.startSkimming(carry), w.Sinks[0].Words
	state := w.packedInput(0, len(carry))[:len(carry)]
	copy(state, carry)
	done := 0
	for changes := 0; done < n && !areTooMany(changes, done); changes++ {
		after := s.stepAtChange(first.plus(nextCol, done), first.col+n) - first.col
		repeat(out[done*words:after*words], state[:words])
		for k, v := range w.state {
			copy(state[v.word:], s.values[k][:v.words])
		}
		copy(out[(after-1)*words:], state[:words])
		done = after
	}
	if done < n {
		w.scanByGroups(first.plus(nextCol, done), n-done, state, out[done*words:])
	}
}

// repeat fills dst with copies of an item.
func repeat(dst, item []uint32) {
	for done := copy(dst, item); done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}
