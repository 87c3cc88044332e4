package flowbeam_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/mtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
)

type Stats struct {
	Count, Peak    int
	Mean, Variance float32
	Bins           []uint32
}

func statsOf(x floats, s *Stats) []flow.Output {
	return []flow.Output{
		x.Count().To(&s.Count), x.ArgMax().To(&s.Peak), x.Mean().To(&s.Mean), x.Variance().To(&s.Variance),
		x.Histogram(8, 0, 1).To(&s.Bins),
	}
}

func sumOf(x floats, sum *float32) []flow.Output { return []flow.Output{x.Sum().To(sum)} }

var (
	stats = flowbeam.RegisterReduction("stats", statsOf)
	sum   = flowbeam.RegisterReduction("sum", sumOf)
)

// checkStats compares with the run on one machine, and with plain Go.
func checkStats(t *testing.T, got Stats, values []float32) {
	t.Helper()
	var alone Stats
	check(t, flow.Run(t.Context(), statsOf(flow.From(values), &alone)...))
	plain := Stats{Count: len(values), Peak: slices.Index(values, slices.Max(values)), Bins: make([]uint32, 8)}
	var total, squares float64
	for _, x := range values {
		plain.Bins[int(8*x)]++
		total, squares = total+float64(x), squares+float64(x)*float64(x)
	}
	n := float64(len(values))
	plain.Mean, plain.Variance = float32(total/n), float32((squares-total*total/n)/(n-1))
	for _, want := range []Stats{alone, plain} {
		equal(t, "count and peak", []int{got.Count, got.Peak}, []int{want.Count, want.Peak})
		equal(t, "bins", got.Bins, want.Bins)
		near(t, "mean and variance", []float32{got.Mean, got.Variance}, []float32{want.Mean, want.Variance})
	}
}

func TestReduce(t *testing.T) {
	j, folder, values := newJob(t), t.TempDir(), uniform[float32](300_000)
	writeFile(t, folder, "a", values[:200_000])
	writeFile(t, folder, "b", values[:0])
	writeFile(t, folder, "c", values[200_000:])
	read := func(o flowbeam.Options) beam.PCollection {
		return must(flowbeam.ReadRaw[float32](j.s, filepath.Join(folder, "*"), o))
	}
	reduce := func(blocks beam.PCollection) *Stats { return one[Stats](j, must(flowbeam.Reduce(j.s, stats, blocks))) }
	ofFiles, ofRanges := reduce(read(flowbeam.Options{})), reduce(read(flowbeam.Options{BlockBytes: 40_000}))
	shuffled := reduce(beam.Reshuffle(j.s, blocksOf(j.s, values, 10_000)))
	j.run()
	checkStats(t, *ofFiles, values)
	checkStats(t, *ofRanges, values)
	equal(t, "the bits for the same blocks, merged otherwise", *shuffled, *ofRanges)
}

func TestReduceOfNoBlocks(t *testing.T) {
	j := newJob(t)
	total := one[float32](j, must(flowbeam.Reduce(j.s, sum, blocksOf[float32](j.s, nil, 1))))
	j.run()
	equal(t, "sum", *total, 0)

	j = newJob(t)
	must(flowbeam.Reduce(j.s, stats, blocksOf[float32](j.s, nil, 1)))
	j.failsWith(`"stats"`, flow.ErrEmpty.Error())
}

type keyedStats struct {
	Key   string
	Stats Stats
}

func keyByFile(b flowbeam.Block) (string, flowbeam.Block) { return filepath.Base(b.File.Path), b }

func withKey(key string, s Stats) keyedStats { return keyedStats{key, s} }

func secondOfPosition(b flowbeam.Block) (beam.EventTime, flowbeam.Block) {
	return mtime.FromDuration(time.Duration(b.First) * time.Second), b
}

func init() {
	beam.RegisterDoFn(keyByFile)
	beam.RegisterDoFn(withKey)
	beam.RegisterDoFn(secondOfPosition)
}

