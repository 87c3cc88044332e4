// Package tile is a machine that runs a scalar program on many lanes at once.
//
// A program is a list of handlers, each of which applies one operation to a whole
// tile of vector registers and jumps to the next. That is nearly as fast as machine
// code made at run time, and needs neither cgo nor executable memory. Branches and
// loops run masked, and are skipped where no lane takes them.
//
// A lane has one word, or two in a program with Doubles. Values that lie otherwise in memory,
// as bytes and the fields of records do, are picked into lanes and packed from them by shuffles.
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
	// TileWords is the size of a tile, and VectorWords that of a vector register.
	TileWords, VectorWords int

	run       func(*call)
	addresses *[maxHandlers]uintptr // nil for plain Go
	routines
	// narrower, if not nil, has vectors of half the size, and runs wherever this does.
	narrower *ISA
}

// MaxTileWords is the size of the largest tile. Each is a power of 2.
const MaxTileWords = 256

const maxHandlers = 480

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

// Ahead is memory that will be needed after the work at hand. Programs that ask for it move its start on.
type Ahead = handler.Ahead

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
	ahead   *Ahead
	halted  int // the tile at which a Halt has ended the call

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
