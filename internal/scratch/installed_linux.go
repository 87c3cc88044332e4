package scratch

import (
	"math"

	"golang.org/x/sys/unix"
)

func installedBytes() uint64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return math.MaxInt
	}
	return (uint64(info.Totalram) + uint64(info.Totalswap)) * uint64(info.Unit) //nolint:unconvert // they have 32 bits on some processors
}
