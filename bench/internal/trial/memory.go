package trial

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void trim(void) { malloc_trim(0); }
#else
static void trim(void) {}
#endif
*/
import "C"

import (
	"os"
	"runtime/debug"
	"strconv"
	"strings"
)

// residentMiB is the memory of the process, Go's and C's. It is 0 on systems other than Linux.
func residentMiB() float64 {
	text, _ := os.ReadFile("/proc/self/statm")
	pages, _ := strconv.ParseFloat(append(strings.Fields(string(text)), "0", "0")[1], 64)
	return pages * float64(os.Getpagesize()) / (1 << 20)
}

// settledMiB first has both heaps give back their free pages, which are no leak.
func settledMiB() float64 {
	debug.FreeOSMemory()
	C.trim()
	return residentMiB()
}
