package gputest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/shader"
	"github.com/millrace-go/millrace/flow"
)

func sorted(xs []uint32) []uint32 { return slices.Sorted(slices.Values(xs)) }

func eachRow(xs []uint32, cols int, f func(row []uint32) []uint32) (results []uint32) {
	for row := range slices.Chunk(xs, cols) {
		results = append(results, f(row)...)
	}
	return results
}

func least(k int) func([]uint32) []uint32 {
	return func(xs []uint32) []uint32 { return sorted(xs)[:k] }
}

func aboveLeast(xs []uint32) (gaps []uint32) {
	least := slices.Min(xs)
	for _, x := range xs {
		gaps = append(gaps, x-least)
	}
	return gaps
}

func runningSums(xs []uint32) []uint32 {
	sums := slices.Clone(xs)
	for i := 1; i < len(sums); i++ {
		sums[i] += sums[i-1]
	}
	return sums
}

func windowSums(xs []uint32, width int) []uint32 {
	running := append([]uint32{0}, runningSums(xs)...)
	sums := slices.Clone(running[width:])
	for i := range sums {
		sums[i] -= running[i]
	}
	return sums
}

func transposed(xs []uint32, cols int) (columns []uint32) {
	for col := range cols {
		columns = append(columns, eachRow(xs, cols, func(row []uint32) []uint32 { return row[col : col+1] })...)
	}
	return columns
}

func remainderCounts(xs []uint32, divisor uint32) []uint32 {
	counts := make([]uint32, divisor)
	for _, x := range xs {
		counts[x%divisor]++
	}
	return counts
}

// differences adds up x ^ y over each pair of rows.
func differences(a, b []uint32, depth int) []uint32 {
	return eachRow(a, depth, func(xs []uint32) []uint32 {
		return eachRow(b, depth, func(ys []uint32) []uint32 {
			sum := uint32(0)
			for k := range xs {
				sum += xs[k] ^ ys[k]
			}
			return []uint32{sum}
		})
	})
}

func TestEachSchedule(t *testing.T) { onEachDriver(t, testEachSchedule) }

