package crew

import "sync/atomic"

// The nanoseconds of work that pay for a member: in a lone job, which has to wake it, and in a run of jobs.
const worthWaking, worthSharing = 25_000, 2_000

// runEnds is when helpers would fall asleep after the latest job that was worth sharing, by the clock.
var runEnds atomic.Int64

// Members returns how many of at most so many members pay, for work that takes one about so many nanoseconds.
func Members(nanoseconds float64, most int) int {
	if most < 2 || nanoseconds < 4*worthSharing {
		return 1
	}
	work := int64(min(nanoseconds, float64(min(most, mostHelpers))*worthWaking))
	now := int64(clock())
	isInRun := now < runEnds.Swap(now+2*work+int64(linger)) || isAwake[0].Load()
	if isInRun && len(*board.Load()) == 0 { // or other callers have a use for the cores
		return min(int(work/worthSharing), most)
	}
	return max(int(work/worthWaking), 1)
}
