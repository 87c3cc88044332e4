package ml

import (
	"math"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// lloyd is one start of k-means.
//
// A mean from rounded sums is a few roundings off. That is nothing while centroids travel, but it
// makes equal points look spread, and can keep them changing sides for ever. So once rounding
// matters, each mean is corrected by the mean of what its points differ from it, in one more pass.
type lloyd[T Float] struct {
	*clustering[T]
	centroids, previous []T
	corrects            bool
	// landmark is the centroids after the last iteration whose number is a power of two.
	landmark []T
}

// iterate assigns the points and moves the centroids. It returns the sum of their squared moves.
func (l *lloyd[T]) iterate() (shift float64, err error) {
	moved, empty, err := l.means(l.centroids, l.previous)
	if err != nil {
		return 0, err
	}
	shift = squaredGap(l.centroids, moved)
	if !l.corrects && (empty != nil || shift > 0 && isRoundingAlone(l.centroids, moved)) {
		l.corrects = true
		return l.iterate()
	}
	if empty != nil {
		if err := l.refill(moved, empty); err != nil {
			return 0, err
		}
		shift = squaredGap(l.centroids, moved)
	}
	l.centroids, l.previous = moved, l.centroids
	return shift, nil
}

func squaredGap[T Float](a, b []T) (sum float64) {
	for k, x := range a {
		gap := float64(x) - float64(b[k])
		sum += gap * gap
	}
	return sum
}

// isRoundingAlone reports whether the centroids have moved by no more than the error of a sum.
func isRoundingAlone[T Float](before, after []T) bool {
	sumError := formatOf[T]().sumError
	for k, x := range after {
		if math.Abs(float64(x-before[k])) > sumError*math.Abs(float64(x)) {
			return false
		}
	}
	return true
}

// hasCycled reports whether the centroids are where they were before, as ties between rounded distances can cause.
func (l *lloyd[T]) hasCycled(iteration int) bool {
	isRepeat := slices.Equal(l.centroids, l.landmark)
	if iteration&(iteration-1) == 0 {
		l.landmark = append(l.landmark[:0], l.centroids...)
	}
	return isRepeat
}

// result returns the centroids of the last iteration, corrected.
func (l *lloyd[T]) result() ([]T, error) {
	if l.corrects {
		return l.centroids, nil
	}
	l.corrects = true
	centroids, _, err := l.means(l.previous, l.centroids)
	return centroids, err
}

// means returns the mean of the points that are nearest to each centroid, in the memory of spare.
// A cluster without points keeps its centroid, and is listed.
func (l *lloyd[T]) means(centroids, spare []T) (means []T, empty []int, err error) {
	labels := SqDist(l.x, l.matrix(centroids)).ArgMin()
	counts, sums := flow.Bincount(labels, l.K), l.x.SumBy(labels, l.K)
	var sizes []uint32
	var origins []T // that the points are measured from
	outs := []flow.Output{counts.To(&sizes)}
	if l.corrects {
		rough := sums.Map("x / "+formatOf[T]().name+"(max(counts[i], 1u))", flow.Vars{"counts": counts}).Flat()
		vars := flow.Vars{"rough": rough, "labels": labels, "cols": l.cols}
		sums = l.x.Map("rounded(x - rough[labels[i] * cols + j])", vars).SumBy(labels, l.K)
		outs = append(outs, rough.To(&origins))
	}
	if err := flow.Run(l.ctx, append(outs, sums.To(&spare))...); err != nil {
		return nil, nil, err
	}
	for cluster, size := range sizes {
		mean := spare[cluster*l.cols:][:l.cols]
		if size == 0 {
			copy(mean, centroids[cluster*l.cols:])
			empty = append(empty, cluster)
			continue
		}
		share := 1 / float64(size)
		for k, sum := range mean {
			mean[k] = T(float64(sum) * share)
		}
	}
	for k, origin := range origins { // which is 0 for an empty cluster
		spare[k] += origin
	}
	return spare, empty, nil
}

// refill moves empty clusters to the points that lie furthest from all centroids, unless those lie on one.
func (l *lloyd[T]) refill(centroids []T, empty []int) error {
	var gaps []T
	var rows []uint32
	furthest, at := SqDist(l.x, l.matrix(centroids)).Min().Largest(len(empty))
	if err := flow.Run(l.ctx, furthest.To(&gaps), at.To(&rows)); err != nil {
		return err
	}
	points, err := l.points(rows)
	for k := 0; err == nil && k < len(empty) && gaps[k] > 0; k++ {
		copy(centroids[empty[k]*l.cols:], points[k*l.cols:][:l.cols])
	}
	return err
}
