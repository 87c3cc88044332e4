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

// KMeansOptions are options for data of any type. Only their Init is float32.
type KMeansOptions = KMeansOptionsOf[float32]

// KMeansOptionsOf configures [KMeans]. But for K, zero is a good default.
type KMeansOptionsOf[T Float] struct {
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
	Init []T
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

// KMeansModel is the result of [KMeans] for float32 data.
type KMeansModel = KMeansModelOf[float32]

// KMeansModelOf is the result of [KMeans].
type KMeansModelOf[T Float] struct {
	// Centroids holds K rows.
	Centroids []T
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
func (m *KMeansModelOf[T]) Assign(x flow.Rows[T]) flow.Flow[uint32] {
	if m == nil || len(m.Sizes) == 0 {
		return flow.Fail[uint32](errors.New("ml: the model is empty; make it with KMeans"))
	}
	centroids := flow.From(m.Centroids).Rows(len(m.Centroids) / len(m.Sizes))
	if !slices.ContainsFunc(m.Centroids, isExtreme) {
		return SqDist(x, centroids).ArgMin()
	}
	_, index := Nearest(x, centroids, 1)
	return index.Flat()
}

// KMeans clusters the rows of x by Lloyd's algorithm, from a greedy k-means++ start. An empty
// cluster moves to the point that lies furthest from its centroid. The data goes to the
// backend once, or in each pass if it does not fit there.
//
// The data can have any scale, and the same options, data and backend give the same bits. Data that is not
// finite, or fewer rows than K, is an error. So are clusters about 1e30 times narrower (1e290 for float64)
// than the largest value in a column that varies.
func KMeans[T, I Float](ctx context.Context, x flow.Rows[T], o KMeansOptionsOf[I]) (*KMeansModelOf[T], error) {
	if o.K < 1 || o.K > flow.MaxGroups || o.MaxIter < 0 || o.Restarts < 0 || !(o.Tol >= 0) {
		const rule = "K lies from 1 to %d and MaxIter, Restarts and Tol are not negative"
		return nil, fmt.Errorf("ml: "+rule+", but they are %d, %d, %d and %v",
			flow.MaxGroups, o.K, o.MaxIter, o.Restarts, o.Tol)
	}
	c := &clustering[T]{ctx: ctx, KMeansOptionsOf: optionsFor[T](o), random: rand.New(rand.NewPCG(o.Seed, 0))}
	defer func() { _ = c.kept.Close() }()
	if err := c.prepare(x); err != nil {
		return nil, err
	}
	best, err := c.bestStart()
	if errors.Is(err, errTooNarrow) && c.exponent < c.largestExponent {
		if err = c.scaleUp(); err == nil {
			best, err = c.bestStart()
		}
	}
	if err != nil {
		return nil, err
	}
	best.Centroids, best.Inertia = c.restored(best.Centroids), c.unscaledSquare(best.Inertia)
	return best, nil
}

func (c *clustering[T]) bestStart() (best *KMeansModelOf[T], err error) {
	starts := cmp.Or(c.Restarts, 1)
	if c.Init != nil {
		starts = 1
	}
	for restart := range starts {
		model, err := c.start(restart)
		if err != nil {
			return nil, err
		}
		if best == nil || model.Inertia < best.Inertia {
			best = model
		}
	}
	return best, c.checkResolved(best)
}

// optionsFor converts Init to the type of the data.
func optionsFor[T, I Float](o KMeansOptionsOf[I]) KMeansOptionsOf[T] {
	var init []T
	if o.Init != nil {
		init = make([]T, len(o.Init))
	}
	for k, x := range o.Init {
		init[k] = T(x)
	}
	return KMeansOptionsOf[T]{o.K, o.MaxIter, o.Restarts, o.Tol, o.Seed, init, o.Progress}
}

// clustering is a run of KMeans. It works on the data less its offsets, times 2^exponent.
type clustering[T Float] struct {
	KMeansOptionsOf[T]
	ctx        context.Context
	x          flow.Rows[T]
	kept       *flow.KeptRows[T]
	rows, cols int
	exponent   int
	random     *rand.Rand
	// largestExponent is the most with which no sum of squares overflows.
	largestExponent int
	// offsets holds the value of each constant column, and 0 for the others. Such a column
	// adds to no distance, but it would decide the scale, and its means would be rounded.
	offsets []T
	// settled is the shift at which a start ends.
	settled float64
}

// smallestUnscaled is the least size of data whose squared distances are far from underflow as it stands.
const smallestUnscaled = 0x1p-16

func isFinite[T Float](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

func (c *clustering[T]) unscaledSquare(x float64) float64 { return math.Ldexp(x, -2*c.exponent) }

// reduced returns centroids in the units that the run works in.
func (c *clustering[T]) reduced(centroids []T) []T {
	moved := make([]T, len(centroids))
	for k, x := range centroids {
		moved[k] = x - c.offsets[k%c.cols]
	}
	return scaledValues(moved, c.exponent)
}

// restored undoes reduced.
func (c *clustering[T]) restored(centroids []T) []T {
	centroids = scaledValues(centroids, -c.exponent)
	for k := range centroids {
		centroids[k] += c.offsets[k%c.cols]
	}
	return centroids
}

// prepare checks the data, and puts it on the backend at a scale that suits its squares.
func (c *clustering[T]) prepare(x flow.Rows[T]) error {
	if err := c.hold(x); err != nil {
		return err
	}
	c.rows, c.cols = c.x.Dims()
	if err := c.checkShape(); err != nil {
		return err
	}
	peak, err := c.measure()
	if err != nil {
		return err
	}
	c.largestExponent = formatOf[T]().roomForSquares(c.rows*c.cols) - exponentOf(peak)
	if peak > 0 && peak < smallestUnscaled || c.largestExponent < 0 {
		c.exponent = c.largestExponent
	}
	if c.exponent != 0 || slices.ContainsFunc(c.offsets, func(x T) bool { return x != 0 }) {
		moved := c.x.Map("rounded(x - offsets[j])", flow.Vars{"offsets": c.offsets})
		if err := c.hold(scaled(moved, c.exponent)); err != nil {
			return err
		}
	}
	return c.setTolerance()
}

// scaleUp is for data of ordinary size whose clusters have turned out too narrow to leave it unscaled.
func (c *clustering[T]) scaleUp() error {
	c.exponent = c.largestExponent
	if err := c.hold(scaled(c.x, c.exponent)); err != nil {
		return err
	}
	return c.setTolerance()
}

// setTolerance turns Tol into a shift.
func (c *clustering[T]) setTolerance() error {
	if c.Tol == 0 || c.rows == 1 {
		return nil
	}
	variance, err := meanVariance(c.ctx, c.x.Transpose())
	c.settled = c.Tol * variance
	return err
}

// hold makes x the data: kept in place of what was before, if it fits.
func (c *clustering[T]) hold(x flow.Rows[T]) error {
	kept, err := x.Keep(c.ctx)
	switch {
	case errors.Is(err, flow.ErrMemory):
		c.x = x
		return nil
	case err != nil:
		return err
	}
	_ = c.kept.Close()
	c.x, c.kept = kept.Rows, kept
	return nil
}

func (c *clustering[T]) checkShape() error {
	switch {
	case c.rows < 0 || c.cols < 0:
		return errUnknownRows
	case c.rows < c.K || c.cols == 0:
		return fmt.Errorf("%w: %d clusters need as many points, and the data is %d × %d",
			flow.ErrShape, c.K, c.rows, c.cols)
	case c.Init != nil && len(c.Init) != c.K*c.cols:
		return fmt.Errorf("%w: Init has %d numbers, not %d × %d", flow.ErrShape, len(c.Init), c.K, c.cols)
	case slices.ContainsFunc(c.Init, func(x T) bool { return !isFinite(x) }):
		return errors.New("ml: Init has NaN or infinity")
	}
	return nil
}

// measure sets the offsets, and returns the largest magnitude in the columns that vary.
func (c *clustering[T]) measure() (peak float64, err error) {
	var lows, highs []T
	columns := c.x.Transpose()
	if err := flow.Run(c.ctx, columns.Min().To(&lows), columns.Max().To(&highs)); err != nil {
		return 0, err
	}
	c.offsets = make([]T, c.cols)
	for j, low := range lows {
		switch high := highs[j]; {
		case !isFinite(low) || !isFinite(high):
			return 0, c.notFiniteError()
		case low == high:
			c.offsets[j] = low
		default:
			peak = max(peak, float64(-low), float64(high))
		}
	}
	return peak, nil
}

func (c *clustering[T]) notFiniteError() error {
	bad, err := c.x.Flat().Find("isNan(x) || isInf(x)").Get(c.ctx)
	return cmp.Or(err, fmt.Errorf("ml: the data has NaN or infinity, in row %d, column %d", bad/c.cols, bad%c.cols))
}

var errTooNarrow = errors.New("ml: the clusters are too narrow")

// checkResolved refuses a model whose inertia is small only because its squares have underflowed.
func (c *clustering[T]) checkResolved(m *KMeansModelOf[T]) error {
	f := formatOf[T]()
	if m.Inertia > f.leastResolvedSquare*float64(c.rows*c.cols) {
		return nil
	}
	differences := flow.Pairs(c.x, c.matrix(m.Centroids), f.name+"(x != y)").Min()
	isOffCentre, err := differences.Any("x > 0.0").Get(c.ctx)
	if err == nil && isOffCentre {
		return fmt.Errorf("%w, beside the largest value, for squared distances in %T; "+
			"filter out the rows that lie far from the rest", errTooNarrow, T(0))
	}
	return err
}

func (c *clustering[T]) matrix(centroids []T) flow.Rows[T] { return flow.From(centroids).Rows(c.cols) }

func (c *clustering[T]) start(restart int) (m *KMeansModelOf[T], err error) {
	m = &KMeansModelOf[T]{Centroids: c.reduced(c.Init)}
	if c.Init == nil {
		if m.Centroids, err = c.seed(); err != nil {
			return nil, err
		}
	}
	l := lloyd[T]{clustering: c, centroids: m.Centroids}
	for !m.Converged && m.Iterations < cmp.Or(c.MaxIter, 300) {
		shift, err := l.iterate()
		if err != nil {
			return nil, err
		}
		m.Iterations++
		m.Converged = shift <= c.settled || l.hasCycled(m.Iterations)
		if c.Progress != nil {
			c.Progress(Progress{restart, m.Iterations, c.unscaledSquare(shift)})
		}
	}
	if m.Centroids, err = l.result(); err != nil {
		return nil, err
	}
	return m, c.finish(m)
}

// points fetches rows as views. Pick would need all of the data on the backend at once.
func (c *clustering[T]) points(rows []uint32) ([]T, error) {
	parts := make([]flow.Flow[T], len(rows))
	for k, row := range rows {
		parts[k] = c.x.Skip(int(row)).Take(1).Flat()
	}
	return parts[0].Concat(parts[1:]...).Collect(c.ctx)
}

func (c *clustering[T]) finish(m *KMeansModelOf[T]) error {
	gaps := SqDist(c.x, c.matrix(m.Centroids))
	var inertia T
	var sizes []uint32
	labels := gaps.ArgMin()
	err := flow.Run(c.ctx, labels.To(&m.Labels), gaps.Min().Sum().To(&inertia), flow.Bincount(labels, c.K).To(&sizes))
	m.Inertia = float64(inertia)
	for _, size := range sizes {
		m.Sizes, m.InUse = append(m.Sizes, int(size)), m.InUse+int(min(size, 1))
	}
	return err
}