func TestReducePerKey(t *testing.T) {
	j, folder, values := newJob(t), t.TempDir(), uniform[float32](9000)
	files := map[string][]float32{"a": values[:5000], "b": values[5000:5002], "c": values[5002:]}
	for name, some := range files {
		writeFile(t, folder, name, some)
	}
	blocks := must(flowbeam.ReadRaw[float32](j.s, filepath.Join(folder, "*"), flowbeam.Options{BlockBytes: 2000}))
	perFile := must(flowbeam.ReducePerKey(j.s, stats, beam.ParDo(j.s, keyByFile, blocks)))
	results := all[keyedStats](j, beam.ParDo(j.s, withKey, perFile))
	j.run()
	equal(t, "keys", len(*results), len(files))
	for _, got := range *results {
		checkStats(t, got.Stats, files[got.Key])
	}
}

func TestReduceInWindows(t *testing.T) {
	j := newJob(t)
	blocks := beam.ParDo(j.s, secondOfPosition, blocksOf(j.s, []float32{1, 2, 3, 4, 5, 6}, 2))
	windowed := beam.WindowInto(j.s, window.NewFixedWindows(4*time.Second), blocks)
	sums := all[float32](j, must(flowbeam.Reduce(j.s, sum, windowed)))
	j.run()
	equal(t, "sums", slices.Sorted(slices.Values(*sums)), []float32{10, 11})
}

func TestShuffledBytesDoNotGrowWithTheBlocks(t *testing.T) {
	shuffled := func(blockLen int) (bytes int64) {
		j := newJob(t)
		must(flowbeam.Reduce(j.s, stats, blocksOf(j.s, uniform[float32](4*blockLen), blockLen)))
		for _, counter := range j.run().Metrics().AllMetrics().Counters() {
			if counter.Name() == "partial_bytes" {
				bytes += counter.Result()
			}
		}
		return bytes
	}
	if short, long := shuffled(10), shuffled(100_000); short != long || short == 0 {
		t.Errorf("short blocks give %d bytes, and long ones %d", short, long)
	}
}

var (
	sumBelow = flowbeam.RegisterReductionWith("sumBelow", func(x floats, limit float32, sum *float32) []flow.Output {
		return sumOf(x.Filter("x < limit", flow.Vars{"limit": limit}), sum)
	})
	centred = flowbeam.RegisterMappingWith("centred", func(x floats, s Stats) floats {
		return x.Map("x - mean", flow.Vars{"mean": s.Mean})
	})
)

func TestParameters(t *testing.T) {
	j := newJob(t)
	blocks := blocksOf(j.s, []float32{1, 2, 3, 4, 5}, 2)
	sumWith := func(r flowbeam.Reduction) *float32 { return one[float32](j, must(flowbeam.Reduce(j.s, r, blocks))) }
	below3, belowInf := sumWith(sumBelow.With(3)), sumWith(sumBelow.With(float32(math.Inf(1))))
	belowSide := sumWith(sumBelow.WithSide(beam.Create(j.s, float32(5)), 0))
	firstPass := must(flowbeam.Reduce(j.s, stats, blocks))
	gaps := all[flowbeam.Block](j, must(flowbeam.Map(j.s, centred.WithSide(firstPass, Stats{}), blocks)))
	j.run()
	equal(t, "sums", []float32{*below3, *belowInf, *belowSide}, []float32{3, 15, 10})
	equal(t, "gaps", joined[float32](t, *gaps, 1), []float32{-2, -1, 0, 1, 2})
}

var (
	keyCounts = flowbeam.RegisterReduction("keyCounts", func(keys flow.Flow[uint32], counts *[]uint32) []flow.Output {
		return []flow.Output{flow.Bincount(keys, 2).To(counts)}
	})
	pairSums = flowbeam.RegisterMapping("pairSums", func(x floats) floats { return x.Rows(2).Sum() })
)

