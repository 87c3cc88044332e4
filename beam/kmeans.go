package flowbeam

import (
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/ml"
)

// KMeansOptions configures [KMeans].
type KMeansOptions[T Float] struct {
	// Cols is the number of elements in a point.
	Cols int
	// Init holds a row for each cluster to start from, such as the centroids that [ml.KMeans] finds in a sample.
	Init []T
	// Iterations is how many to do, up to 100. A pipeline has no loops, so it does them all.
	Iterations int
}

// Clusters is the result of [KMeans].
type Clusters[T Float] struct {
	// Centroids holds a row of Cols elements for each cluster.
	Centroids []T
	Cols      int
	// Sizes holds the number of points that are nearest to each centroid.
	Sizes []uint32
	// Inertia is the sum of the squared distances from the points to their centroids.
	Inertia T
	// Furthest is the row of the point that lies furthest from its centroid.
	Furthest int
	// Next is where one more iteration would move the centroids. They have converged if it equals them.
	Next []T
}

// Assign gives the nearest centroid of each row. It can be the flow of a [Map].
func (c Clusters[T]) Assign(x flow.Rows[T]) flow.Flow[uint32] {
	return ml.SqDist(x, flow.From(c.Centroids).Rows(c.Cols)).ArgMin()
}

// KMeans clusters the rows in some blocks by Lloyd's algorithm, and returns a PCollection with one [Clusters].
// It reads the blocks once for each iteration, and once more. A cluster without points stays where it is.
// It fails the job if there are no points, or if a point or the sum of the squared distances is not finite.
func KMeans[T Float](s beam.Scope, points beam.PCollection, o KMeansOptions[T]) (beam.PCollection, error) {
	return transform(s, "KMeans", func(s beam.Scope) (beam.PCollection, error) {
		if err := o.check(); err != nil {
			return beam.PCollection{}, err
		}
		points, err := withCols(s, points, o.Cols)
		if err != nil {
			return beam.PCollection{}, err
		}
		start := Clusters[T]{Cols: o.Cols, Next: o.Init}
		template := lloydFor[T]()
		step := template.With(start)
		var clusters beam.PCollection
		for pass := range o.Iterations + 1 {
			s := s.Scope(fmt.Sprint("pass ", pass))
			unchecked, err := Reduce(s, step, points)
			if err != nil {
				return beam.PCollection{}, err
			}
			clusters = beam.ParDo(s, checkClusters, unchecked)
			step = template.WithSide(clusters, start)
		}
		return clusters, nil
	})
}

// mostIterations keeps the graph of a pipeline small. Prism takes seconds for that of 100, and over a minute for 1000.
const mostIterations = 100

func (o KMeansOptions[T]) check() error {
	if o.Iterations < 1 || o.Iterations > mostIterations {
		return fmt.Errorf("it takes from 1 to %d Iterations, not %d", mostIterations, o.Iterations)
	}
	return checkMatrix("Init", o.Init, o.Cols)
}

var (
	lloyd32 = RegisterReductionWith("flowbeam.KMeans[float32]", lloyd[float32])
	lloyd64 = RegisterReductionWith("flowbeam.KMeans[float64]", lloyd[float64])
)

func lloydFor[T Float]() Template[Clusters[T], Reduction] {
	if template, ok := any(lloyd32).(Template[Clusters[T], Reduction]); ok {
		return template
	}
	return any(lloyd64).(Template[Clusters[T], Reduction])
}

// lloyd takes the centroids that the last pass has proposed, measures their clusters, and proposes the next.
func lloyd[T Float](x flow.Flow[T], last Clusters[T], c *Clusters[T]) []flow.Output {
	c.Centroids, c.Cols = last.Next, last.Cols
	points, centroids := x.Rows(c.Cols), flow.From(c.Centroids).Rows(c.Cols)
	k, _ := centroids.Dims()

	squares := ml.SqDist(points, centroids)
	labels, gaps := squares.ArgMin(), squares.Min()
	sizes := flow.Bincount(labels, k)
	vars := flow.Vars{"sizes": flow.MapTo[T](sizes, wgslName[T]()+"(x)"), "centroids": centroids}
	next := points.SumBy(labels, k).Map("select(x / sizes[i], centroids, sizes[i] == 0.0)", vars)
	return []flow.Output{sizes.To(&c.Sizes), gaps.Sum().To(&c.Inertia), gaps.ArgMax().To(&c.Furthest), next.To(&c.Next)}
}

func init() { beam.RegisterDoFn(checkClusters) }

func checkClusters(clusters beam.T) (beam.T, error) {
	return clusters, clusters.(interface{ check() error }).check()
}

func (c Clusters[T]) check() error {
	if !isFinite(c.Inertia) {
		return fmt.Errorf("k-means: row %d has NaN or infinity, or lies too far away for squared distances in %T",
			c.Furthest, c.Inertia)
	}
	if !areFinite(c.Next) {
		return fmt.Errorf("k-means: the points of a cluster are too large for their sum in %T", c.Inertia)
	}
	return nil
}
