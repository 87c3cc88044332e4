package flowbeam_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

const cols = 5

// byDistance returns the numbers of some rows, nearest to a point first, and the squared distance of each row.
func byDistance[T flowbeam.Float](point, rows []T) (order []uint32, squares []float64) {
	for row := range slices.Chunk(rows, cols) {
		square := 0.0
		for k, x := range row {
			square += math.Pow(float64(x-point[k]), 2)
		}
		order, squares = append(order, uint32(len(order))), append(squares, square)
	}
	slices.SortStableFunc(order, func(a, b uint32) int { return cmp.Compare(squares[a], squares[b]) })
	return order, squares
}

// plainIteration is one of Lloyd's in plain Go.
func plainIteration[T flowbeam.Float](points, centroids []T) (next []T, sizes []uint32) {
	next, sizes = make([]T, len(centroids)), make([]uint32, len(centroids)/cols)
	for point := range slices.Chunk(points, cols) {
		order, _ := byDistance(point, centroids)
		sizes[order[0]]++
		for k, x := range point {
			next[int(order[0])*cols+k] += x
		}
	}
	for k := range next {
		next[k] /= T(sizes[k/cols])
	}
	return next, sizes
}

var assign = flowbeam.RegisterMappingWith("assign", func(x floats, c flowbeam.Clusters[float32]) flow.Flow[uint32] {
	return c.Assign(x.Rows(c.Cols))
})

func TestKMeans(t *testing.T) {
	t.Run("float32", testKMeans[float32])
	t.Run("float64", testKMeans[float64])
}

func testKMeans[T flowbeam.Float](t *testing.T) {
	j, points := newJob(t), uniform[T](1000*cols)
	o := flowbeam.KMeansOptions[T]{Cols: cols, Init: points[:4*cols], Iterations: 3}
	got := one[flowbeam.Clusters[T]](j, must(flowbeam.KMeans(j.s, blocksOf(j.s, points, 130*cols), o)))
	j.run()

	same := ml.KMeansOptionsOf[T]{K: 4, Init: o.Init, MaxIter: o.Iterations}
	alone := must(ml.KMeans(t.Context(), flow.From(points).Rows(cols), same))
	near(t, "centroids on one machine", got.Centroids, alone.Centroids)
	near(t, "inertia on one machine", []T{got.Inertia}, []float64{alone.Inertia})

	centroids := o.Init
	for range o.Iterations {
		centroids, _ = plainIteration(points, centroids)
	}
	next, sizes := plainIteration(points, centroids)
	near(t, "centroids in plain Go", got.Centroids, centroids)
	near(t, "next in plain Go", got.Next, next)
	equal(t, "sizes in plain Go", got.Sizes, sizes)
}

func TestKMeansLeavesAnEmptyClusterAndLabelsPoints(t *testing.T) {
	j := newJob(t)
	points := blocksOf(j.s, []float32{1, 10, 3, 14, 2}, 2)
	o := flowbeam.KMeansOptions[float32]{Cols: 1, Init: []float32{0, 99, 9}, Iterations: 1}
	clusters := must(flowbeam.KMeans(j.s, points, o))
	got := one[flowbeam.Clusters[float32]](j, clusters)
	example := flowbeam.Clusters[float32]{Cols: 1, Centroids: o.Init}
	labels := all[flowbeam.Block](j, must(flowbeam.Map(j.s, assign.WithSide(clusters, example), points)))
	j.run()
	centroids := []float32{2, 99, 12}
	equal(t, "clusters", *got, flowbeam.Clusters[float32]{
		Centroids: centroids, Cols: 1, Sizes: []uint32{3, 0, 2}, Inertia: 10, Furthest: 1, Next: centroids,
	})
	equal(t, "labels", joined[uint32](t, *labels, 1), []uint32{0, 2, 0, 2, 0})
}

func TestKMeansOfBadPoints(t *testing.T) {
	for reason, points := range map[string][]float32{
		"row 2 has NaN":        {1, 2, float32(math.NaN()), 4},
		"row 3 has NaN or inf": {1, 2, 3, float32(math.Inf(-1))},
		flow.ErrEmpty.Error():  nil,
	} {
		j := newJob(t)
		o := flowbeam.KMeansOptions[float32]{Cols: 1, Init: []float32{0, 5}, Iterations: 1}
		must(flowbeam.KMeans(j.s, blocksOf(j.s, points, 2), o))
		j.failsWith(reason)
	}
}

func TestNearest(t *testing.T) {
	t.Run("float32", testNearest[float32])
	t.Run("float64", testNearest[float64])
}

