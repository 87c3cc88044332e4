package cpu_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

// One worker tallies each leaf in a table of its own, unless that is very large. Many deal the points out.
func TestDealtTalliesKeepEachBit(t *testing.T) {
	type sums struct {
		Single float32
		Double float64
		Word   int32
		Long   int64
	}
	const n = 70_001
	for _, groups := range []int{9_000, 300_001} {
		r := rand.New(rand.NewPCG(1, uint64(groups)))
		values, keys, want := make([]sums, n), make([]uint32, n), make([]sums, groups)
		singles := make([]float64, groups)
		for k := range values {
			// The doubles have few enough digits to add up exactly.
			v := sums{r.Float32(), float64(r.Int32()), r.Int32N(200) - 100, r.Int64N(1<<40) - 1<<39}
			values[k], keys[k] = v, uint32(r.IntN(1+r.IntN(groups)))
			if sum := &want[keys[k]]; v.Word%7 != 0 {
				singles[keys[k]] += float64(v.Single)
				*sum = sums{float32(singles[keys[k]]), sum.Double + v.Double, sum.Word + v.Word, sum.Long + v.Long}
			}
		}
		for _, workers := range []int{1, 16} {
			type row struct {
				Value sums
				Key   uint32
			}
			backend := cpu.New(cpu.Options{Workers: workers})
			rows := flow.Zip[row](values, keys).On(backend).Filter("x.Value.Word % 7 != 0")
			totals := flow.MapTo[sums](rows, "x.Value").SumBy(flow.MapTo[uint32](rows, "x.Key"), groups)
			got, err := totals.Collect(t.Context())
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%d workers give wrong sums of %d groups, or the error %v", workers, groups, err)
			}
		}
	}
}

// These have enough integers to be added as vectors, and more than any one vector holds.
func TestManyIntegersByKey(t *testing.T) {
	type sums struct {
		Longs    [8]int64
		Single   float32
		Unsigned uint64
		Word     int32
		Positive uint32
	}
	const n = 200_003
	for _, groups := range []int{1, 6, 500} {
		r := rand.New(rand.NewPCG(2, uint64(groups)))
		values, keys := make([]sums, n), make([]uint32, n)
		want, wantCounts := make([]sums, groups), make([]uint32, groups)
		for k := range values {
			v := sums{Single: float32(r.IntN(9)), Unsigned: r.Uint64N(1 << 45), Word: r.Int32N(999) - 500, Positive: 7}
			for f := range v.Longs {
				v.Longs[f] = r.Int64N(1<<(10+5*f)) - 1<<(9+5*f)
			}
			v.Longs[0] = -1 // both words are as large as they can be
			values[k], keys[k] = v, uint32(r.IntN(groups))
			if sum := &want[keys[k]]; v.Word%7 != 0 {
				for f, long := range v.Longs {
					sum.Longs[f] += long
				}
				sum.Single, sum.Unsigned = sum.Single+v.Single, sum.Unsigned+v.Unsigned
				sum.Word, sum.Positive = sum.Word+v.Word, sum.Positive+v.Positive
				wantCounts[keys[k]]++
			}
		}
		type row struct {
			Value sums
			Key   uint32
		}
		rows := flow.Zip[row](values, keys).On(cpu.New(cpu.Options{})).Filter("x.Value.Word % 7 != 0")
		kept := flow.MapTo[uint32](rows, "x.Key")
		var got []sums
		var counts []uint32
		err := flow.Run(t.Context(),
			flow.MapTo[sums](rows, "x.Value").SumBy(kept, groups).To(&got), flow.Bincount(kept, groups).To(&counts))
		if err != nil || !slices.Equal(got, want) || !slices.Equal(counts, wantCounts) {
			t.Errorf("%d groups get wrong sums or counts, or the error %v", groups, err)
		}
	}
}
