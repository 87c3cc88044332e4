package gputest

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

const gapTerm = "abs(x - y)"

// smallNumbers have gaps that add up exactly as float32, in any order.
func smallNumbers(n int) []float64 {
	random, xs := rand.New(rand.NewPCG(uint64(n), 2)), make([]float64, n)
	for i := range xs {
		xs[i] = float64(random.IntN(1000))
	}
	return xs
}

func expectSingles(t *testing.T, b *Backend, text string, f flow.Flow[float32], want []float64) {
	t.Helper()
	narrowed := make([]float32, len(want))
	for i, x := range want {
		narrowed[i] = float32(x)
	}
	expectShader(t, b, text, f, narrowed)
}

func tileOf(height, width int) string {
	return fmt.Sprintf("const HEIGHT = %du;\nconst WIDTH = %du;", height, width)
}

func TestTileShapes(t *testing.T) { onEachDriver(t, testTileShapes) }

func testTileShapes(t *testing.T, open opener) {
	b := open(Options{})
	for _, c := range []struct {
		rows, cols, depth int
		// Tiles of these sizes store the sums, and find the least of each row.
		stored, least string
	}{
		{rows: 3, cols: 5, depth: 5003, stored: tileOf(4, 8)},
		{rows: 21, cols: 21, depth: 780, stored: tileOf(8, 4), least: tileOf(64, 32)},
		{rows: 22_501, cols: 3, depth: 37, stored: tileOf(64, 4), least: "summing pairs"},
		{rows: 7, cols: 16_501, depth: 36, stored: tileOf(8, 64)},
		{rows: 31_003, cols: 30, depth: 13, stored: tileOf(128, 32), least: tileOf(128, 32)},
		{rows: 1301, cols: 1500, depth: 19, stored: tileOf(64, 64), least: tileOf(64, 64)},
		{rows: 1915, cols: 1021, depth: 129, stored: tileOf(128, 64)},
	} {
		if testing.Short() && c.rows*c.cols > 1<<20 {
			continue
		}
		xs, ys := smallNumbers(c.rows*c.depth), smallNumbers(c.cols*c.depth)
		on := func(xs []float64) flow.Rows[float32] { return flow.Convert[float32](xs).On(b).Rows(c.depth) }
		pairs, want := flow.Pairs(on(xs), on(ys), gapTerm), gaps(xs, ys, c.depth)
		expectSingles(t, b, c.stored, pairs.Flat(), want)
		if c.least != "" {
			expectSingles(t, b, c.least, pairs.Min(), leastOfEachRow(want, c.cols, 1))
		}
	}
}

func TestThinPairs(t *testing.T) { onEachDriver(t, testThinPairs) }

func testThinPairs(t *testing.T, open opener) {
	const lines, depth, others = 16_501, 37, 9
	xs, few := smallNumbers(lines*depth), smallNumbers(others*depth)
	for _, options := range []Options{{}, {BaselineLimits: true}} {
		b := open(options)
		on := func(xs []float64) flow.Rows[float32] { return flow.Convert[float32](xs).On(b).Rows(depth) }
		least, _ := flow.Pairs(on(few), on(xs), gapTerm).Smallest(3)
		expectSingles(t, b, "summing pairs", least.Flat(), leastOfEachRow(gaps(few, xs, depth), lines, 3))

		columns, err := on(xs).Transpose().Keep(t.Context())
		must(t, err)
		expectSingles(t, b, "tiling", flow.Pairs(columns.Transpose(), on(few), gapTerm).Flat(), gaps(xs, few, depth))
		must(t, columns.Close())
	}
}

func TestHeapsOfTiles(t *testing.T) { onEachDriver(t, testHeapsOfTiles) }

// testHeapsOfTiles has too many rows to store their sums. Each point comes twice, and the
// points draw nearer to a row until they pass it, so that its queue overflows.
func testHeapsOfTiles(t *testing.T, open opener) {
	const rows, cols = 1101, 702
	b := open(Options{})
	places := func(n int, place string) flow.Rows[float32] {
		return flow.MapTo[float32](flow.Range(n).On(b), place).Rows(1)
	}
	_, nearest := flow.Pairs(places(rows, "f32(x % 100u)"), places(cols, "f32(x / 2u)"), gapTerm).Smallest(2)
	var want []uint32
	for row := range uint32(rows) {
		want = append(want, row%100*2, row%100*2+1)
	}
	expectShader(t, b, "fn enqueue", nearest.Flat(), want)
}
