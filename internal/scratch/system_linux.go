package scratch

import (
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// capacityBytes is the most memory that the process may hold.
func capacityBytes() uint64 { return min(installedBytes(), cgroupLimit(os.DirFS("/"))) }

func installedBytes() uint64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return math.MaxUint64
	}
	//nolint:unconvert // they have 32 bits on some processors
	return (uint64(info.Totalram) + uint64(info.Totalswap)) * uint64(info.Unit)
}

func residentBytes() uint64 { return privatePages(os.DirFS("/")) * uint64(os.Getpagesize()) }

// canMap asks the kernel, which alone knows all that can refuse a mapping: RLIMIT_AS,
// RLIMIT_DATA, the rule for overcommitting, and the gaps in a 32-bit address space.
func canMap(bytes uint64) bool {
	if bytes > math.MaxInt {
		return false
	}
	memory, err := unix.Mmap(-1, 0, int(bytes), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	return err == nil && unix.Munmap(memory) == nil
}
