package ir

import "math"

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

// The primitives: all the arithmetic that a backend implements. Any of them may
// take or give a subnormal as zero.
const (
	FAdd Op = firstPrimitive + iota // may be fused or regrouped with FSub and FMul, short of a Pin
	FSub
	FMul
	FDiv  // exact where the quotient is a float32, else within 2 ULP
	FSqrt // exact where the root is a float32, else within 2 ULP
	FNeg
	FAbs
	FMin // NaN if either operand is
	FMax // NaN if either operand is
	Floor
	Round // halves go to the even neighbour
	Exp2  // within 1e-6, relative; exact at whole numbers; special cases as math.Exp2
	Log2  // within 2e-6, relative, near 1 too; exact at powers of two; special cases as math.Log2
	Pin   // its operand, rounded: nothing is fused, regrouped or cancelled across it

	FEq // false if either operand is NaN, as are FLt and FLe
	FLt
	FLe
	IsNaN

	Add // wraps, as do Sub and Mul
	Sub
	Mul
	UDiv // any value if the divisor is 0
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
	Bits
	FromBits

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
	Eval func(a, b uint32) uint32
}

var primitives = [NumOps]Primitive{
	FAdd:  commuting(floatOp("fadd", func(a, b float32) float32 { return a + b })),
	FSub:  floatOp("fsub", func(a, b float32) float32 { return a - b }),
	FMul:  commuting(floatOp("fmul", func(a, b float32) float32 { return a * b })),
	FDiv:  floatOp("fdiv", func(a, b float32) float32 { return a / b }),
	FSqrt: mathOp("fsqrt", math.Sqrt),
	FNeg:  unary("fneg", Float, Float, func(a uint32) uint32 { return a ^ signBit }),
	FAbs:  unary("fabs", Float, Float, func(a uint32) uint32 { return a &^ signBit }),
	FMin:  commuting(floatOp("fmin", func(a, b float32) float32 { return min(a, b) })),
	FMax:  commuting(floatOp("fmax", func(a, b float32) float32 { return max(a, b) })),
	Floor: mathOp("floor", math.Floor),
	Round: mathOp("round", math.RoundToEven),
	Exp2:  mathOp("exp2", math.Exp2),
	Log2:  mathOp("log2", math.Log2),
	Pin:   unary("pin", Float, Float, same),

	FEq:   commuting(comparison("feq", Float, func(a, b uint32) bool { return float(a) == float(b) })),
	FLt:   comparison("flt", Float, func(a, b uint32) bool { return float(a) < float(b) }),
	FLe:   comparison("fle", Float, func(a, b uint32) bool { return float(a) <= float(b) }),
	IsNaN: unary("isnan", Float, Bool, func(a uint32) uint32 { return truth(a&^signBit > infinity) }),

	Add:  commuting(binary("add", Word, func(a, b uint32) uint32 { return a + b })),
	Sub:  binary("sub", Word, func(a, b uint32) uint32 { return a - b }),
	Mul:  commuting(binary("mul", Word, func(a, b uint32) uint32 { return a * b })),
	UDiv: binary("udiv", Word, func(a, b uint32) uint32 { return a / max(b, 1) }),
	And:  commuting(binary("and", Word, func(a, b uint32) uint32 { return a & b })),
	Or:   commuting(binary("or", Word, func(a, b uint32) uint32 { return a | b })),
	Xor:  commuting(binary("xor", Word, func(a, b uint32) uint32 { return a ^ b })),
	Shl:  binary("shl", Word, func(a, b uint32) uint32 { return a << (b % 32) }),
	UShr: binary("ushr", Word, func(a, b uint32) uint32 { return a >> (b % 32) }),
	SShr: binary("sshr", Word, func(a, b uint32) uint32 { return uint32(int32(a) >> (b % 32)) }),
	UMin: commuting(binary("umin", Word, func(a, b uint32) uint32 { return min(a, b) })),
	UMax: commuting(binary("umax", Word, func(a, b uint32) uint32 { return max(a, b) })),
	SMin: commuting(binary("smin", Word, func(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) })),
	SMax: commuting(binary("smax", Word, func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) })),

	Eq:  commuting(comparison("eq", Word, func(a, b uint32) bool { return a == b })),
	ULt: comparison("ult", Word, func(a, b uint32) bool { return a < b }),
	SLt: comparison("slt", Word, func(a, b uint32) bool { return int32(a) < int32(b) }),

	Both:   commuting(binary("both", Bool, func(a, b uint32) uint32 { return a & b })),
	Either: commuting(binary("either", Bool, func(a, b uint32) uint32 { return a | b })),
	Not:    unary("not", Bool, Bool, func(a uint32) uint32 { return ^a }),

	FToS:     unary("ftos", Float, Word, func(a uint32) uint32 { return uint32(int32(float(a))) }),
	SToF:     unary("stof", Word, Float, func(a uint32) uint32 { return bitsOf(float32(int32(a))) }),
	UToF:     unary("utof", Word, Float, func(a uint32) uint32 { return bitsOf(float32(a)) }),
	Bits:     unary("bits", Float, Word, same),
	FromBits: unary("frombits", Word, Float, same),
}

var structural = [firstPrimitive]struct {
	name  string
	arity int
}{
	Const: {"const", 0}, Param: {"param", 0}, Input: {"input", 0}, Var: {"var", 0},
	Gather: {"gather", 1}, Guard: {"guard", 2}, Select: {"select", 3},
	If: {"if", 0}, Loop: {"loop", 0}, Result: {"result", 1},
}

// Primitive returns the description of op, or nil if op is structural.
func (op Op) Primitive() *Primitive {
	if op < firstPrimitive {
		return nil
	}
	return &primitives[op]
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

const (
	signBit  = 1 << 31
	infinity = 0x7f800000
)

func float(a uint32) float32  { return math.Float32frombits(a) }
func bitsOf(f float32) uint32 { return math.Float32bits(f) }
func same(a uint32) uint32    { return a }

func truth(b bool) uint32 {
	if b {
		return True
	}
	return 0
}

func unary(name string, in, out Type, eval func(uint32) uint32) Primitive {
	return Primitive{Name: name, In: in, Out: out, Arity: 1, Eval: func(a, _ uint32) uint32 { return eval(a) }}
}

func binary(name string, t Type, eval func(a, b uint32) uint32) Primitive {
	return Primitive{Name: name, In: t, Out: t, Arity: 2, Eval: eval}
}

func comparison(name string, in Type, test func(a, b uint32) bool) Primitive {
	eval := func(a, b uint32) uint32 { return truth(test(a, b)) }
	return Primitive{Name: name, In: in, Out: Bool, Arity: 2, Eval: eval}
}

func floatOp(name string, eval func(a, b float32) float32) Primitive {
	return binary(name, Float, func(a, b uint32) uint32 { return bitsOf(eval(float(a), float(b))) })
}

func mathOp(name string, eval func(float64) float64) Primitive {
	return unary(name, Float, Float, func(a uint32) uint32 { return bitsOf(float32(eval(float64(float(a))))) })
}

func commuting(p Primitive) Primitive {
	p.Commutes = true
	return p
}