func TestBadBlocksAreNamed(t *testing.T) {
	j := newJob(t)
	path := writeFile(t, t.TempDir(), "keys", []uint32{0, 1, 1, 0, 7, 1})
	must(flowbeam.Reduce(j.s, keyCounts, must(flowbeam.ReadRaw[uint32](j.s, path, flowbeam.Options{BlockBytes: 8}))))
	j.failsWith(`"keyCounts"`, "2 elements at position 4", path+" from byte 16", flow.ErrIndex.Error())

	j = newJob(t)
	must(flowbeam.Reduce(j.s, keyCounts, must(flowbeam.ReadRaw[uint32](j.s, path, flowbeam.Options{}))))
	check(t, os.Truncate(path, 8))
	j.failsWith(path, "has changed")

	j = newJob(t)
	must(flowbeam.Map(j.s, pairSums, blocksOf(j.s, uniform[float32](7), 4)))
	j.failsWith(`"pairSums"`, "3 elements at position 4", flow.ErrShape.Error())

	j = newJob(t)
	must(flowbeam.Reduce(j.s, sum, beam.Create(j.s, flowbeam.NewBlock(9, []int32{1}))))
	j.failsWith("position 9", `"int32", not "float32"`)

	j = newJob(t)
	twice := flowbeam.NewBlock(9, []float32{1})
	must(flowbeam.Reduce(j.s, sum, beam.Create(j.s, twice, twice)))
	j.failsWith("position 9", "would count twice")
}

func TestDamagedBlocks(t *testing.T) {
	for _, length := range []int64{-1, 1, 3, math.MaxInt64} {
		b := flowbeam.NewBlock(5, []float32{1, 2})
		b.Len = length
		says(t, errorOf(flowbeam.Values[float32](b)), "position 5", "does not match its 8 bytes")
	}
	says(t, errorOf(flowbeam.Values[string](flowbeam.NewBlock(0, []string{"a"}))), "cannot be an element")
}

var (
	sorted  = flowbeam.RegisterMapping("sorted", floats.Sort)
	scanned = flowbeam.RegisterReduction("scanned", func(x floats, sum *float32) []flow.Output {
		return sumOf(x.Scan("a + b"), sum)
	})
	misspelt = flowbeam.RegisterMapping("misspelt", func(x floats) floats { return x.Map("sqr(x)") })
	sumAgain = flowbeam.RegisterReduction("sum", sumOf)
	withFunc = flowbeam.RegisterMappingWith("withFunc", func(x floats, _ func()) floats { return x })
)

func TestWhatIsRefusedWhenThePipelineIsBuilt(t *testing.T) {
	s := newJob(t).s
	blocks, numbers := blocksOf(s, []float32{1}, 1), beam.Create(s, 1)
	for reason, err := range map[string]error{
		"Sort needs all": errorOf(flowbeam.Map(s, sorted, blocks)),
		"Scan":           errorOf(flowbeam.Reduce(s, scanned, blocks)),
		`"scanned"`:      errorOf(flowbeam.ReducePerKey(s, scanned, beam.AddFixedKey(s, blocks))),
	} {
		if says(t, err, reason); !errors.Is(err, flow.ErrCannotShard) {
			t.Errorf("got %v, want ErrCannotShard", err)
		}
	}
	for reason, err := range map[string]error{
		"sqr":                     errorOf(flowbeam.Map(s, misspelt, blocks)),
		"registered twice":        errorOf(flowbeam.Reduce(s, sumAgain, blocks)),
		"after beam.Init":         errorOf(flowbeam.Reduce(s, flowbeam.RegisterReduction("late", sumOf), blocks)),
		"is nil":                  errorOf(flowbeam.Map(s, flowbeam.RegisterMapping[int, int]("nil", nil), blocks)),
		"has not been registered": errorOf(flowbeam.Reduce(s, flowbeam.Reduction{}, blocks)),
		"cannot be encoded":       errorOf(flowbeam.Map(s, withFunc.With(func() {}), blocks)),
		"float32, not of int":     errorOf(flowbeam.Reduce(s, sumBelow.WithSide(numbers, 0), blocks)),
		"Block, not of int":       errorOf(flowbeam.Map(s, pairSums, numbers)),
		"KV<K,flowbeam.Block>":    errorOf(flowbeam.ReducePerKey(s, sum, blocks)),
		"is not valid":            errorOf(flowbeam.Reduce(s, sum, beam.PCollection{})),
		"Invalid Scope":           errorOf(flowbeam.Reduce(beam.Scope{}, sum, blocks)),
	} {
		says(t, err, reason)
	}
}
