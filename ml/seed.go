package ml

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// seeding is greedy k-means++: each centroid is the best of a few candidates, drawn with a chance in
// proportion to their squared distance from the centroids so far. The data is read once for each centroid.
type seeding[T Float] struct {
	*data[T]
	// centroids holds those that are chosen, in its first rows, and chosen has their number as its one element.
	centroids flow.Rows[T]
	chosen    flow.Flow[uint32]
	// gaps has a row for each candidate: each point's squared distance from the nearest of it and the centroids.
	candidates, gaps flow.Rows[T]
}

func (c *clustering[T]) seed() (centroids []T, err error) {
	trials, first := 2+int(math.Log(float64(c.K))), uint32(c.random.IntN(c.rows))
	shares := make([]T, (c.K-1)*trials)
	for k := range shares {
		shares[k] = T(c.random.Float32())
	}
	err = c.inRoom(func() error {
		s := seeding[T]{data: &c.data, centroids: c.matrix(make([]T, c.K*c.cols)), chosen: flow.From([]uint32{0})}
		s.candidates = c.pick(flow.From(slices.Repeat([]uint32{first}, trials)))
		s.gaps = SqDist(s.candidates, c.x)
		flow.Repeat(c.K-1, func() {
			vars := flow.Vars{"shares": shares, "chosen": s.chosen, "trials": trials}
			s.draw(s.choose(), flow.MapTo[T](flow.Range(trials), "shares[chosen[0] * trials + x]", vars))
		}, &s.centroids, &s.chosen, &s.candidates, &s.gaps)
		s.choose()
		return flow.Run(c.ctx, s.centroids.To(&centroids))
	})
	return centroids, err
}

// choose makes the candidate with the least gaps a centroid, and returns those gaps.
func (s *seeding[T]) choose() flow.Flow[T] {
	best := s.gaps.Sum().ArgMin()
	vars := flow.Vars{"best": best, "candidates": s.candidates.Flat(), "chosen": s.chosen, "cols": s.cols}
	s.centroids = s.centroids.Map("select(x, candidates[best * cols + j], i == chosen[0])", vars)
	s.chosen = s.chosen.Map("x + 1u")
	return s.gaps.Map("select(0.0, x, i == best)", vars).Transpose().Max()
}

// draw takes a candidate at each of some shares of the total gap.
func (s *seeding[T]) draw(gaps, shares flow.Flow[T]) {
	// The row of a draw is the number of running sums that do not pass it.
	running := gaps.Scan("a + b")
	draws := shares.Map("x * total", flow.Vars{"total": running.Max()})
	rows := flow.Cross[uint32](draws, running, "u32(y <= x)").Sum()
	s.candidates = s.pick(rows.Map("min(x, last)", flow.Vars{"last": s.rows - 1}))
	s.gaps = SqDist(s.candidates, s.x).Map("min(x, old[j])", flow.Vars{"old": gaps})
}
