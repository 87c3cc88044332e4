package exec_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
)

func scanningInOnePass(t *testing.T, o fake.Options) *fake.Device {
	o.Planner = fake.Planner
	o.Planner.Trail = 8
	return fake.New(t, o)
}

func runningSums(values []uint32) []uint32 {
	sum := uint32(0)
	return generate(len(values), func(i uint32) uint32 {
		sum += values[i]
		return sum
	})
}

func TestAScanGoesOnFromItsTrail(t *testing.T) {
	xs := scrambled(3<<20 + 77)
	isKept := func(x uint32) bool { return x%3 != 0 }
	for _, o := range []fake.Options{{}, {StagedWords: 1 << 16}, {MemoryWords: 1 << 19}} {
		device := scanningInOnePass(t, o)
		gives(t, flow.From(xs).On(device).Scan("a + b"), runningSums(xs))
		withTable := flow.From(xs).On(device).Scan("a + b + t[0]", flow.Vars{"t": []uint32{0}})
		gives(t, withTable, runningSums(xs))
		gives(t, streamOf(xs).On(device).Filter("x % 3u != 0u").Scan("a + b"), runningSums(where(xs, isKept)))
	}
}

func TestAScanInOnePassFusesAllButLongLoops(t *testing.T) {
	lib, err := flow.Define(`fn halvings(x: u32) -> u32 {
		var n = 0u;
		for (var y = x; y > 0u; y /= 2u) { n++; }
		return n;
	}`)
	if err != nil {
		t.Fatal(err)
	}
	x := flow.From(scrambled(1 << 16)).On(scanningInOnePass(t, fake.Options{}))
	for step, want := range map[string]string{"x / 2u": "1 kernel", "halvings(x)": "2 kernels"} {
		if text := x.Map(step, lib).Scan("a + b").Explain(); !strings.HasPrefix(text, want) {
			t.Errorf("a scan of %s should take %s:\n%s", step, want, text)
		}
	}
}

func TestAScanInOnePassWritesTheColumnsThatAreKept(t *testing.T) {
	xs, sum := make([]int64, 50_000), int64(0)
	want := make([]int64, len(xs))
	for i, x := range scrambled(len(xs)) {
		xs[i], sum = int64(x), sum+int64(x)
		want[i] = sum
	}
	for _, o := range []fake.Options{{}, {StagedWords: 1 << 13}} {
		device := scanningInOnePass(t, o)
		kept, err := flow.From(xs).On(device).Scan("a + b").Keep(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if launches := device.TakeCounts().Launches; launches != 1 && o.StagedWords == 0 {
			t.Errorf("the scan takes %d launches", launches)
		}
		if got, err := kept.Collect(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Errorf("the sums are wrong, and the error is %v", err)
		}
		_ = kept.Close()
	}
}
