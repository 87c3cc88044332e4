// Package tile is a machine that runs a scalar program on many lanes at once.
//
// A program is a list of handlers, each of which applies one operation to a whole
// tile of vector registers and jumps to the next. That is nearly as fast as machine
// code made at run time, and needs neither cgo nor executable memory. Branches and
// loops run masked, and are skipped where no lane takes them.
package tile

//go:generate go run ../gen

import (
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

// ISA is an instruction set that the machine runs on.
type ISA struct {
	Name string
	// Lanes is the number of words in a tile.
	Lanes  int
	vector int // words in a vector

	run                   func(*call)
	addresses             *[maxHandlers]uintptr // nil for plain Go
	products, differences func(*Pairs)
}

// MaxLanes is the most lanes in a tile. The number of lanes is a power of 4.
const MaxLanes = 256

const maxHandlers = 256

var (
	handlers = handler.All()
	numbers  = func() map[handler.Handler]int {
		numbers := map[handler.Handler]int{}
		for k, h := range handlers {
			numbers[h] = k
		}
		return numbers
	}()
)

// ISAs returns the instruction sets that this processor has, the best first. The last is plain Go.
func ISAs() []*ISA { return append(slices.Clone(native()), portable) }

// call is what the assembly is handed. The generator knows its layout.
type call struct {
	next, first *instruction
	operands    *operand
	tile, tiles int
	turns       int
	_           [2]uint32 // control words of the floating-point unit
	paused      uintptr   // the offset of the instruction to go on with
	// flushes makes subnormals count as zero on x86. Without it, status gets the flags of the floating-point unit.
	flushes bool
	status  uint32

	accumulator []uint32 // for plain Go
}

type instruction struct {
	handler uint64
	a, b    uint32 // offsets in bytes, of operands or of an instruction
}

// operand lies at at + step*tile, in bytes.
type operand struct {
	at   unsafe.Pointer
	step int
}

// PairRows is how many rows a block of [Pairs] has.
const PairRows = handler.PairRows

// Pairs is a block of sums over a depth: PairRows rows, each of [ISA.PanelLanes] lanes. Steps are in bytes.
type Pairs struct {
	// Panel holds the lanes' values, for one step of the depth after another.
	Panel *uint32
	// Rows is the first row's first value.
	Rows               *uint32
	RowStep, DepthStep int
	Depth              int
	Sums               *uint32
	SumStep            int
}

// PanelLanes is the number of lanes in a block of [Pairs].
func (isa *ISA) PanelLanes() int { return isa.Lanes / 4 }

// Products sets each sum to that of lane × row.
func (isa *ISA) Products(p *Pairs) { isa.products(p) }

// Differences sets each sum to that of (lane - row)².
func (isa *ISA) Differences(p *Pairs) { isa.differences(p) }

// VectorLanes is the number of words in one vector register.
func (isa *ISA) VectorLanes() int { return isa.vector }
