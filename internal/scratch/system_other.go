//go:build !linux

package scratch

import "math"

// capacityBytes is a terabyte or what can be addressed, since these systems grow their swap space as it is needed.
func capacityBytes() uint64 { return min(1<<40, math.MaxInt) }

func residentBytes() uint64 { return 0 }

func canMap(uint64) bool { return true }

func preferHugePages([]uint32) {}
