package exec_test

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
	"github.com/millrace-go/millrace/internal/lower"
	"github.com/millrace-go/millrace/internal/typical"
)

// budget is the memory of a tight device, in words.
const budget = 1 << 16

// tight returns a device with little memory. The test fails unless that runs out.
func tight(t *testing.T, words int) *fake.Device {
	device := fake.New(t, fake.Options{MemoryWords: words, StagedWords: words / 8})
	t.Cleanup(func() {
		if device.TakeCounts().Refusals == 0 {
			t.Error("memory has never run out")
		}
	})
	return device
}

func TestWindowsChangeNoBit(t *testing.T) {
	const n = 50_000
	data := typical.NewData(n)
	results := func(t *testing.T, f typical.Flow, device *fake.Device) []any {
		r := f.Build(data.Inputs(device, n, 3))
		run(t, r.Outputs...)
		return r.Results
	}
	roomy, want := fake.New(t, fake.Options{}), map[string][]any{}
	for _, f := range typical.Flows {
		want[f.Name] = results(t, f, roomy)
	}
	passes := roomy.TakeCounts().Launches

	for name, options := range map[string]fake.Options{
		"short views":   {ViewWords: 1 << 13},
		"little staged": {StagedWords: 1 << 12},
		"little work":   {Work: 1 << 15},
		"little memory": {MemoryWords: 1 << 14},
	} {
		t.Run(name, func(t *testing.T) {
			device := fake.New(t, options)
			for _, f := range typical.Flows {
				needsAllAtOnce := strings.HasSuffix(f.Name, "sort") || f.Name == "scatter"
				if needsAllAtOnce && options.ViewWords+options.MemoryWords > 0 {
					continue
				}
				t.Run(f.Name, func(t *testing.T) {
					if !reflect.DeepEqual(results(t, f, device), want[f.Name]) {
						t.Error("the result has changed")
					}
				})
			}
			if windows := device.TakeCounts().Launches; windows < 2*passes {
				t.Errorf("%d passes take only %d windows", passes, windows)
			}
		})
	}
}

func TestAWindowStagesNoMoreThanItShould(t *testing.T) {
	const n, staged = 100_000, 1 << 12
	device, xs := fake.New(t, fake.Options{StagedWords: staged}), scrambled(n)
	gives(t, flow.From(xs).On(device).Map("x + i"), generate(n, func(i uint32) uint32 { return xs[i] + i }))
	if counts := device.TakeCounts(); counts.PeakWords > staged || counts.Uploads.Words != n || counts.Waits > 1 {
		t.Errorf("got %+v", counts)
	}
}

func TestATemporarySpills(t *testing.T) {
	const n = 3 * budget
	xs, running := scrambled(n), uint32(0)
	sums := generate(n, func(i uint32) uint32 {
		running += xs[i]
		return running
	})
	scan := flow.From(xs).On(tight(t, budget)).Scan("a + b")
	want := generate(n-1, func(i uint32) uint32 { return sums[i] ^ sums[i+1] })
	gives(t, scan.Skip(1).Map("x ^ y", flow.Vars{"y": scan.Take(n - 1)}), want)
}

func TestTemporariesMakeRoomForASort(t *testing.T) {
	const n = budget / 4
	xs := scrambled(n)
	sorted, total := slices.Sorted(slices.Values(xs)), flow.From(make([]uint32, n)).On(tight(t, budget))
	for k := range 5 {
		total = total.Map("x + y", flow.Vars{"y": flow.From(xs).Map("x + k - k", flow.Vars{"k": k}).Sort()})
	}
	gives(t, total, generate(n, func(i uint32) uint32 { return 5 * sorted[i] }))
}

func TestACompactionSpillsAsItGrows(t *testing.T) {
	xs := scrambled(5 * budget)
	odd := where(xs, func(x uint32) bool { return x%2 == 1 })
	want := generate(len(odd), func(i uint32) uint32 { return odd[i] + i })
	gives(t, flow.From(xs).On(tight(t, budget)).Filter("x % 2u == 1u").Map("x + i"), want)
}