func testNearest[T flowbeam.Float](t *testing.T) {
	const k = 7
	j, values := newJob(t), uniform[T](504*cols)
	queries, points := values[:3*cols], slices.Concat(values[3*cols:], values[3*cols:]) // so that each has a tie
	o := flowbeam.NearestOptions[T]{Cols: cols, Queries: queries, K: k}
	results := all[flowbeam.Neighbours](j, must(flowbeam.Nearest(j.s, blocksOf(j.s, points, 100*cols), o)))
	j.run()

	sqDist, index := ml.Nearest(flow.From(queries).Rows(cols), flow.From(points).Rows(cols), k)
	squares, rows := must(sqDist.Collect(t.Context())), must(index.Collect(t.Context()))
	equal(t, "queries", len(*results), 3)
	for _, got := range *results {
		gotRows := must(flow.Convert[uint32](got.Index).Collect(t.Context()))
		equal(t, "rows on one machine", gotRows, rows[got.Query*k:][:k])
		near(t, "squares on one machine", got.SqDist, squares[got.Query*k:][:k])
		order, _ := byDistance(queries[got.Query*cols:], points)
		equal(t, "rows in plain Go", gotRows, order[:k])
	}
}

func TestNearestOfFewPointsWithNaNFarIntoTheInput(t *testing.T) {
	const far = 1 << 40
	j := newJob(t)
	points := beam.Create(j.s,
		flowbeam.NewBlock(0, []float32{float32(math.NaN())}),
		flowbeam.NewBlock(1, []float32{}),
		flowbeam.NewBlock(far, []float32{3, 2}))
	o := flowbeam.NearestOptions[float32]{Cols: 1, Queries: []float32{0}, K: 5}
	got := one[flowbeam.Neighbours](j, must(flowbeam.Nearest(j.s, points, o)))
	j.run()
	equal(t, "rows", got.Index, []int64{far + 1, far, 0})
}

func TestNearestOfBlocksWithBadPositions(t *testing.T) {
	for reason, first := range map[string]int64{"two blocks have the position 1": 1, "position -2": -2} {
		j, two := newJob(t), []float32{1, 2}
		points := beam.Create(j.s, flowbeam.NewBlock(0, two), flowbeam.NewBlock(first, two))
		must(flowbeam.Nearest(j.s, points, flowbeam.NearestOptions[float32]{Cols: 1, Queries: two, K: 1}))
		j.failsWith(reason)
	}
}

func TestPointsOfAnotherLengthThanTheRows(t *testing.T) {
	j, six := newJob(t), uniform[float32](6)
	ofFile := must(flowbeam.ReadNpy[float32](j.s, npyFile(t, "<f4", "False", "(2, 3)", six), flowbeam.Options{}))
	must(flowbeam.KMeans(j.s, ofFile, flowbeam.KMeansOptions[float32]{Cols: 2, Init: six, Iterations: 1}))
	j.failsWith("x.npy", "rows have 3 elements, and Cols is 2")

	j = newJob(t)
	batched := must(flowbeam.Batch[float32](j.s, beam.Create(j.s, six), flowbeam.Options{Cols: 6}))
	must(flowbeam.Nearest(j.s, batched, flowbeam.NearestOptions[float32]{Cols: 2, Queries: six, K: 1}))
	j.failsWith("rows have 6 elements, and Cols is 2")
}

func TestOptionsThatAreRefused(t *testing.T) {
	type (
		kMeans  = flowbeam.KMeansOptions[float64]
		nearest = flowbeam.NearestOptions[float64]
	)
	s, two, nan := newJob(t).s, []float64{1, 2}, []float64{math.NaN()}
	points := blocksOf(s, two, 1)
	for reason, err := range map[string]error{
		"Iterations, not 0":        errorOf(flowbeam.KMeans(s, points, kMeans{Cols: 1, Init: two})),
		"Init needs one or more":   errorOf(flowbeam.KMeans(s, points, kMeans{Cols: 1, Iterations: 1})),
		"Init has NaN":             errorOf(flowbeam.KMeans(s, points, kMeans{Cols: 1, Init: nan, Iterations: 1})),
		"2 elements and Cols is 3": errorOf(flowbeam.Nearest(s, points, nearest{Cols: 3, Queries: two, K: 1})),
		"2 elements and Cols is 0": errorOf(flowbeam.Nearest(s, points, nearest{Queries: two, K: 1})),
		"K is at least 1":          errorOf(flowbeam.Nearest(s, points, nearest{Cols: 1, Queries: two})),
	} {
		says(t, err, reason)
	}
}
