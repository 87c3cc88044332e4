package exec_test

import (
	"math/bits"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
)

func TestTheLastWindowOfALoopIsNotTimed(t *testing.T) {
	lib := flow.MustDefine(`fn halvings(x: u32) -> u32 {
		var n = 0u;
		for (var y = x; y > 0u; y /= 2u) { n++; }
		return n;
	}`)
	for _, n := range []int{1 << 14, 100_001} {
		device, xs := fake.New(t, fake.Options{Work: 1e10}), scrambled(n)
		want := generate(n, func(i uint32) uint32 { return uint32(bits.Len32(xs[i])) })
		gives(t, flow.From(xs).On(device).Map("halvings(x)", lib), want)
		if counts := device.TakeCounts(); counts.Waits != counts.Launches || (counts.Launches > 1) != (n > 1<<14) {
			t.Errorf("%d elements take %d launches and %d waits", n, counts.Launches, counts.Waits)
		}
	}
}