// What grows is moved to ever larger buffers, two of which need not fit at once.
func TestWhatGrowsCanBeKeptIfItFitsInTheEnd(t *testing.T) {
	const n, budget = 3 * lower.ChunkWords, 4 * lower.ChunkWords
	xs := scrambled(n)
	for name, f := range map[string]words{
		"filter":          flow.From(xs).Filter("x != 1u"),
		"stream":          streamOf(xs),
		"filtered stream": streamOf(xs).Filter("x != 1u"),
	} {
		t.Run(name, func(t *testing.T) { gives(t, keep(t, f.On(tight(t, budget))), xs) })
	}
}

func TestKeepingTooMuchIsAnError(t *testing.T) {
	xs := scrambled(2 * budget)
	for name, f := range map[string]words{
		"slice":  flow.From(xs),
		"map":    flow.From(xs).Map("x + 1u"),
		"filter": flow.From(xs).Filter("x != 1u"),
		"stream": streamOf(xs),
	} {
		if _, err := f.On(tight(t, budget)).Keep(t.Context()); !errors.Is(err, backend.ErrMemory) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestASortPastALimitIsAnError(t *testing.T) {
	for says, options := range map[string]fake.Options{
		"largest binding": {ViewWords: budget},
		"budget":          {MemoryWords: budget},
	} {
		_, err := flow.Range(2 * budget).On(fake.New(t, options)).Sort().Max().Get(t.Context())
		if !errors.Is(err, backend.ErrMemory) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestAStreamsBacklogSpills(t *testing.T) {
	const n, lag = 3 * lower.ChunkWords, lower.ChunkWords + 7
	xs := scrambled(n)
	x := streamOf(xs).On(tight(t, budget)).Map("x + 1u")
	want := generate(n-lag, func(i uint32) uint32 { return xs[i+lag] - xs[i] })
	gives(t, x.Skip(lag).Map("x - y", flow.Vars{"y": x.Take(n - lag)}), want)
}

func TestAStreamsStateSpills(t *testing.T) {
	for _, groups := range []int{10_000, lower.ChunkWords + 1} { // the larger table is updated in place
		keys, want := scrambled(3*lower.ChunkWords), make([]uint32, groups)
		for i := range keys {
			keys[i] %= uint32(groups)
			want[keys[i]]++
		}
		// There is room for a leaf of keys and its table, and not for the state beside them.
		leaf := min(fake.Planner.Leaf(fuse.Shape{Sink: fuse.Tally, Items: groups}), lower.ChunkWords)
		gives(t, flow.Bincount(streamOf(keys).On(tight(t, leaf+3*groups/2)), groups), want)
	}
}

func TestAnIteratesStateSpills(t *testing.T) {
	const turns = 5
	for _, n := range []int{2 * budget / 3, 3 * budget} { // it fits once, and not at all
		xs := scrambled(n)
		rotate := func(x words) words { return x.Skip(1).Concat(x.Take(1)).Map("x + 1u") }
		want := generate(n, func(i uint32) uint32 { return xs[(int(i)+turns)%n] + turns })
		gives(t, flow.Iterate(flow.From(xs).On(tight(t, budget)), turns, rotate), want)
	}
}

func TestKeptDataIsNeverSpilt(t *testing.T) {
	const n = 3 * budget / 4
	xs, device := scrambled(n), tight(t, budget)
	kept := keep(t, flow.From(xs).On(device))
	doubled := kept.Map("x * 2u")
	want := generate(n-1, func(i uint32) uint32 { return 2 * max(xs[i]*2, xs[i+1]*2) })
	gives(t, doubled.Windows(2).Map("x + (j >> 1u)").Max().Map("x * 2u"), want) // a map of j has doubled stored
	if held := device.Stats().BytesHeld; held != 4*n {
		t.Errorf("the device holds %d bytes, want %d", held, 4*n)
	}
	gives(t, kept, xs)
}
