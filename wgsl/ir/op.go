package ir

// Op is an operation.
type Op uint8

// The structural operations.
const (
	Const  Op = iota
	Param     // a parameter of this function
	Input     // an input of the kernel that this function is part of
	Var       // a variable of a Loop
	Gather    // element Args[0] of a table; out of range it gives any value
	Guard     // Args[0], tainted with the Fault bits in Args[1]; see Builder.CallChecked
	Select    // Args[1] if Args[0], else Args[2]
	If        // see Control
	Loop      // see Control
	Result    // one result of the If or Loop in Args[0]

	firstPrimitive
)

// The primitives: all the arithmetic that a backend implements. Any of them may take or give
// a subnormal as zero, but for those that only move bits. Unless it says otherwise, one that
// takes Floats takes Doubles too, and then gives a Double for a Float.
const (
	FAdd Op = firstPrimitive + iota // may be fused or regrouped with FSub and FMul, short of a Pin
	FSub
	FMul
	FDiv  // for Doubles rounded; for Floats exact where the quotient is a float32, else within 2 ULP
	FSqrt // likewise
	FNeg
	FAbs
	FMin // NaN if either operand is
	FMax // NaN if either operand is
	Floor
	Round // halves go to the even neighbour
	Exp2  // only of a Float; within 1e-6, relative; exact at whole numbers; special cases as math.Exp2
	Log2  // only of a Float; within 2e-6, relative, near 1 too; exact at powers of two; special cases as math.Log2
	Pin   // its operand, rounded: nothing is fused, regrouped or cancelled across it

	FEq // false if either operand is NaN, as are FLt and FLe
	FLt
	FLe
	IsNaN

	Add // wraps, as do Sub and Mul
	Sub
	Mul
	MulHigh // the high word of the unsigned product
	UDiv    // any value if the divisor is 0
	And
	Or
	Xor
	Shl // takes the count mod 32, as do UShr and SShr
	UShr
	SShr
	UMin
	UMax
	SMin
	SMax

	Eq
	ULt
	SLt

	Both   // &&: the second operand's faults count only where the first holds
	Either // ||: the second operand's faults count only where the first does not
	Not

	FToS // truncates; any value if the result is no int32
	SToF
	UToF
	Bits // only of a Float
	FromBits
	FromHalf // the Float for the IEEE half in a Word below 2^16, also for a subnormal half
	ToHalf   // the Word of the IEEE half that is nearest to a Float, with halves to even; for NaN some NaN

	Widen  // a Float as a Double
	Narrow // a Double, rounded to the nearest Float
	SToD
	UToD
	// Some GPUs cannot reach the bits of a Double. The next three are slow there, and keep no payload of a NaN.
	Low
	High
	Join     // the Double with a low and a high word
	Power    // the Double 2^n, for a signed n from -1022 to 1023; any value for another
	Exponent // the signed n with 2^n <= |x| < 2^(n+1), for a normal Double; any value for another

	// NumOps is one more than the largest Op.
	NumOps
)

// Primitive describes a primitive operation.
type Primitive struct {
	Name     string
	In, Out  Type // all operands have the type In
	Arity    int
	Commutes bool
	// Eval is the reference implementation. A unary operation ignores b.
	Eval func(a, b uint64) uint64
}

var structural = [firstPrimitive]struct {
	name  string
	arity int
}{
	Const: {"const", 0}, Param: {"param", 0}, Input: {"input", 0}, Var: {"var", 0},
	Gather: {"gather", 1}, Guard: {"guard", 2}, Select: {"select", 3},
	If: {"if", 0}, Loop: {"loop", 0}, Result: {"result", 1},
}

// Primitive returns the description of op, or nil if op is structural. For one that takes both
// kinds of float it is that for Floats: see [Op.On].
func (op Op) Primitive() *Primitive {
	if op < firstPrimitive {
		return nil
	}
	return &primitives[op]
}

// On returns the description of op for operands of type t, or nil if it takes none such.
func (op Op) On(t Type) *Primitive {
	switch {
	case op < firstPrimitive:
		return nil
	case primitives[op].In == t:
		return &primitives[op]
	case t == Double && doublePrimitives[op].Eval != nil:
		return &doublePrimitives[op]
	}
	return nil
}

// IsLeaf reports whether op is a Const, Param, Input or Var: a value that takes no computing.
func (op Op) IsLeaf() bool { return op <= Var }

// Arity is the number of [Node.Args] that op uses.
func (op Op) Arity() int {
	if op < firstPrimitive {
		return structural[op].arity
	}
	return primitives[op].Arity
}

func (op Op) String() string {
	if op < firstPrimitive {
		return structural[op].name
	}
	return primitives[op].Name
}
