package fuse

import (
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Kernel is one pass over memory. It is immutable and holds structure only:
// lengths, offsets and numbers arrive with each window.
//
// Its domain is rows × columns, and a flat flow is one row. At each point it
// evaluates Body and hands the results to Sinks. Each row is cut into leaves,
// runs of a fixed number of columns of which only the last can be short. A sink
// that summarises gives one summary for each leaf, and later kernels combine those.
//
// Sinks are any mix of Store and Fold, or several Compact, or several columns of one Scan with a trail,
// or several Tally of one row and one key where [Limits.SharesTallies] allows, or one of another kind.
// With a Term they are Store and Fold that commutes, or one Best. A Roll or a Compact has one row, and so has
// a Scan with a trail.
type Kernel struct {
	// Key is the same for two kernels only if they can share compiled code.
	Key string
	// Buffers is the number of buffers read, by Load inputs and as the tables of Gather nodes.
	Buffers int
	// Units holds, for each of those, the bytes from one address to the next: 1, 2, 4 or 8. A load of 1 or 2
	// gives a Word that is filled with zeros. One of 8 gives a Double, as does a Gather, and the view then starts
	// at an even word of its buffer. Nothing else reads a Double, and no Gather reads less than a word.
	Units []int
	// Inputs are what the Input nodes of all the kernel's functions read.
	Inputs []Input
	// Term, if not nil, adds an inner loop over a third axis, the depth. Each of its
	// results is added up along that axis, in any fixed order and wrapping for a
	// Word, and reaches Body as a TermSum input. Each Load that it reads stands
	// still along the rows or along the columns.
	Term *ir.Func
	// TermLoads holds those of its loads that move, in the order of the Inputs.
	TermLoads []TermLoad
	// Contraction, if not nil, says what the Term is.
	Contraction *Contraction
	// Body has no parameters. Like all functions here it has no Guard nodes.
	Body *ir.Func
	// Faults says that the last result of Body is a Word of [ir.Fault] bits, to be
	// reported from every point of the window and from no point outside it.
	Faults bool
	Sinks  []Sink

	// Stages, if not nil, says in which order the sinks are fed. The leaf is then the whole row, there is no Term
	// and no loop, and Faults says only that some stage has them.
	Stages []Stage
	// Unwritten holds the sinks whose items only later stages read.
	Unwritten []Sink

	// Cost is the number of operations at each point, and TermCost at each step of the depth.
	Cost, TermCost float64
	// Turns is the most loop turns at one point, the depth aside. It is [ir.MaxTurns]
	// or more if a loop's length is not known, and Cost is then a guess.
	Turns int

	findings findings
}

// Kind returns what the kernel does: Fold for a mix of Store and Fold, and otherwise the kind of all its sinks.
func (k *Kernel) Kind() SinkKind {
	for n := range k.Sinks {
		if kind := k.Sinks[n].Kind; kind != Store {
			return kind
		}
	}
	return Store
}

// MayFail reports whether the body or a finish gives faults.
func (k *Kernel) MayFail() bool {
	finishFails := func(s Sink) bool { return s.Acc != nil && s.Acc.FinishFaults }
	return k.Faults || slices.ContainsFunc(k.Sinks, finishFails) || slices.ContainsFunc(k.Unwritten, finishFails)
}

// IsCarried reports whether the kernel is a Scan whose leaves start from carries.
func (k *Kernel) IsCarried() bool { return k.Sinks[0].Carried }

// IsAcross reports whether some load is contiguous along the rows, and none along the columns.
func (k *Kernel) IsAcross() bool {
	across := false
	for _, in := range k.Inputs {
		if in.Kind == Load && in.Row != Still && in.Col != Still {
			if in.Col == Unit {
				return false
			}
			across = across || in.Row == Unit
		}
	}
	return across
}

// Input is a value that a kernel is given at each point.
type Input struct {
	Kind InputKind
	Type ir.Type // Word, Float or, but for a Uniform and an Index, Double
	// From is the buffer of a Load, the result of Term behind a TermSum, or the sink whose item is Held.
	From int
	// Word is where in that item the value starts.
	Word int
	// Row, Col and Depth say how the address of a Load or an Index moves along each axis.
	Row, Col, Depth Stride

	// Trails says that another Load reads the same memory, at a constant number of columns ahead.
	Trails bool
	// Loads that lie a few columns apart have the same Line, which is otherwise 0. Shift counts from the first of them.
	Line, Shift int
}

// InputKind says where an input comes from.
type InputKind uint8

// The kinds of input. Those that are the same at all points can be read by an Accumulator too.
const (
	Uniform InputKind = iota // a number that comes with the window
	Load                     // the unit at an address in a buffer
	Index                    // the address itself, mod 2^32
	TermSum                  // a result of Term, added up along the depth
	Held                     // a value of the item that an earlier stage has given for the row
)

// Stride is what a kernel knows of a step between addresses. Steps are never negative.
type Stride uint8

// The classes of step.
const (
	Still   Stride = iota // 0
	Unit                  // 1
	Strided               // any number
)

// Sink says what becomes of results of the body. It writes items, each of
// [Sink.Words] adjacent words, to an output of its own.
type Sink struct {
	Kind SinkKind
	// Values are positions in the results of Body. Only Compact's first and those
	// handed to an Accumulator can be Bool. In an item a Double takes two words. An
	// output whose items are all Doubles starts at an even word of its buffer, as do its rows.
	Values []int
	// Acc belongs to a Fold, a Scan, a Roll or a Combine.
	Acc *Accumulator
	// Span is that of its stage, or Joined. The sink writes as a kernel with that domain would.
	Span Span
	// Words is the size of an item.
	Words int
	// Bytes, if not 0, is the size of the item of a Store that does not fill its last word. Its Values are
	// then Words, with zeros past those bytes, and the items of a row follow each other without gaps. Each row
	// starts at a word, and what is left of its last one may get anything. The kernel has only Stores and no Term.
	Bytes int

	// Carried says that a Scan starts each leaf from a state that comes with the
	// window, and not from the identity. One with a Trail goes on from the trail of an earlier pass.
	Carried bool
	// Trail, if not 0, says that a Scan runs on from leaf to leaf, and is the number of states that a trail has
	// room for. A trail is what the backend notes of some whole leaves, in order to go on after them.
	Trail int
	// First is the first value of the state that such a Scan writes.
	First int
	// WritesTrail says that the output of such a Scan is the trail after the window, and no items.
	WritesTrail bool
	// Exclusive says that a Scan writes the state before each element, not after it.
	Exclusive bool
	// Signed says that a Tally's last Word is to be sign-extended.
	Signed bool
	// Greatest says that a Tally keeps the greatest Word of each group, or 0, in place of their sum.
	Greatest bool
	// Order says that a Sort writes the column that each key came from, and nothing else.
	Order bool
	// KeyBits is 64 if the key of a Sort is two Words, the higher first. Otherwise it is one, below 2^KeyBits.
	KeyBits int
}

// SinkKind is the operation of a sink.
type SinkKind uint8

// The kinds of sink. What each writes depends on the elements of a leaf alone, or with a trail on those
// up to it, and never on the window, the number of threads or their timing.
const (
	// Store writes Values, one item for each column.
	Store SinkKind = iota
	// Fold feeds Values to Acc and writes its state, or the Finish of that, one item for each leaf.
	Fold
	// Scan feeds Values to Acc and writes as many values of the running state of
	// the leaf as fill Words, one item for each column.
	Scan
	// Compact writes Values[1] for each point at which Values[0] holds, without gaps
	// and in order. All Compact sinks of a kernel have one condition,
	// which is evaluated once for each point.
	Compact
	// Tally writes a table with an item for each group, for each leaf. Values[0] is
	// the group, and a point whose group is past the last is left out. With no other
	// value an item is a count. With a Word it is their 64-bit sum, low word first. With two, which are an
	// integer's low and high word, it is two signed 64-bit numbers: the first and 2^32 times the second make the sum.
	// With a Float it is their sum, within 4e-6 of the sum of their magnitudes, and
	// infinite or NaN as IEEE 754 addition would make it. With a Double it is within 4e-15.
	Tally
	// Best writes the Values of the k points of each leaf that have the smallest keys, smallest first. The
	// last value is a payload. The one or two Words before it are the unsigned key, the higher first. Among equals
	// the lower column comes first, and it has the lower payload.
	// Items that a short leaf cannot fill have all bits set.
	Best
	// Sort writes the Values of each row, in ascending order of their unsigned key. A key of
	// one Word may be followed by a rider, a Word or a Float. It is stable, and its leaf is the whole row.
	Sort
	// Roll feeds Acc the Values at each column and the next few, and writes its state or the Finish of that, one item
	// for each column. How many make up a state comes with the window, and is at least [RollBlock]. So the body is
	// also evaluated past the last column. The grouping may depend on the column, mod [RollPeriod].
	Roll
	// Combine writes a table as Tally does, for any op. Values[0] is the group, and the rest are a state of Acc,
	// whose Step is its Merge. The states of a group are merged in the order of their columns. An item is the
	// number of the group and that state, or [NoGroup] and the Identity, which can be anything unless Acc commutes.
	// If it rounds, the roundings that an element meets grow only with the logarithm of the leaf.
	Combine
)

// hasItems reports whether the sink writes some number of items for each leaf.
func (k SinkKind) hasItems() bool { return k == Tally || k == Best || k == Combine }

func (k SinkKind) String() string {
	return [...]string{"store", "fold", "scan", "compact", "tally", "best", "sort", "roll", "combine"}[k]
}

// accumulates reports whether a sink of the kind has an Accumulator.
func (k SinkKind) accumulates() bool { return k == Fold || k == Scan || k == Roll || k == Combine }

// Accumulator is a reduction, defined once for all backends. Its state is made
// of Words, Floats and Doubles, which lie in memory one after another.
type Accumulator struct {
	// Identity holds the bits of each value of the state that has seen nothing.
	Identity []uint64
	// Step takes a state and an element, and returns the next state. One state
	// must meet its elements in ascending order of column.
	Step *ir.Func
	// Merge takes two states and returns that of all their elements.
	Merge *ir.Func
	// Finish, if not nil, takes the state of a leaf and returns the item that is written in its
	// place. A Roll can have it, and so can a Fold with one leaf in a row where [Limits.Finishes] allows.
	Finish *ir.Func
	// FinishFaults says that Finish has one more result, a Word of [ir.Fault] bits to report.
	FinishFaults bool
	// Commutes says that a state may skip columns, and that states may merge in any
	// fixed order. Otherwise each state covers adjacent columns, and Merge takes
	// neighbours, the earlier first.
	Commutes bool
	// Rounds says that error builds up along a chain of Step or Merge. A Fold then
	// keeps each chain within [MaxChain] and merges chains as a tree. A Scan keeps
	// each result within 100 roundings of every element. A state of integers rounds
	// if a longer chain of Step could overflow it.
	Rounds bool
	// Seeks, if not 0, says that an element is one value and a Word that ascends with the column. The state is
	// the first element that has what this primitive makes of all their values, unless that is the identity's.
	Seeks ir.Op
	// Readings, if not nil, is another way for a Fold to find the state of a leaf. It reads no inputs.
	Readings []Reading
}

// Item returns the types of what a Fold writes.
func (a *Accumulator) Item() []ir.Type {
	if a.Finish == nil {
		return a.State()
	}
	types := a.Finish.ResultTypes()
	if a.FinishFaults {
		return types[:len(types)-1]
	}
	return types
}

// State returns the types of the state's values.
func (a *Accumulator) State() []ir.Type { return a.Merge.ResultTypes() }

const (
	// MaxChain is the most elements or states that a Fold adds one after another, if
	// its accumulator rounds. Adding 0.1 in float32 is off by 2.4e-6 after 256 terms.
	MaxChain = 16
	// MaxBest is the largest k of a Best sink on every backend. Beyond that and [Limits.LongBest], rows are sorted.
	MaxBest = 256
	// MaxDepthLeaf is the most terms that a kernel adds up along the depth.
	MaxDepthLeaf = 8192
)
