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
	Stages []RowStage
	// Unwritten holds the sinks whose items only later stages read.
	Unwritten []Sink

	// Cost is the number of operations at each point, and TermCost at each step of the depth.
	Cost, TermCost float64
	// Turns is the most loop turns at one point, the depth aside. It is [ir.MaxTurns]
	// or more if a loop's length is not known, and Cost is then a guess.
	Turns int

	findings findings
}

// MaxDepthLeaf is the most terms that a kernel adds up along the depth.
const MaxDepthLeaf = 8192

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

	// IsBehind says that another Load reads the same memory, at a constant number of columns ahead.
	IsBehind bool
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
