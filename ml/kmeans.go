package ml

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/millrace-go/millrace/flow"
)

// KMeans clusters the rows of x by Lloyd's algorithm, from a greedy k-means++ start. An empty
// cluster moves to the point that lies furthest from its centroid. The data goes to the
// backend once, or in each pass if it does not fit there.
//
// The data can have any scale, and the same options, data and backend give the same bits. Data that is not
// finite, or fewer rows than K, is an error. So are clusters about 1e30 times narrower (1e290 for float64)
// than the largest value in a column that varies.
func KMeans[T, I Float](ctx context.Context, x flow.Rows[T], o KMeansOptionsOf[I]) (*KMeansModelOf[T], error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	c := &clustering[T]{KMeansOptionsOf: optionsFor[T](o), random: rand.New(rand.NewPCG(o.Seed, 0))}
	c.ctx = ctx
	defer c.release()
	if err := c.hold(x); err != nil {
		return nil, err
	}
	if err := c.checkAgainst(c.rows, c.cols); err != nil {
		return nil, err
	}
	if err := c.reduce(); err != nil {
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
	best.Centroids, best.Inertia = c.restored(best.Centroids), math.Ldexp(best.Inertia, -2*c.exponent)
	return best, nil
}

// clustering is a run of KMeans.
type clustering[T Float] struct {
	KMeansOptionsOf[T]
	data[T]
	random *rand.Rand
	// settled is the shift at which a start ends.
	settled float64
}

func (c *clustering[T]) bestStart() (best *KMeansModelOf[T], err error) {
	if err := c.setTolerance(); err != nil {
		return nil, err
	}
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

// setTolerance turns Tol into a shift.
func (c *clustering[T]) setTolerance() error {
	if c.Tol == 0 || c.rows == 1 {
		return nil
	}
	variance, err := meanVariance(c.ctx, c.x.Transpose())
	c.settled = c.Tol * variance
	return err
}

func (c *clustering[T]) start(restart int) (m *KMeansModelOf[T], err error) {
	centroids := c.reduced(c.Init)
	if c.Init == nil {
		if centroids, err = c.seed(); err != nil {
			return nil, err
		}
	}
	l := newLloyd(c, centroids)
	defer func() { l.shelf.clear() }()
	for most := cmp.Or(c.MaxIter, 300); !l.IsConverged && int(l.Iteration) < most; {
		if c.Progress == nil {
			err = l.iterate(most - int(l.Iteration))
		} else {
			err = c.iterateAndTell(l, restart)
		}
		if err != nil {
			return nil, err
		}
	}
	return c.model(l)
}

func (c *clustering[T]) iterateAndTell(l *lloyd[T], restart int) error {
	if err := l.iterate(1); err != nil {
		return err
	}
	shift, err := l.shift()
	if err == nil {
		c.Progress(Progress{Restart: restart, Iteration: int(l.Iteration), Shift: shift})
	}
	return err
}

// model assigns the points to the last centroids.
func (c *clustering[T]) model(l *lloyd[T]) (*KMeansModelOf[T], error) {
	m := &KMeansModelOf[T]{Iterations: int(l.Iteration), Converged: l.IsConverged}
	l.startCorrecting()
	gaps := SqDist(c.x, l.centroids.Rows(c.cols))
	labels := gaps.ArgMin()
	var inertia T
	var sizes []uint32
	err := flow.Run(c.ctx, l.centroids.To(&m.Centroids), labels.To(&m.Labels),
		gaps.Min().Sum().To(&inertia), flow.Bincount(labels, c.K).To(&sizes))
	m.Inertia = float64(inertia)
	for _, size := range sizes {
		m.Sizes, m.InUse = append(m.Sizes, int(size)), m.InUse+int(min(size, 1))
	}
	return m, err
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
