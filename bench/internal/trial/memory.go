package trial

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

func settledMiB() float64 {
	debug.FreeOSMemory()
	return residentMiB()
}
