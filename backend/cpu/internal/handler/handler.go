// Package handler lists the instructions of the tile machine. The generator writes
// each for every instruction set, and package tile has its twin in plain Go.
//
// The machine holds one tile, the accumulator, in vector registers. An instruction
// names up to two operands, A and B, each a tile or one value for all lanes.
package handler

import (
	"fmt"
	"slices"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// Handler is an instruction without its operands.
type Handler struct {
	Kind   Kind
	Op     ir.Op
	A, B   Form
	Format Format
	// Uniform says that all lanes hold the same, so that only the first vector of the accumulator counts.
	Uniform bool
	// IsLast says that Next follows, and is done without a jump to it.
	IsLast bool
}

// Form is the kind of an operand.
type Form uint8

// The forms.
const (
	None Form = iota
	Tile
	Scalar
)

// Format is how a lane holds a value.
type Format uint8

// The formats. A program with Doubles has lanes of two words, and holds any other value in both. So an
// instruction for Single that treats each word by itself serves for Twice too, and a mask covers a Double.
const (
	Single Format = iota
	Twice
	Double
)

// Words is the size of a lane.
func (f Format) Words() int {
	if f == Single {
		return 1
	}
	return 2
}

// Kind says what an instruction does.
type Kind uint8

// The kinds. Those from Jump on keep the accumulator, but those from Pack on leave anything in it.
const (
	Load       Kind = iota // acc = A
	Fetch                  // Load that also asks for the memory ahead of A
	Ask                    // asks for some more of the memory that the call's [Ahead] names
	Pick                   // acc = the bytes of A that the [Shuffle] at B names
	PickHalves             // Pick, and then FromHalf
	Store                  // A = acc
	Put                    // Store that also asks for the memory ahead of A
	Stream                 // A = acc, past the caches if A is aligned
	Unary                  // acc = Op(acc)
	Binary                 // acc = acc Op A
	Reversed               // acc = A Op acc
	Square                 // acc = acc * acc
	MulAdd                 // acc = acc * A + B
	Horner                 // MulAdd that is followed by another with the same A, and can do both
	AddMul                 // acc = A * B + acc
	SquareAdd              // acc = acc * acc + A
	Select                 // acc = A where acc holds, else B
	KeepIf                 // acc = B where A does not hold
	KeepUnless             // acc = B where A holds
	Update                 // B = acc where A does not hold
	Gather                 // acc = A[acc]; B is the last index of A
	Count                  // acc = A[0] + A[1] * the tile's number
	Compress               // writes the lanes of A where acc holds to B, and moves B past them
	Prefix                 // acc = the running Op along the lanes, from the state at A

	Jump // to instruction A
	JumpIfNone
	JumpIfAll
	Fold        // combines all lanes by Op into the state at A. For FAdd its Total holds float64s.
	StoreBytes  // writes to A a byte for each word, which fits one
	StoreHalves // likewise two bytes
	RoundHalves // StoreHalves of what ToHalf would give
	Pack        // writes to A the items that the [Shuffle] at B makes
	Halt        // ends the call, and notes its tile
	Repeat      // jumps back to instruction A, or pauses there if the call has had its turns
	Next        // starts the next tile, or ends the call
)

// Ahead is memory that will be needed after the work at hand. It need not exist.
type Ahead struct{ At, End uintptr }

// The state of a Fold or a Prefix is these vectors.
const (
	Total    = iota
	Lost     // what rounding has taken from the Total, if [Handler.Compensates]
	Identity // of a Prefix
	StateVectors
)

var kindNames = [...]string{
	"load", "fetch", "ask", "pick", "pickhalves", "store", "put", "stream", "unary", "binary", "reversed", "square",
	"muladd", "horner", "addmul", "squareadd", "select", "keepif", "keepunless", "update", "gather", "count",
	"compress", "prefix", "jump", "jumpifnone", "jumpifall", "fold", "storebytes", "storehalves", "roundhalves",
	"pack", "halt", "repeat", "next",
}

// String returns a name that can be an assembly symbol.
func (h Handler) String() string {
	name := kindNames[h.Kind]
	if h.Op.Primitive() != nil {
		name += "_" + h.Op.String()
	}
	forms := [...]string{None: "", Tile: "_t", Scalar: "_s"}
	formats := [...]string{Single: "", Twice: "_twice", Double: "_double"}
	if h.Uniform {
		name += "_uniform"
	}
	if h.IsLast {
		name += "_last"
	}
	return fmt.Sprint(name, forms[h.A], forms[h.B], formats[h.Format])
}

// Primitive describes Op for operands of the handler's format. It is nil if there are none such.
func (h Handler) Primitive() *ir.Primitive {
	if h.Format == Double {
		return h.Op.On(ir.Double)
	}
	if p := h.Op.Primitive(); p != nil && p.In != ir.Double {
		return p
	}
	return nil
}

// Compensates reports whether a Fold or a Prefix keeps what rounding takes from its total.
func (h Handler) Compensates() bool { return h.Op == ir.FAdd && h.Format == Double }

// absent holds the primitives that change no bit, or that the compiler writes in terms of others.
var absent = []ir.Op{ir.Pin, ir.Bits, ir.FromBits, ir.UDiv, ir.UToF, ir.UToD}

// All returns the handlers, in the order of the tables of addresses.
func All() []Handler {
	all := []Handler{
		{Kind: Fetch, A: Tile}, {Kind: Pick, A: Tile, B: Tile}, {Kind: Pack, A: Tile, B: Tile},
		{Kind: Store, A: Tile}, {Kind: Stream, A: Tile}, {Kind: Update, A: Tile, B: Tile}, {Kind: Count, A: Tile},
		{Kind: StoreBytes, A: Tile}, {Kind: StoreHalves, A: Tile}, {Kind: Ask},
		{Kind: PickHalves, A: Tile, B: Tile}, {Kind: RoundHalves, A: Tile}, {Kind: Put, A: Tile},
		{Kind: Jump}, {Kind: JumpIfNone}, {Kind: JumpIfAll}, {Kind: Halt}, {Kind: Repeat}, {Kind: Next},
	}
	for _, format := range []Format{Single, Twice, Double} {
		for _, h := range forFormat(format) {
			if h.Format = format; format != Twice || h.Kind.CrossesLanes() {
				all = append(all, h)
			}
		}
	}
	for _, h := range all {
		if h.IsLast = h.CanBeLast(); h.IsLast {
			all = append(all, h)
		}
	}
	return append(all, uniforms()...)
}

// CanBeLast reports whether a handler has a twin that IsLast.
func (h Handler) CanBeLast() bool {
	return (h.Kind == Fold || h.Kind == Store || h.Kind == Put) && !h.Uniform
}

// wholeTile holds the primitives whose handlers work on several vectors at once.
var wholeTile = []ir.Op{ir.Exp2, ir.Log2, ir.Power, ir.Exponent}

// HasUniform reports whether a primitive has Uniform handlers.
func HasUniform(op ir.Op) bool {
	return op.Primitive() != nil && !slices.Contains(wholeTile, op) && !slices.Contains(absent, op)
}

func uniforms() []Handler {
	all := []Handler{{Kind: Store, A: Tile}, {Kind: Gather, A: Tile}, {Kind: JumpIfNone}, {Kind: JumpIfAll}}
	for _, format := range []Format{Single, Double} {
		for _, h := range forFormat(format) {
			if h.Format = format; h.A != Tile && h.B != Tile && !slices.Contains(wholeTile, h.Op) {
				all = append(all, h)
			}
		}
	}
	for k := range all {
		all[k].Uniform = true
	}
	return all
}

// CrossesLanes reports whether Twice needs a handler of its own.
func (k Kind) CrossesLanes() bool { return k == Gather || k == Compress || k == Prefix }

// forFormat returns the handlers that depend on the type of their values.
func forFormat(format Format) []Handler {
	forms := []Form{Tile, Scalar}
	all := []Handler{
		{Kind: Square}, {Kind: Horner, A: Tile, B: Scalar},
		{Kind: Gather, A: Tile, B: Scalar}, {Kind: Compress, A: Tile},
	}
	for _, a := range forms {
		all = append(all, Handler{Kind: Load, A: a}, Handler{Kind: SquareAdd, A: a})
		all = append(all, Handler{Kind: AddMul, A: Tile, B: a})
		all = append(all, Handler{Kind: KeepIf, A: Tile, B: a}, Handler{Kind: KeepUnless, A: Tile, B: a})
		for _, b := range forms {
			all = append(all, Handler{Kind: MulAdd, A: a, B: b}, Handler{Kind: Select, A: a, B: b})
		}
	}
	for op := range ir.NumOps {
		if p := (Handler{Op: op, Format: format}).Primitive(); p != nil && !slices.Contains(absent, op) {
			all = append(all, forPrimitive(op, p)...)
		}
	}
	return all
}

func forPrimitive(op ir.Op, p *ir.Primitive) []Handler {
	if p.Arity == 1 {
		return []Handler{{Kind: Unary, Op: op}}
	}
	all := []Handler{{Kind: Binary, Op: op, A: Tile}, {Kind: Binary, Op: op, A: Scalar}}
	switch {
	case !p.Commutes:
		return append(all, Handler{Kind: Reversed, Op: op, A: Tile}, Handler{Kind: Reversed, Op: op, A: Scalar})
	case p.In == p.Out && p.In != ir.Bool:
		return append(all, Handler{Kind: Fold, Op: op, A: Tile}, Handler{Kind: Prefix, Op: op, A: Tile})
	}
	return all
}

// PairRows is how many rows the kernels for pairs work on at once.
const PairRows = 6

// SubnormalFlags are those that an x86 processor sets when it reads a subnormal, or rounds to one.
const SubnormalFlags = 0x12
