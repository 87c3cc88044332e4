package lower

import (
	"context"
	"slices"

	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/fuse/slot"
	"github.com/millrace-go/millrace/internal/graph"
	"github.com/millrace-go/millrace/wgsl/ir"
)

// Plan is how to do a stage, for all slots on which its Tape holds. It is immutable.
//
// The executor replays the tape, applies the Checks and runs the kernels. Only then do the
// registers and slots change: by Drops, by Sets and by Results, in that order.
type Plan struct {
	Tape    *slot.Tape
	Checks  []Check
	Kernels *fuse.Plan
	Drops   []Drop
	Sets    []Set
	Results []Result
}

// Check is a rule that two dimensions must keep.
type Check struct {
	Rule graph.Rule
	A, B slot.Int
	// Step is the position in the graph of the step that needs it.
	Step int
}

// Drop takes words from the start of a register.
type Drop struct {
	Register int
	Words    slot.Int
}

// Set gives a slot a value.
type Set struct {
	Slot  int
	Value slot.Int
}

// Result is an array that a stage gives.
type Result struct {
	// The array is the buffer of Kernels with the number From, the register with that number, or Words.
	Origin Origin
	From   int
	Words  []slot.Int

	Use Use
	// To is a register, but for Report a slot.
	To int
	// Count, for a compaction, is the slot that gets its length, in elements of Width words.
	// It is otherwise graph.NoSlot.
	Count, Width int
	// Ragged is not 0 if the array ends within its last word.
	Ragged slot.Int
}

// Origin says where a result comes from.
type Origin uint8

// The origins.
const (
	FromBuffer Origin = iota
	FromRegister
	FromWords
)

// Use says what becomes of a result.
type Use uint8

// The uses.
const (
	Replace Use = iota // it becomes what a register holds
	Update             // likewise, and each element depends on no old element but the one that it replaces
	Append             // it is added to the end of that
	Report             // its words go to a slot and those after it
)

// lowering is the making of one plan.
type lowering struct {
	stage  *Stage
	limits *fuse.Limits
	g      *fuse.Graph
	tape   *slot.Tape
	plan   *Plan
	// origin is the position in the graph of the step that is being lowered.
	origin int
	// computed holds the nodes that the results FromBuffer stand for.
	computed []*fuse.Node
	arrays   map[int]array
	// ended holds, for each chunked step so far, the condition that this turn has its last rows.
	ended map[int]slot.Int
	// derived holds the functions and reducers that have been made from users' expressions.
	derived map[any]any
	// decoded holds the register of each narrow column that is all of an input, which an output can then share.
	decoded map[decodedColumn]int
	// stateSizes holds the different sizes of the variables of loops.
	stateSizes []slot.Int
}

// Plan plans the stage for a backend, and for the slots as they stand when it begins.
func (s *Stage) Plan(ctx context.Context, limits *fuse.Limits, slots []int) (*Plan, error) {
	tape := slot.NewTape(slots)
	defer tape.Seal()
	l := &lowering{
		stage: s, limits: limits, g: new(fuse.Graph), tape: tape, plan: &Plan{Tape: tape},
		arrays: make(map[int]array, len(s.order)), ended: map[int]slot.Int{}, derived: map[any]any{},
		decoded: map[decodedColumn]int{},
	}
	for _, k := range s.order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l.arrays[k] = l.step(k)
	}
	if s.role == controlling {
		l.control()
	} else if s.iteration != nil {
		l.finishTurns(s.iteration)
	}
	for _, to := range s.stores {
		l.put(&s.steps[to.step], l.arrays[to.step], to.place)
	}

	kernels, err := fuse.NewPlan(ctx, l.g, limits, l.computed)
	if err != nil {
		return nil, err
	}
	l.plan.Kernels = kernels
	for k := range l.plan.Results {
		if r := &l.plan.Results[k]; r.Origin == FromBuffer {
			r.From = kernels.Results[r.From]
		}
	}
	return l.plan, nil
}

func (l *lowering) slot(k int) slot.Int { return l.tape.Load(k) }

func (l *lowering) set(k int, value slot.Int) { l.plan.Sets = append(l.plan.Sets, Set{k, value}) }

func (l *lowering) check(rule graph.Rule, a, b slot.Int) {
	l.plan.Checks = append(l.plan.Checks, Check{Rule: rule, A: a, B: b, Step: l.origin})
}

// agree applies a rule that two dimensions are the same, and returns one that both have reached even if it fails.
func (l *lowering) agree(rule graph.Rule, a, b slot.Int) slot.Int {
	if a != b {
		l.check(rule, a, b)
	}
	return slot.Lesser(a, b)
}

// result has n computed, unless it is known or lies in a register already.
func (l *lowering) result(n *fuse.Node, use Use, to int) *Result {
	r := Result{Use: use, To: to, Count: graph.NoSlot, Width: ir.Words(n.Types)}
	if register, isSource := n.Register(); isSource {
		r.Origin, r.From = FromRegister, register
	} else if words, areKnown := n.Words(); areKnown {
		r.Origin, r.Words = FromWords, words
	} else {
		r.From, l.computed = len(l.computed), append(l.computed, n)
	}
	l.plan.Results = append(l.plan.Results, r)
	return &l.plan.Results[len(l.plan.Results)-1]
}

// put leaves the array of a step in a place.
func (l *lowering) put(s *step, a array, place Place) {
	l.set(place.Rows, a.rows)
	l.set(place.Cols, a.cols)
	if place.isWhole {
		a.parts = []*fuse.Node{a.values(l.g)}
	}
	for k, column := range a.present {
		r := l.result(column, Replace, place.Registers[k])
		if column.IsCompact() {
			r.Count = place.Rows
		}
		if s.encodes && s.Type.Size%4 != 0 {
			r.Ragged = a.len().Scaled(s.Type.Size).Mod(slot.Const(4))
		}
	}
}

// size returns a slot with the rows or the columns of a step. The variables of a loop share those that are
// equal, as inputs do, so that one pass can compute them all.
func (l *lowering) size(s *step, k int) slot.Int {
	size := l.slot(k)
	if s.Op != graph.State {
		return size
	}
	if same := slices.IndexFunc(l.stateSizes, size.Is); same >= 0 {
		return l.stateSizes[same]
	}
	l.stateSizes = append(l.stateSizes, size)
	return size
}

func (l *lowering) load(s *step, place Place) array {
	if s.Op == graph.Label {
		return l.labeller(s).labels()
	}
	a := array{make([]*fuse.Node, len(s.needs)), l.size(s, place.Rows), slot.One}
	if s.Op == graph.Stream || s.Op == graph.Dispatch {
		return l.decode(s, a.rows, a.cols)
	}
	if !l.slot(place.Cols).Is(slot.One) {
		a.cols = l.size(s, place.Cols)
	}
	if place.isWhole {
		return matrixOf(l.g, l.g.Source(s.Type.WGSL.Parts(), a.len(), place.Registers[0]), a.rows, a.cols)
	}
	for k, part := range s.Type.Parts {
		if s.needs[k] {
			a.parts[k] = l.g.Source([]ir.Type{part.Type}, a.len(), place.Registers[k])
		}
	}
	return a
}

// derive remembers something that is made from a user's expression, so that equal steps give equal nodes.
func derive[V any](l *lowering, key any, compute func() V) V {
	value, ok := l.derived[key]
	if !ok {
		value = compute()
		l.derived[key] = value
	}
	return value.(V)
}
