package ml

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// KMeansOptions configures [KMeans]. But for K, zero is a good default.
type KMeansOptions struct {
	// K is the number of clusters.
	K int
	// MaxIter is the most iterations of one start. The default is 300.
	MaxIter int
	// Restarts is the number of starts, of which the best is kept. The default is 1.
	Restarts int
	// Tol ends a start once the centroids move, in squared distance and all together, by no more
	// than Tol times the mean variance of the columns. With 0 it runs until they stand still.
	Tol float64
	// Seed decides the random choices of k-means++.
	Seed uint64
	// Init, if not nil, holds K rows to start from in place of k-means++. There is then one start.
	Init []float32
	// Progress, if not nil, is called after each iteration, on the caller's goroutine.
	Progress func(Progress)
}

// Progress describes an iteration of [KMeans].
type Progress struct {
	// Restart counts from 0, and Iteration from 1.
	Restart, Iteration int
	// Shift is the sum of the squared distances that the centroids moved.
	Shift float64
}

// KMeansModel is the result of [KMeans].
type KMeansModel struct {
	// Centroids holds K rows.
	Centroids []float32
	// Labels holds the nearest centroid of each point, and Sizes the number of points of each centroid.
	Labels []uint32
	Sizes  []int
	// InUse is the number of centroids that have points. It is below K if there are fewer distinct points.
	InUse int
	// Inertia is the sum of the squared distances from the points to their centroids.
	Inertia float64
	// Iterations is how many the best start took, and Converged whether it ended before MaxIter.
	Iterations int
	Converged  bool
}

// Assign gives the nearest centroid of each row. Among equals the lower wins, and a row with NaN gets 0.
func (m *KMeansModel) Assign(x M) flow.Flow[uint32] {
	if m == nil || len(m.Sizes) == 0 {
		return flow.Fail[uint32](errors.New("ml: the model is empty; make it with KMeans"))
	}
	return SqDist(x, flow.From(m.Centroids).Rows(len(m.Centroids)/len(m.Sizes))).ArgMin()
}

// KMeans clusters the rows of x by Lloyd's algorithm, from a greedy k-means++ start. An empty
// cluster moves to the point that lies furthest from its centroid. The data goes to the
// backend once, or in each pass if it does not fit there.
//
// The same options, data and backend give the same bits. Data that is not finite, or fewer rows than K, is an error.
func KMeans(ctx context.Context, x M, o KMeansOptions) (*KMeansModel, error) {
	if o.K < 1 || o.K > flow.MaxGroups || o.MaxIter < 0 || o.Restarts < 0 || !(o.Tol >= 0) {
		return nil, fmt.Errorf("ml: K lies from 1 to %d and MaxIter, Restarts and Tol are not negative, but they are %d, %d, %d and %v",
			flow.MaxGroups, o.K, o.MaxIter, o.Restarts, o.Tol)
	}
	switch kept, err := x.Keep(ctx); {
	case err == nil:
		defer kept.Close() //nolint:errcheck // it is always nil
		x = kept.Rows
	case !errors.Is(err, flow.ErrMemory):
		return nil, err
	}
	c := &clustering{ctx: ctx, x: x, KMeansOptions: o, random: rand.New(rand.NewPCG(o.Seed, 0))}
	c.rows, c.cols = x.Dims()
	if err := c.check(); err != nil {
		return nil, err
	}

	starts := cmp.Or(o.Restarts, 1)
	if o.Init != nil {
		starts = 1
	}
	var best *KMeansModel
	for restart := range starts {
		model, err := c.start(restart)
		if err != nil {
			return nil, err
		}
		if best == nil || model.Inertia < best.Inertia {
			best = model
		}
	}
	return best, nil
}

type clustering struct {
	KMeansOptions
	ctx        context.Context
	x          M
	rows, cols int
	random     *rand.Rand
	// settled is the shift at which a start ends.
	settled float64
}

func isFinite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }

