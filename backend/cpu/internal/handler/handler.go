// Package handler lists the instructions of the tile machine. The generator writes
// each for every instruction set, and package tile has its twin in plain Go.
//
// The machine holds one tile, the accumulator, in vector registers. An instruction
// names up to two operands, A and B, each a tile or one word for all lanes.
package handler

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Handler is an instruction without its operands.
type Handler struct {
	Kind Kind
	Op   ir.Op
	A, B Form
}

// Form is the kind of an operand.
type Form uint8

// The forms.
const (
	None Form = iota
	Tile
	Word
)

// Kind says what an instruction does.
type Kind uint8

// The kinds. Those from Fold on leave anything in the accumulator.
const (
	Load      Kind = iota // acc = A
	Fetch                 // Load that also asks for the memory ahead of A
	Store                 // A = acc
	Stream                // A = acc, past the caches if A is aligned
	Unary                 // acc = Op(acc)
	Binary                // acc = acc Op A
	Reversed              // acc = A Op acc
	Square                // acc = acc * acc
	MulAdd                // acc = acc * A + B
	AddMul                // acc = A * B + acc
	SquareAdd             // acc = acc * acc + A
	Select                // acc = A where acc holds, else B
	Update                // B = acc where A does not hold
	Gather                // acc = A[acc]
	Count                 // acc = A[0] + A[1] * the tile's number
	Compress              // writes the lanes of A where acc holds to B, and moves B past them
	Prefix                // acc = the running Op along the lanes. A holds a vector of the total so far, then one of the identity

	JumpIfNone // to instruction A
	JumpIfAll
	Fold   // combines all lanes by Op into A, one vector. For FAdd that holds float64s.
	Repeat // jumps back to instruction A, or pauses there if the call has had its turns
	Next   // starts the next tile, or ends the call
)

var kindNames = [...]string{
	"load", "fetch", "store", "stream", "unary", "binary", "reversed", "square", "muladd", "addmul", "squareadd", "select",
	"update", "gather", "count", "compress", "prefix", "jumpifnone", "jumpifall", "fold", "repeat", "next",
}

// String returns a name that can be an assembly symbol.
func (h Handler) String() string {
	name := kindNames[h.Kind]
	if h.Op.Primitive() != nil {
		name += "_" + h.Op.String()
	}
	forms := [...]string{None: "", Tile: "_t", Word: "_w"}
	return fmt.Sprint(name, forms[h.A], forms[h.B])
}

// absent holds the primitives that need no instruction: they change no bit, or the compiler writes them in terms of others.
var absent = []ir.Op{ir.Pin, ir.Bits, ir.FromBits, ir.UDiv, ir.UToF, ir.MulHigh}

// All returns the handlers, in the order of the tables of addresses.
func All() []Handler {
	forms := []Form{Tile, Word}
	all := []Handler{
		{Kind: Fetch, A: Tile}, {Kind: Store, A: Tile}, {Kind: Stream, A: Tile}, {Kind: Square}, {Kind: Update, A: Tile, B: Tile},
		{Kind: Gather, A: Tile}, {Kind: Count, A: Tile}, {Kind: Compress, A: Tile},
		{Kind: JumpIfNone}, {Kind: JumpIfAll}, {Kind: Repeat}, {Kind: Next},
	}
	for _, a := range forms {
		all = append(all, Handler{Kind: Load, A: a}, Handler{Kind: SquareAdd, A: a}, Handler{Kind: AddMul, A: Tile, B: a})
		for _, b := range forms {
			all = append(all, Handler{Kind: MulAdd, A: a, B: b}, Handler{Kind: Select, A: a, B: b})
		}
	}
	for op := range ir.NumOps {
		switch p := op.Primitive(); {
		case p == nil || op >= ir.FromHalf || slices.Contains(absent, op):
		case p.Arity == 1:
			all = append(all, Handler{Kind: Unary, Op: op})
		default:
			all = append(all, Handler{Binary, op, Tile, None}, Handler{Binary, op, Word, None})
			if !p.Commutes {
				all = append(all, Handler{Reversed, op, Tile, None}, Handler{Reversed, op, Word, None})
			} else if p.In == p.Out && p.In != ir.Bool {
				all = append(all, Handler{Fold, op, Tile, None}, Handler{Prefix, op, Tile, None})
			}
		}
	}
	return all
}

// PairRows is how many rows the kernels for pairs work on at once.
const PairRows = 6

// SubnormalFlags are those that an x86 processor sets when it reads a subnormal, or rounds to one.
const SubnormalFlags = 0x12
