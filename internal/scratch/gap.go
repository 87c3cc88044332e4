package scratch

import (
	"runtime"
	"runtime/debug"
	"unsafe"
)

// heapHasGap reports whether Go's heap has so many free bytes in one piece. Go does not say, and
// to ask for them and fail is fatal. So it takes small pieces, at most some bytes in all, and
// sees whether enough of them lie side by side: Go hands out the lowest address that fits.
func heapHasGap(bytes, most uint64) bool {
	const piece, page = 1 << 20, 8 << 10
	// The pieces go back to the system at once. If Go returned them in the background, it would
	// hold on to some just when the allocation that follows needs them all.
	defer debug.FreeOSMemory()

	var pieces [][]byte
	var end uintptr // of the latest piece
	var adjacent, taken uint64
	for adjacent < bytes && taken+bytes-adjacent <= most {
		size := uint64(piece)
		if missing := bytes - adjacent; missing < 2*piece {
			size = max(piece, (missing+page-1)/page*page) // a smaller one could go to an earlier gap
		}
		next := make([]byte, size)
		start := uintptr(unsafe.Pointer(&next[0]))
		if start != end {
			adjacent = 0
		}
		pieces, end = append(pieces, next), start+uintptr(size)
		adjacent, taken = adjacent+size, taken+size
	}
	runtime.KeepAlive(pieces)
	return adjacent >= bytes
}
