package conformance

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/ml"
)

// lloydSteps is Lloyd's algorithm in float64, until the centroids stand still. It returns the shift of each iteration.
func lloydSteps(xs, init []float32, cols int) (centroids, shifts []float64) {
	centroids = generate(len(init), func(n int) float64 { return float64(init[n]) })
	for len(shifts) == 0 || shifts[len(shifts)-1] > 0 {
		sums, sizes := make([]float64, len(init)), make([]float64, len(init)/cols)
		for point := range slices.Chunk(xs, cols) {
			gaps := generate(len(sizes), func(c int) (sum float64) {
				for j, x := range point {
					sum += math.Pow(float64(x)-centroids[c*cols+j], 2)
				}
				return sum
			})
			label := slices.Index(gaps, slices.Min(gaps))
			sizes[label]++
			for j, x := range point {
				sums[label*cols+j] += float64(x)
			}
		}
		shift := 0.0
		for n, sum := range sums {
			mean := sum / sizes[n/cols]
			move := mean - centroids[n]
			shift, centroids[n] = shift+move*move, mean
		}
		shifts = append(shifts, shift)
	}
	return centroids, shifts
}

func kMeansCountsIterations(s *suite) {
	const k, cols = 7, 2
	xs := s.uniform(400*cols, 1, 9)
	centroids, shifts := lloydSteps(xs, xs[:k*cols], cols)
	for _, exponent := range []int{0, -100, 100} {
		scaled := timesPowerOfTwo(xs, exponent)
		x, o := s.floats(scaled...).Rows(cols), ml.KMeansOptions{K: k, Init: scaled[:k*cols]}
		m := s.cluster(x, o)
		s.equal("iterations and converged", []any{m.Iterations, m.Converged}, []any{len(shifts), true})
		s.nearAll(s.floats(timesPowerOfTwo(m.Centroids, -exponent)...), centroids, 1e-6, 0)

		var told []float64
		o.Progress = func(p ml.Progress) {
			told = append(told, math.Ldexp(p.Shift, -2*exponent))
			s.equal("the iteration", p.Iteration, len(told))
		}
		s.equal("the model with Progress", s.cluster(x, o), m)
		s.within(told, shifts, 1e-3, 0)
	}
	for _, most := range []int{len(shifts) - 1, len(shifts)} {
		m := s.cluster(s.floats(xs...).Rows(cols), ml.KMeansOptions{K: k, Init: xs[:k*cols], MaxIter: most})
		s.equal("iterations and converged", []any{m.Iterations, m.Converged}, []any{most, most == len(shifts)})
	}

	var told []float64
	o := ml.KMeansOptions{K: 1, Init: []float32{0x1p100}}
	o.Progress = func(p ml.Progress) { told = append(told, p.Shift) }
	s.cluster(s.floats(-1, 1).Rows(1), o)
	s.equal("shifts from far away", told, []float64{0x1p200, 0})
}

func kMeansSeedsEachBlob(s *suite) {
	const blobs, size, cols = 8, 2100, 17
	xs := s.uniform(blobs*size*cols, -1, 1)
	for row := range blobs * size {
		xs[row*cols+row%blobs] += 1000
	}
	m := s.cluster(s.floats(xs...).Rows(cols), ml.KMeansOptions{K: blobs, MaxIter: 1})
	s.equal("sizes", m.Sizes, slices.Repeat([]int{size}, blobs))
}

func neighboursOfAStream(s *suite) {
	for _, exponent := range []int{0, -100, 100} {
		queries := timesPowerOfTwo([]float32{8, 1, 3}, exponent)
		points := s.floats(timesPowerOfTwo([]float32{0, 10, 3, 7}, exponent)...).Rows(1)
		_, index := ml.Nearest(streamOf(s, queries, 2).Rows(1), points, 2)
		gives(s, index.Flat(), 3, 1, 0, 2, 2, 0)
	}
}
