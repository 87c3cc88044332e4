package lower

import (
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// The control stage runs before each turn. It has no kernels: it decides from the slots whether
// there is a turn, how long its chunks are, and which inputs must give one.

const (
	// ChunkWords is the most words that a chunk of a stream becomes, and that are handed to Go at once.
	ChunkWords = 1 << 20
	// Chunks of data in memory start small and grow, since the loop may end at any time.
	chunkGrowth    = 4
	firstHandedOut = 1 << 14
	firstSearched  = 1 << 18
	mostSearched   = 1 << 28
	// firstOnDevice is what a device reads from its own memory in the time that any turn takes.
	firstOnDevice = 1 << 25
	// mostBesideTables is the longest chunk beside a large table of groups, which each turn has to go over.
	mostBesideTables = 1 << 21
)

// Start sets the slots for the first turn. isOnDevice says that all inputs lie in the memory of a device.
func (loop *Loop) Start(slots []int, isOnDevice bool) {
	for _, counter := range loop.Counters {
		slots[counter] = 0
	}
	if loop.mayHasten && isOnDevice {
		slots[loop.grown] = firstOnDevice / chunkGrowth
	}
}

func (l *lowering) control() {
	if it := l.stage.iteration; it != nil {
		l.countTurns(it)
	} else {
		l.demand(l.stage.turn, l.pace(l.stage.turn))
	}
}

// demand passes the wishes of the roots on to their inputs. A step is needed while some root will read
// more of it, and active if it also has more to give. It is wanted if it must give rows in this very
// turn, which is when a wanted reader is hungry: it has too few of them waiting.
func (l *lowering) demand(t *turn, pace slot.Int) {
	isNeeded, isWanted := map[int]slot.Int{}, map[int]slot.Int{}
	more := slot.Zero
	for _, k := range slices.Backward(t.members) {
		s, c := &l.stage.steps[k], t.carries[k]
		goesOn := l.slot(c.done).None()
		if s.isTake() {
			goesOn = goesOn.And(l.slot(s.Count).Any())
		}
		if s.isRoot {
			isNeeded[k], isWanted[k] = slot.One, slot.One
			if s.isSearch() {
				goesOn = goesOn.And(l.slot(c.tower.isDecided).None())
			}
			more = more.Or(goesOn)
		}
		active, wanted := isNeeded[k].And(goesOn), isWanted[k].And(goesOn)
		l.set(c.isActive, active)
		l.set(c.isWanted, wanted)
		if s.awaitsRows(t) {
			l.set(c.awaited, l.awaitedRows(s, t, pace))
		}

		isDue := slot.One // an input of a Concat is due once those before it are exhausted
		for position, in := range s.inStep() {
			inlet := c.inlets[position]
			waiting := l.slot(inlet.backlog.rows)
			isHungry := waiting.None()
			switch {
			case s.Op == graph.Reshape || s.rolls() || s.takesWholeWords():
				isHungry = slot.One
			case s.awaitsRows(t):
				isHungry = waiting.Over(l.awaitedRows(s, t, pace)).None()
			case s.Op == graph.Concat && !s.Is(graph.InRows):
				isHungry, isDue = isHungry.And(isDue), isDue.And(l.slot(inlet.isExhausted))
			}
			isNeeded[in], isWanted[in] = isNeeded[in].Or(active), isWanted[in].Or(wanted.And(isHungry))
		}
	}
	l.set(t.More, more)
}

// growth is the size that a step has for unitRows rows of the loop's sources.
type growth struct{ rows, cols slot.Int }

const unitRows = 1 << 10

// pace sizes a chunk by the widest thing that it becomes, and returns its rows.
func (l *lowering) pace(t *turn) slot.Int {
	growths := map[int]growth{}
	widest, tables := slot.Const(unitRows), 0
	for _, k := range t.members {
		s := &l.stage.steps[k]
		in := growth{slot.Const(unitRows), slot.One}
		for position, input := range s.inStep() {
			own, isChunked := growths[input]
			if !isChunked {
				own = growth{slot.Const(unitRows), l.arrays[input].cols}
			}
			if !isChunked || s.storesInput() {
				widest = widest.Max(own.rows.Times(own.cols).Scaled(l.stage.steps[input].words()))
			}
			if position == 0 {
				in = own
			}
			in.rows = in.rows.Max(own.rows)
		}
		growths[k] = l.grow(s, in)
		if s.isHeavy() && !s.isRoot || s.Op == graph.Stream {
			widest = widest.Max(growths[k].rows.Times(growths[k].cols).Scaled(s.words()))
		} else if s.isRoot {
			tables = max(tables, s.Items)
		}
	}

	first, most := firstSearched, mostSearched
	switch {
	case t.Feeds != nil:
		most = min(max(ChunkWords, tables/2), mostBesideTables)
		first = most
	case t.HandsOut:
		first, most = firstHandedOut, ChunkWords
	}
	words := l.slot(t.grown).Scaled(chunkGrowth).Max(slot.Const(first)).Min(slot.Const(most))
	pace := slot.Apply(rowsWithin, words, widest, slot.Zero)
	l.set(t.grown, words)
	l.set(t.Pace, pace)
	for _, k := range t.members {
		if s := &l.stage.steps[k]; s.Rows != graph.NoSlot {
			l.set(t.carries[k].fullRows, l.slot(s.Rows))
		} else if s.rounds() {
			l.set(t.carries[k].fullRows, pace.Times(growths[k].rows).CeilOver(slot.Const(unitRows)))
		}
	}
	return pace
}

// rowsWithin returns the largest power of two of rows that take at most the given words, and at least 1.
func rowsWithin(words, wordsOfUnit, _ int) int {
	rows := int64(words) * unitRows / int64(max(wordsOfUnit, 1))
	return 1 << (bits.Len64(uint64(max(rows, 1))) - 1)
}

// words returns how many an element of s takes, in columns or in Go's memory.
func (s *step) words() int {
	words := 0
	for _, part := range s.Type.Parts {
		words += part.Type.Words()
	}
	return max(words, s.Type.Size/4)
}

// storesInput reports whether the input of s can end up in memory, or is fused into what follows.
func (s *step) storesInput() bool {
	switch s.Op {
	case graph.Map, graph.Select:
		return s.InStep > 1 || s.gathersFromRows()
	case graph.Reduce:
		return s.Expr != nil || s.Items > fuse.MaxBest || s.rolls()
	}
	return true
}

// gathersFromRows reports whether a MapRows reads its row at an index that is not constant, and so as a table.
func (s *step) gathersFromRows() bool {
	if s.Op != graph.Map || !s.Is(graph.InRows) {
		return false
	}
	nodes := s.Expr.Body.Nodes
	return slices.ContainsFunc(nodes, func(n ir.Node) bool {
		return n.Op == ir.Gather && s.Expr.Tables[n.Imm].From == graph.FromElement && nodes[n.Args[0]].Op != ir.Const
	})
}

func (l *lowering) grow(s *step, in growth) growth {
	inRows := s.Is(graph.InRows)
	switch {
	case s.IsPairwise():
		in.cols = l.arrays[s.In[len(s.In)-1]].rows
	case s.Op == graph.Pick:
		in.cols = l.arrays[s.In[1]].cols
	case s.Op == graph.Reshape:
		return growth{in.rows.Times(in.cols).CeilOver(slot.Const(s.Stride)), slot.Const(s.Width)}
	case s.Op == graph.Map && inRows:
		in.cols = slot.One
	case s.Op == graph.Slice && inRows:
		in.cols = l.slot(s.Count)
	case s.Op == graph.Concat && inRows:
		in.cols = slot.Const(len(s.In))
	case s.Op == graph.Reduce:
		in.cols = s.resultsPerColumn(in.cols)
	}
	return in
}
