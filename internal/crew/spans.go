package crew

import "unsafe"

// EachSpan cuts the numbers below n into spans, and calls do for each on at most so many threads. One thread would
// take about so many nanoseconds for them all.
func EachSpan(n int, nanoseconds float64, threads int, do func(from, to int)) {
	members := Members(nanoseconds, threads)
	if members == 1 {
		do(0, n)
		return
	}
	shareSpans(n, members, do)
}

func shareSpans(n, members int, do func(from, to int)) {
	const spansPerMember, aligned = 4, 64 // so that spans share no cache line
	length := (n/(spansPerMember*members)/aligned + 1) * aligned
	Do(members, (n-1)/length+1, func(m Member) {
		for span := range m.Tasks {
			from := span * length
			do(from, from+min(length, n-from))
		}
	})
}

// Copy is copy for slices that do not overlap, on at most so many threads.
func Copy[T any](dst, src []T, threads int) int {
	const bytesPerNanosecond = 12
	n := min(len(dst), len(src))
	members := Members(float64(n)*float64(unsafe.Sizeof(src[0]))/bytesPerNanosecond, threads)
	if members == 1 {
		return copy(dst, src)
	}
	shareSpans(n, members, func(from, to int) { copy(dst[from:to], src[from:to]) })
	return n
}
