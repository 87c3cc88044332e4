// Package code holds a compute shader once it is checked: typed instructions in structured blocks.
//
// It is much smaller than WGSL. Arithmetic is on scalars, a plain matrix is an array of vectors, and there
// are no pointers: an access names its variable and the path of indices into it.
package code

import "github.com/millrace-go/millrace/wgsl/internal/syntax"

// Module is a shader.
type Module struct {
	WorkgroupSize [3]int
	// Variables holds those outside functions.
	Variables []*Variable
	// Functions lists each function after those that it calls, so the last is the entry point.
	Functions []*Function
	// IDs is one more than the largest ID of an instruction, a variable or a function.
	IDs int
}

// Entry returns the entry point, which has no parameters.
func (m *Module) Entry() *Function { return m.Functions[len(m.Functions)-1] }

// Function is a function.
type Function struct {
	ID     int
	Params []*Instruction
	Result *Type // nil if there is none
	Locals []*Variable
	Body   Block
}

// Space is where a variable lies, as WGSL names it.
type Space string

// The spaces.
const (
	Local        Space = "function"
	Private      Space = "private"
	Workgroup    Space = "workgroup"
	Uniform      Space = "uniform"
	Storage      Space = "storage"
	PushConstant Space = "push_constant"
	Input        Space = "input" // a builtin input of the entry point
)

// IsShared reports whether the host sees the space, and so its layout.
func (s Space) IsShared() bool { return s == Uniform || s == Storage || s == PushConstant }

// Variable is a variable. A Local one is stored to before it is read.
type Variable struct {
	ID int
	// Name is the one in the source, or for an Input that of the builtin.
	Name       string
	Space      Space
	Type       *Type
	IsReadOnly bool
	// Group and Binding place a Uniform or a Storage variable.
	Group, Binding int
	// Start is the constant that a Private variable starts as.
	Start *Instruction
}

// Block is a list of instructions. Only the last can be a jump.
type Block []*Instruction

// Instruction is an operation, and the value that it gives.
type Instruction struct {
	ID   int
	Op   Op
	Name string // of an operator or a builtin, as in WGSL
	Type *Type  // nil if it gives no value
	Args []*Instruction
	// Bits is the value of a scalar Constant, or the position that an Extract takes.
	Bits uint64
	// Var and Path are the place that is accessed. The index of a field is a Constant.
	Var    *Variable
	Path   []*Instruction
	Callee *Function
	Blocks []Block
	// Labels holds the constants that lead to each block of a Switch. The last block is the default.
	Labels [][]*Instruction
	// IsRolled asks that a Loop not be unrolled.
	IsRolled bool
	Pos      syntax.Pos
}

// Op tells instructions apart.
type Op uint8

// The operations. Those up to Subgroup have no effect.
const (
	// A Constant lies in no block. It is made of its Args, or of Bits, or else is all zeros.
	// The Bits of an f16 are those of the f32 with its value.
	Constant Op = iota
	Param       // lies in no block; if it has a Var, the argument is an Address that Var stands for

	Unary
	Binary // division by zero and long shifts give what WGSL says
	Convert
	Bitcast
	Select    // Args[1] if Args[0], else Args[2]
	Construct // a Matrix has one operand, for all its elements
	Extract
	Builtin // see IsNative

	Load        // of a space that IsShared only a scalar or a vector, as for a Store
	Length      // of the array at the end of Path
	Address     // of a whole Local variable
	Cooperative // a builtin whose operands are of kind Matrix
	// A MatrixLoad starts at the element that Path leads to. Args holds the stride, and whether columns come first.
	MatrixLoad
	Subgroup

	Store
	MatrixStore // as a MatrixLoad, with the matrix as Args[2]
	Atomic
	Barrier
	UniformLoad
	Call

	If   // Blocks[0] if Args[0], else Blocks[1]
	Loop // Blocks holds the body and the continuing block
	Switch
	BreakIf // only at the end of a continuing block

	Break
	Continue
	Return
	Unreachable // follows an If, a Loop or a Switch that nothing comes out of
)

// IsPure reports whether the result of op depends on its operands alone, and it has no effect.
func (op Op) IsPure() bool { return op <= Builtin }

// Walk calls visit for each instruction of b, and then for those inside it.
func (b Block) Walk(visit func(*Instruction)) {
	for _, in := range b {
		visit(in)
		for _, inner := range in.Blocks {
			inner.Walk(visit)
		}
	}
}

// Walk calls visit for each instruction in the blocks of m.
func (m *Module) Walk(visit func(*Instruction)) {
	for _, f := range m.Functions {
		f.Body.Walk(visit)
	}
}
