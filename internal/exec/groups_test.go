package exec_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/fuse"
	"github.com/millrace-go/millrace/internal/fake"
)

// sortCounter returns a device, and where it counts the elements that it sorts.
func sortCounter(t *testing.T) (*fake.Device, *int) {
	sorted := new(int)
	count := func(k *fuse.Kernel, w *backend.Window) {
		if k.Kind() == fuse.Sort {
			*sorted += w.Rows * w.Cols
		}
	}
	return fake.New(t, fake.Options{OnLaunch: count}), sorted
}

func TestGroupsSortLittleMoreThanTheirKeys(t *testing.T) {
	const n = 1 << 18
	r := rand.New(rand.NewPCG(2, 7))
	ids := generate(n/16, func(uint32) uint32 { return r.Uint32() })
	for name, c := range map[string]struct {
		key        func(i uint32) uint32
		mostSorted int
	}{
		"a small range":        {func(uint32) uint32 { return 1e9 + r.Uint32N(n/4) }, n / 100},
		"few that are sparse":  {func(uint32) uint32 { return ids[r.IntN(50)] }, n / 20},
		"few with a period":    {func(i uint32) uint32 { return ids[i%128] }, n / 20},
		"many that are sparse": {func(uint32) uint32 { return ids[r.IntN(len(ids))] }, n / 5},
	} {
		t.Run(name, func(t *testing.T) {
			keys, counts := generate(n, c.key), map[uint32]uint32{}
			for _, key := range keys {
				counts[key]++
			}
			distinct := slices.Sorted(maps.Keys(counts))
			device, sorted := sortCounter(t)
			groups := flow.GroupBy(flow.Range(n).Map("1u"), flow.From(keys).On(device))
			gives(t, groups.Sum(), generate(len(distinct), func(k uint32) uint32 { return counts[distinct[k]] }))
			if *sorted > c.mostSorted {
				t.Errorf("%d of %d rows are sorted, for %d groups", *sorted, n, len(distinct))
			}
		})
	}
}

func TestAStreamOfNewKeysIsSortedAFewTimesAtMost(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many chunks")
	}
	keys := scrambled(12 << 20)
	device, sorted := sortCounter(t)
	count, err := streamOf(keys).On(device).Unique().Count().Get(t.Context())
	if err != nil || count != len(keys) || *sorted > 3*len(keys) {
		t.Errorf("%d keys give %d and %v, by sorting %d", len(keys), count, err, *sorted)
	}
}

func TestFloatsInVeryManyGroupsAreSummedBySorting(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes millions of groups")
	}
	const n, groups = 17 << 20, 5 << 20
	want := make([]uint32, groups)
	for i := range uint32(n) {
		if i%5 != 0 {
			want[i/2*7%(groups-9)] += i % 100
		}
	}
	device, sorted := sortCounter(t)
	kept := flow.Range(n).On(device).Filter("x % 5u != 0u")
	keys := kept.Map("x / 2u * 7u % used", flow.Vars{"used": groups - 9})
	gives(t, flow.As[uint32](flow.MapTo[float32](kept, "f32(x % 100u)").SumBy(keys, groups)), want)
	if *sorted != n {
		t.Errorf("%d of %d rows are sorted", *sorted, n)
	}
}
