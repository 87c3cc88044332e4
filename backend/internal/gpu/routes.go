package gpu

import "time"

// routes learns how large slices best reach a card whose memory the host can write. Writing there directly saves a
// pass over host memory, but some hosts fill staging much faster, and the card's copy then hides behind the next fill.
type routes struct {
	direct, staged fills
}

// fills is what has been seen of large ones into one kind of memory.
type fills struct {
	count int
	// fastest is in words a second. A buffer's first fill is slow, and so is one beside other work.
	fastest float64
}

const (
	// timedWords is the least fill that says something of the memory.
	timedWords = 1 << 22
	// Each route gets so many fills, which is more than it has new buffers.
	trialFills = 2 * ringSize
	// stagingGain is how much faster staging must fill, to make up for the copy.
	stagingGain = 1.5
)

func (f *fills) observe(words int, took time.Duration) {
	if words >= timedWords {
		f.count++
		f.fastest = max(f.fastest, float64(words)/max(took, time.Microsecond).Seconds())
	}
}

func (r *routes) prefersStaging(words int) bool {
	if words < timedWords || r.direct.count < trialFills {
		return false
	}
	return r.staged.count < trialFills || r.staged.fastest > stagingGain*r.direct.fastest
}
