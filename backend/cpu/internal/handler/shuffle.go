package handler

import "unsafe"

// MaxVector is the most words in a vector register.
const MaxVector = 16

// Shuffle turns what lies in memory into lanes, or lanes into that. The same moves make each
// vector of the accumulator, from memory that lies FromStep after that of the one before. Sizes are in bytes.
type Shuffle struct {
	Moves    *Move
	FromStep int64

	// A Pick also asks for the memory between these distances from its operand.
	FetchFrom, FetchTo int64
	// Narrow, if not 0, is the size of values that lie without gaps and each become a word. That needs no moves.
	Narrow int64

	// A Pack reads Fields. It fills the accumulator Parts times, and writes its vectors ToStep apart to Items.
	// From there it copies ItemBytes, past the caches if Streams is not 0 and its operand is aligned.
	Fields, Items                     unsafe.Pointer
	Parts, ToStep, ItemBytes, Streams int64
	// Direct, if not 0, says that the vectors have nothing to spare, and may go straight to the operand.
	Direct int64
	// Target is where the assembly notes which of the two it writes to.
	Target uintptr
}

// Move brings some bytes of one vector in memory into a vector that started as zeros.
type Move struct {
	// Words holds, for each word, the word in memory that it takes bytes from. Bytes then holds
	// the position of each byte among the same 16, or Skip.
	Words [MaxVector]uint32
	Bytes [4 * MaxVector]uint8
	From  int64
	// KeepsWords is not 0 if each word is skipped or taken as it is.
	KeepsWords int32
	// IsLast is not 0 if the vector is then whole. A Pack writes it at To.
	IsLast int32
	To     int64
}

// Skip stands for a byte that a [Move] leaves alone.
const Skip = 0x80
