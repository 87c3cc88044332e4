package workload

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/millrace-go/millrace/ml"
)

// searches holds the workloads that find nearest points. The larger input has seed 1, so that they can share it.
var searches = slices.Concat(
	inEach(append([]cloud{uniform, clustered}, hardClouds...), func(c cloud) *Workload {
		return nearestCentre("nearest", c, 1024, 128, 1<<12)
	}),
	[]*Workload{nearestCentre("nearest-narrow", uniform, 256, 8, 1<<16).asMain()},
	inEach(append([]cloud{uniform, clustered}, hardClouds...), func(c cloud) *Workload {
		return nearestTen("nearest-10", c, 4096)
	}),
	inEach([]cloud{uniform, clustered}, func(c cloud) *Workload { return nearestTen("nearest-10-few", c, 1000) }),
)

// searchTolerance lets rounding swap two neighbours. A peer's distances come from products, perhaps in TF32.
var searchTolerance = Tolerance{Own: 3e-6, Peer: 0.1}

func nearestCentre(name string, c cloud, centres, dims, size int) *Workload {
	return &Workload{
		Name: name, About: fmt.Sprintf("the nearest of %d centres in %d dimensions, for n points", centres, dims),
		Size: size, MaxSize: 1 << 30 / dims,
		Inputs: func(n int) []Input { return []Input{c.queries.shaped(1, n, dims), c.points.shaped(2, centres, dims)} },
		Flow:   func(r *Run) error { return store(r, ml.SqDist(r.matrix(0), r.matrix(1)).ArgMin()) },
		Loop: arrayLoop(func(d Data, out []uint32) []uint32 {
			for i := range out {
				out[i] = uint32(nearestRow(d.row(0, i), d.Values[1]))
			}
			return out
		}),
		Want: func(d Data) Reference {
			probes := probeEach(spread(d.N, 4096), func(query int) []Probe {
				best := neighboursOf[float64](d, query, 1)[0]
				return []Probe{{query, float64(best.index), best.gap}}
			})
			return Reference{Len: d.N, Probes: probes, Tolerance: searchTolerance, indices: indicesIn(d, 0, 1)}
		},
	}
}

// nearestTen answers with all the distances, and then all the indices.
func nearestTen(name string, c cloud, queries int) *Workload {
	const k, dims = 10, 128
	return &Workload{
		Name: name, About: fmt.Sprintf("the 10 nearest of n points in 128 dimensions, for %d queries", queries),
		Size: 1 << 10, MaxSize: 1 << 22,
		Inputs: func(n int) []Input {
			return []Input{c.queries.shaped(2, queries, dims), c.points.shaped(1, max(n, k), dims)}
		},
		Flow: func(r *Run) error {
			gaps, indices := ml.Nearest(r.matrix(0), r.matrix(1), k)
			return storeBoth(r, gaps.Flat(), indices.Flat())
		},
		Loop: func(d Data, _ int) func() Answer {
			gaps, indices := make(List[float32], queries*k), make(List[int], queries*k)
			return func() Answer {
				for query := range queries {
					for rank, n := range neighboursOf[float32](d, query, k) {
						gaps[query*k+rank], indices[query*k+rank] = n.gap, n.index
					}
				}
				return joined{gaps, indices}
			}
		},
		Want: func(d Data) Reference {
			count := queries * k
			probes := probeEach(spread(queries, 48), func(query int) (probes []Probe) {
				for rank, n := range neighboursOf[float64](d, query, k) {
					at := query*k + rank
					probes = append(probes, Probe{at, n.gap, n.gap}, Probe{count + at, float64(n.index), n.gap})
				}
				return probes
			})
			return Reference{
				Len: 2 * count, Probes: probes, Tolerance: searchTolerance, indices: indicesIn(d, count, k),
			}
		},
	}
}

func squaredGap[T float](a, b []float32) (sum T) {
	for k, x := range a {
		gap := T(x) - T(b[k])
		sum += gap * gap
	}
	return sum
}

func nearestRow(point, centres []float32) (best int) {
	least := float32(math.Inf(1))
	for k := range len(centres) / len(point) {
		if gap := squaredGap[float32](point, centres[k*len(point):]); gap < least {
			best, least = k, gap
		}
	}
	return best
}

type neighbour[T float] struct {
	index int
	gap   T
}

// neighboursOf returns the k rows of the second input that are nearest to a row of the first. The lower wins a tie.
func neighboursOf[T float](d Data, query, k int) []neighbour[T] {
	best := make([]neighbour[T], 0, k+1)
	for index := range d.Inputs[1].Rows {
		if gap := squaredGap[T](d.row(0, query), d.row(1, index)); len(best) < k || gap < best[k-1].gap {
			best = append(best, neighbour[T]{index, gap})
			slices.SortStableFunc(best, func(a, b neighbour[T]) int { return cmp.Compare(a.gap, b.gap) })
			best = best[:min(len(best), k)]
		}
	}
	return best
}

// indices describes the end of an answer, which holds some indices of points for each query.
type indices struct {
	queries, points Input
	start, perQuery int
}

func indicesIn(d Data, start, perQuery int) *indices {
	return &indices{d.Inputs[0], d.Inputs[1], start, perQuery}
}

func (s *indices) has(p Probe) bool { return s != nil && p.At >= s.start }

// nearlyTies reports whether another point than a probe's is as far from the query, within what is allowed.
// An exact tie has only one right answer. The rows are made again, since a reference outlives the data.
func (s *indices) nearlyTies(p Probe, point, allowed float64) bool {
	if !(point >= 0 && point < float64(s.points.Rows)) {
		return false
	}
	query := s.queries.row((p.At - s.start) / s.perQuery)
	miss := math.Abs(squaredGap[float64](query, s.points.row(int(point))) - p.Scale)
	return miss > 0 && miss <= allowed
}
