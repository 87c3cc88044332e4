package exec_test

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/lower"
)

func TestIterateQueuesItsTurnsInFlatMemory(t *testing.T) {
	const n, few, many = 2000, 20, 500
	xs, ones := scrambled(n), slices.Repeat([]uint32{1}, n)
	for name, addOne := range map[string]func(words) words{
		"map":        func(x words) words { return x.Map("x + 1u") },
		"side input": func(x words) words { return x.Map("x + y", flow.Vars{"y": ones}) },
		"table":      func(x words) words { return x.Map("x + t[i / 2u]", flow.Vars{"t": ones}) },
		"reduction":  func(x words) words { return x.Map("x + min(m, 1u)", flow.Vars{"m": x.Max()}) },
		"filter and reduction": func(x words) words {
			return x.Map("x + min(m, 1u)", flow.Vars{"m": x.Filter("x > 5u").Max()})
		},
		"invariant": func(x words) words { return x.Map("x + y", flow.Vars{"y": flow.From(ones).Sort()}) },
	} {
		t.Run(name, func(t *testing.T) {
			device := fake.New(t, fake.Options{})
			count := func(turns uint32) fake.Counts {
				want := generate(n, func(i uint32) uint32 { return xs[i] + turns })
				gives(t, flow.Iterate(flow.From(xs).On(device), int(turns), addOne), want)
				counts := device.TakeCounts()
				counts.Calls, counts.Launches = 0, 0 // only these may grow
				return counts
			}
			if short, long := count(few), count(many); long != short || long.Waits != 1 || long.Downloads.Words != n {
				t.Errorf("%d turns take %+v,\nand %d take %+v", few, short, many, long)
			}
		})
	}
}

func TestAStreamsStateStaysOnTheDevice(t *testing.T) {
	const groups, few, many = 50_000, 2, 5
	keys := generate(many*lower.ChunkWords, func(i uint32) uint32 { return i % groups })
	for name, c := range map[string]struct {
		output func(words) flow.Output
		words  int
	}{
		"sum":    {func(x words) flow.Output { return flow.MapTo[float32](x, "f32(x)").Sum().To(new(float32)) }, 1},
		"scan":   {func(x words) flow.Output { return x.Scan("a + b").Max().To(new(uint32)) }, 1},
		"window": {func(x words) flow.Output { return x.Windows(3).Min().Max().To(new(uint32)) }, 1},
		"groups": {func(x words) flow.Output { return flow.Bincount(x, groups).To(new([]uint32)) }, groups},
		"largest": {func(x words) flow.Output {
			largest, _ := x.Largest(5)
			return largest.To(new([]uint32))
		}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			device := fake.New(t, fake.Options{})
			count := func(chunks int) fake.Counts {
				run(t, c.output(streamOf(keys[:chunks*lower.ChunkWords]).On(device)))
				return device.TakeCounts()
			}
			short, long := count(few), count(many)
			if long.Downloads.Words != c.words || long.Uploads.Words > len(keys)+len(keys)/100 {
				t.Errorf("%d chunks take %+v", many, long)
			}
			if long.PeakWords > short.PeakWords+short.PeakWords/100 {
				t.Errorf("%d chunks take %d words, and %d take %d", few, short.PeakWords, many, long.PeakWords)
			}
		})
	}
}

func TestAStreamsLargeStateIsUpdatedInPlace(t *testing.T) {
	const groups = 8 * lower.ChunkWords
	keys, device := scrambled(groups+1), fake.New(t, fake.Options{StagedWords: lower.ChunkWords / 4})
	want := make([]uint32, groups)
	for i := range keys {
		keys[i] %= groups
		want[keys[i]]++
	}
	gives(t, flow.Bincount(streamOf(keys).On(device), groups), want)
	// It holds the state, and the table of one chunk.
	if counts := device.TakeCounts(); counts.PeakWords >= 3*groups || counts.Downloads.Words != groups {
		t.Errorf("%d groups take %+v", groups, counts)
	}
}

func TestALoopThatEndsEarlyLooksSeldom(t *testing.T) {
	const turns = 2000
	device := fake.New(t, fake.Options{})
	x := flow.From([]uint32{0, 7}).On(device)
	flow.RepeatUntil(1<<30, func() flow.Value[bool] {
		x = x.Map("x + 1u")
		return x.All("x >= turns", flow.Vars{"turns": turns})
	}, &x)
	gives(t, x, []uint32{turns, turns + 7})
	if counts := device.TakeCounts(); counts.Waits > turns*2/3 {
		t.Errorf("%d turns wait %d times", turns, counts.Waits)
	}
}
