package scratch

import (
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// avoidsHugePages says that the user has told Go's runtime so.
var avoidsHugePages = slices.Contains(strings.Split(os.Getenv("GODEBUG"), ","), "disablethp=1")

// preferHugePages asks for them where whole ones fit in a large block. Many systems give them only on request, and
// small pages cost a fault each, and then a miss in the TLB.
func preferHugePages(words []uint32) {
	const hugePage = 2 << 20
	if 4*len(words) < 2*hugePage || avoidsHugePages {
		return
	}
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*len(words))
	memory = memory[-uintptr(unsafe.Pointer(&memory[0]))%hugePage:]
	_ = unix.Madvise(memory[:len(memory)/hugePage*hugePage], unix.MADV_HUGEPAGE) // without them, all is only slower
}
