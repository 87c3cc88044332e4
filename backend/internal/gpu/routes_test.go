package gpu

import (
	"testing"
	"time"
)

func TestLargeSlicesTakeTheRouteThatFillsFaster(t *testing.T) {
	const direct = 10 * time.Millisecond
	for staged, wantsStaging := range map[time.Duration]bool{direct / 2: true, direct: false, 2 * direct: false} {
		var r routes
		for range 4 * trialFills {
			f, took := &r.direct, direct
			if r.prefersStaging(timedWords) {
				f, took = &r.staged, staged
			}
			if f.count < ringSize { // a new buffer
				took *= 10
			}
			f.observe(timedWords, took)
		}
		if r.prefersStaging(timedWords) != wantsStaging || r.prefersStaging(timedWords-1) {
			t.Errorf("with staging filled in %v and the card in %v, the routes are %+v", staged, direct, r)
		}
	}
}
