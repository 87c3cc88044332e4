package ml

import (
	"errors"
	"math"

	"github.com/millrace-go/millrace/flow"
)

// seed is greedy k-means++: each centroid is the best of a few points, drawn with
// a chance in proportion to their squared distance from the centroids so far.
func (c *clustering[T]) seed() ([]T, error) {
	centroids, err := c.points([]uint32{uint32(c.random.IntN(c.rows))})
	if err != nil {
		return nil, err
	}
	var gaps holder[T]
	defer gaps.release()
	err = gaps.set(c, SqDist(c.x, c.matrix(centroids)).Flat())
	for err == nil && len(centroids) < c.K*c.cols {
		var next []T
		if next, err = c.bestCandidate(gaps.Flow); err == nil {
			centroids = append(centroids, next...)
			err = gaps.set(c, SqDist(c.x, c.matrix(next)).Flat().Map("min(x, old)", flow.Vars{"old": gaps.Flow}))
		}
	}
	return centroids, err
}

func (c *clustering[T]) bestCandidate(gaps flow.Flow[T]) ([]T, error) {
	shares := make([]T, 2+int(math.Log(float64(c.K))))
	for k := range shares {
		shares[k] = T(c.random.Float32())
	}
	// The row of a draw is the number of running sums that do not pass it.
	running := gaps.Scan("a + b")
	draws := flow.From(shares).Map("x * total", flow.Vars{"total": running.Max()})
	rows := make([]uint32, len(shares))
	outs := make([]flow.Output, len(shares))
	for k := range shares {
		passed := flow.MapTo[uint32](running, "u32(x <= draws[k])", flow.Vars{"draws": draws, "k": k})
		outs[k] = passed.Sum().To(&rows[k])
	}
	if err := flow.Run(c.ctx, outs...); err != nil {
		return nil, err
	}
	for k := range rows {
		rows[k] = min(rows[k], uint32(c.rows-1))
	}

	candidates, err := c.points(rows)
	if err != nil {
		return nil, err
	}
	shortened := SqDist(c.matrix(candidates), c.x).Map("min(x, old[j])", flow.Vars{"old": gaps})
	best, err := shortened.Sum().ArgMin().Get(c.ctx)
	return candidates[best*c.cols:][:c.cols], err
}

// holder holds a computed flow: on the backend if it fits, and otherwise on the host.
type holder[T Float] struct {
	flow.Flow[T]
	kept *flow.Kept[T]
}

func (h *holder[T]) release() { _ = h.kept.Close() }

func (h *holder[T]) set(c *clustering[T], f flow.Flow[T]) error {
	defer h.kept.Close() //nolint:errcheck // it is always nil
	var err error
	if h.kept, err = f.Keep(c.ctx); err == nil {
		h.Flow = h.kept.Flow
	} else if errors.Is(err, flow.ErrMemory) {
		var values []T
		values, err = f.Collect(c.ctx)
		h.Flow = flow.From(values).On(f.Backend())
	}
	return err
}