func (c *clustering) check() error {
	switch {
	case c.rows < 0 || c.cols < 0:
		return errUnknownRows
	case c.rows < c.K || c.cols == 0:
		return fmt.Errorf("%w: %d clusters need as many points, and the data is %d × %d", flow.ErrShape, c.K, c.rows, c.cols)
	case c.Init != nil && len(c.Init) != c.K*c.cols:
		return fmt.Errorf("%w: Init has %d numbers, not %d × %d", flow.ErrShape, len(c.Init), c.K, c.cols)
	case slices.ContainsFunc(c.Init, func(x float32) bool { return !isFinite(x) }):
		return errors.New("ml: Init has NaN or infinity")
	}
	// Past this size a sum of squared distances could overflow.
	largest := math.Sqrt(math.MaxFloat32/float64(c.rows)/float64(c.cols)) / 2
	var bad int
	var variance float32
	outs := []flow.Output{c.x.Flat().Find("!(abs(x) <= largest)", flow.Vars{"largest": largest}).To(&bad)}
	if c.Tol > 0 && c.rows > 1 {
		outs = append(outs, c.x.Transpose().Variance().Mean().To(&variance))
	}
	err := flow.Run(c.ctx, outs...)
	if err == nil && bad >= 0 {
		return fmt.Errorf("ml: the data has NaN, infinity or a value beyond %.2g, in row %d, column %d", largest, bad/c.cols, bad%c.cols)
	}
	if variance > 0 {
		c.settled = c.Tol * float64(variance)
	}
	return err
}

func (c *clustering) matrix(centroids []float32) M { return flow.From(centroids).Rows(c.cols) }

func (c *clustering) start(restart int) (m *KMeansModel, err error) {
	m = &KMeansModel{Centroids: slices.Clone(c.Init)}
	if c.Init == nil {
		if m.Centroids, err = c.seed(); err != nil {
			return nil, err
		}
	}
	spare := slices.Clone(m.Centroids)
	for !m.Converged && m.Iterations < cmp.Or(c.MaxIter, 300) {
		moved, err := c.iterate(m.Centroids, spare)
		if err != nil {
			return nil, err
		}
		shift := 0.0
		for k, x := range moved {
			step := float64(x) - float64(m.Centroids[k])
			shift += step * step
		}
		m.Centroids, spare, m.Converged = moved, m.Centroids, shift <= c.settled
		if m.Iterations++; c.Progress != nil {
			c.Progress(Progress{restart, m.Iterations, shift})
		}
	}
	return m, c.finish(m)
}

// iterate returns the centroids after one assignment and one update, in the memory of sums.
func (c *clustering) iterate(centroids, sums []float32) ([]float32, error) {
	labels := SqDist(c.x, c.matrix(centroids)).ArgMin()
	var sizes []uint32
	if err := flow.Run(c.ctx, c.x.SumBy(labels, c.K).To(&sums), flow.Bincount(labels, c.K).To(&sizes)); err != nil {
		return nil, err
	}
	var empty []int
	for cluster, size := range sizes {
		centroid := sums[cluster*c.cols:][:c.cols]
		if size == 0 {
			copy(centroid, centroids[cluster*c.cols:])
			empty = append(empty, cluster)
		}
		share := 1 / float64(max(size, 1))
		for k, sum := range centroid {
			centroid[k] = float32(float64(sum) * share)
		}
	}
	if empty == nil {
		return sums, nil
	}
	return sums, c.refill(sums, empty)
}

// refill moves empty clusters to the points that lie furthest from all centroids, unless those lie on one.
func (c *clustering) refill(centroids []float32, empty []int) error {
	var gaps []float32
	var rows []uint32
	furthest, at := SqDist(c.x, c.matrix(centroids)).Min().Largest(len(empty))
	if err := flow.Run(c.ctx, furthest.To(&gaps), at.To(&rows)); err != nil {
		return err
	}
	points, err := c.points(rows)
	for k := 0; err == nil && k < len(empty) && gaps[k] > 0; k++ {
		copy(centroids[empty[k]*c.cols:], points[k*c.cols:][:c.cols])
	}
	return err
}

// points fetches rows as views. Pick would need all of the data on the backend at once.
func (c *clustering) points(rows []uint32) ([]float32, error) {
	parts := make([]flow.Flow[float32], len(rows))
	for k, row := range rows {
		parts[k] = c.x.Skip(int(row)).Take(1).Flat()
	}
	return parts[0].Concat(parts[1:]...).Collect(c.ctx)
}

func (c *clustering) finish(m *KMeansModel) error {
	gaps := SqDist(c.x, c.matrix(m.Centroids))
	var inertia float32
	var sizes []uint32
	err := flow.Run(c.ctx, gaps.ArgMin().To(&m.Labels), gaps.Min().Sum().To(&inertia), flow.Bincount(gaps.ArgMin(), c.K).To(&sizes))
	m.Inertia = float64(inertia)
	for _, size := range sizes {
		m.Sizes, m.InUse = append(m.Sizes, int(size)), m.InUse+int(min(size, 1))
	}
	return err
}