// testEachSchedule is short enough for an emulator. Each case takes several workgroups,
// so that later ones find in workgroup memory what earlier ones have left.
func testEachSchedule(t *testing.T, open opener) {
	b := open(Options{})
	b.Granted().FailsSilently = true
	var compiled sync.Map
	b.Inspect(func(source string) {
		compiled.Store(scheduleOf(source), true)
	})

	random, many := rand.New(rand.NewPCG(1, 2)), make([]uint32, 1<<18)
	for i := range many {
		many[i] = random.Uint32N(1 << 20)
	}
	on := func(xs []uint32) flow.Flow[uint32] { return flow.From(xs).On(b) }
	pairs := func(a, b []uint32, depth int) flow.Rows[uint32] {
		return flow.Pairs(on(a).Rows(depth), on(b).Rows(depth), "x ^ y")
	}
	xs, left, right, few := many[:100000], many[:2400], many[2400:4000], many[:32]
	long := slices.Repeat(many, 5) // more than a chunk
	twoMillion := slices.Concat(long, long)[:1<<21+5000]
	sieved := slices.Repeat(xs, sievedLength(b)/len(xs)+1)
	rising, falling := make([]uint32, 180000), make([]uint32, 180000)
	for i := range rising {
		rising[i], falling[len(falling)-1-i] = uint32(i), uint32(i)
	}
	looping, err := flow.Define("fn rest(x: u32) -> u32 { var r = x; while r >= 60000 { r -= 60000; } return r; }")
	must(t, err)
	isOdd := func(x uint32) bool { return x%2 == 1 }
	isLarge := func(x uint32) bool { return x >= 999 }
	matrix := on(xs).Rows(1000)
	above := matrix.Map("x - least[i]", flow.Vars{"least": matrix.Min()})
	leastOfAll, _ := on(xs).Smallest(5)
	leastOfRows, _ := on(xs).Rows(100).Smallest(3)
	leastOfPairs, _ := pairs(left, right, 8).Smallest(3)
	leastOfTiles, _ := pairs(many[:9000], right, 8).Smallest(2)
	thin := flow.PairsTo[float32](on(many).Rows(16), on(few).Rows(16), "f32(x ^ y)")
	joined, err := on(xs[:5]).Concat(on(xs[5:]).Map("min(x, 1u << 20u)")).Keep(t.Context())
	must(t, err)
	wide, wideSums := on(long[:1<<19]).Rows(64), make([]uint32, 7*64)
	for i, x := range long[:1<<19] {
		wideSums[i%len(wideSums)] += x
	}

	for _, c := range []struct {
		name string
		got  flow.Flow[uint32]
		want []uint32
	}{
		{"fold", on(xs).Rows(1000).Min(), eachRow(xs, 1000, least(1))},
		{"stages", above.Flat(), eachRow(xs, 1000, aboveLeast)},
		{"scan", on(xs).Scan("a + b"), runningSums(xs)},
		{"scan of a stream", streamOf(long).On(b).Scan("a + b"), runningSums(long)},
		{"compaction", on(sieved).Filter("x % 2u == 0u"), slices.DeleteFunc(slices.Clone(sieved), isOdd)},
		{"roll", on(xs).Windows(100).Reduce("a + b"), windowSums(xs, 100)},
		{"wide roll", on(xs).Windows(9000).Reduce("a + b"), windowSums(xs, 9000)},
		{"transpose", on(xs).Rows(250).Transpose().Flat(), transposed(xs, 250)},
		{"concatenation", joined.Flow, xs},
		{"sparse compaction", on(xs).Filter("x < 999u"), slices.DeleteFunc(slices.Clone(xs), isLarge)},
		{"long compaction", on(long).Filter("i < 5u"), long[:5]},
		{"short compaction", on(xs[:9999]).Filter("x % 2u == 0u"), slices.DeleteFunc(slices.Clone(xs[:9999]), isOdd)},
		{"small tally", flow.Bincount(on(xs).Map("x % 100u"), 100), remainderCounts(xs, 100)},
		{"large tally", flow.Bincount(on(xs).Map("x % 20000u"), 20000), remainderCounts(xs, 20000)},
		{"tally in slices", flow.Bincount(on(long).Map("x % 13000u"), 13000), remainderCounts(long, 13000)},
		{"tally after a loop", flow.Bincount(on(xs).Map("rest(x)", looping), 60000), remainderCounts(xs, 60000)},
		{"tally by sections", wide.SumBy(flow.Range(8192).Map("x % 7u"), 7000).Take(7).Flat(), wideSums},
		{"best of a long row", leastOfAll, least(5)(xs)},
		{"best of short rows", leastOfRows.Flat(), eachRow(xs, 100, least(3))},
		{"sort of a long row", on(long[:300000]).Sort(), sorted(long[:300000])},
		{"sort of many blocks", on(twoMillion).Sort(), sorted(twoMillion)},
		{"order of long keys", flow.As[uint64](on(rising)).Map("~x").ArgSort(), falling},
		{"sort of some runs", on(xs).Sort(), sorted(xs)},
		{"sort of one block", on(xs[:4000]).Rows(2000).Sort().Flat(), eachRow(xs[:4000], 2000, sorted)},
		{"sort of few keys", on(left[:2000]).Sort(), sorted(left[:2000])},
		{"sort of short rows", on(left).Rows(100).Sort().Flat(), eachRow(left, 100, sorted)},
		{"tiles", pairs(left, right, 8).Flat(), differences(left, right, 8)},
		{"best of stored sums", leastOfPairs.Flat(), eachRow(differences(left, right, 8), len(right)/8, least(3))},
		{"best of tiles", leastOfTiles.Flat(), eachRow(differences(many[:9000], right, 8), len(right)/8, least(2))},
		{"thin pairs", flow.As[uint32](thin.Flat()), differences(many, few, 16)},
		{"sweep", pairs(many, few, 2).Min(), eachRow(differences(many, few, 2), len(few)/2, least(1))},
	} {
		if got, err := c.got.Collect(t.Context()); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("the %s is wrong, and the error is %v", c.name, err)
		}
	}
	for _, name := range shader.Schedules() {
		isUnused := (strings.Contains(name, "trail") || name == "sieving") && b.Limits().Trail == 0
		if _, ok := compiled.Load(name); !ok && !isUnused && !needsMatrixUnits(name) {
			t.Errorf("no case is run by %s", name)
		}
	}
}
