package main

import (
	"unsafe"

	"github.com/millrace-go/millrace/backend/cpu/internal/handler"
)

// Where the assembly finds the fields of a shuffle and of a move.
const (
	shuffleMoves     = int(unsafe.Offsetof(handler.Shuffle{}.Moves))
	shuffleFromStep  = int(unsafe.Offsetof(handler.Shuffle{}.FromStep))
	shuffleFetchFrom = int(unsafe.Offsetof(handler.Shuffle{}.FetchFrom))
	shuffleFetchTo   = int(unsafe.Offsetof(handler.Shuffle{}.FetchTo))
	shuffleNarrow    = int(unsafe.Offsetof(handler.Shuffle{}.Narrow))
	shuffleFields    = int(unsafe.Offsetof(handler.Shuffle{}.Fields))
	shuffleItems     = int(unsafe.Offsetof(handler.Shuffle{}.Items))
	shuffleParts     = int(unsafe.Offsetof(handler.Shuffle{}.Parts))
	shuffleToStep    = int(unsafe.Offsetof(handler.Shuffle{}.ToStep))
	shuffleItemBytes = int(unsafe.Offsetof(handler.Shuffle{}.ItemBytes))
	shuffleStreams   = int(unsafe.Offsetof(handler.Shuffle{}.Streams))
	shuffleDirect    = int(unsafe.Offsetof(handler.Shuffle{}.Direct))
	shuffleTarget    = int(unsafe.Offsetof(handler.Shuffle{}.Target))

	moveWords      = int(unsafe.Offsetof(handler.Move{}.Words))
	moveBytes      = int(unsafe.Offsetof(handler.Move{}.Bytes))
	moveFrom       = int(unsafe.Offsetof(handler.Move{}.From))
	moveKeepsWords = int(unsafe.Offsetof(handler.Move{}.KeepsWords))
	moveIsLast     = int(unsafe.Offsetof(handler.Move{}.IsLast))
	moveTo         = int(unsafe.Offsetof(handler.Move{}.To))
	moveSize       = int(unsafe.Sizeof(handler.Move{}))
)
