//go:build !linux

package scratch

import "math"

// installedBytes is a terabyte, since these systems grow their swap space as it is needed.
func installedBytes() uint64 { return min(1<<40, math.MaxInt) }
