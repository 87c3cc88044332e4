package ml

import (
	"math"

	"github.com/millrace-go/millrace/flow"
)

// lloyd is one start of k-means. Its iterations follow each other on the backend, until they
// have converged or something rare needs mending.
//
// A mean from rounded sums is a few roundings off. That is nothing while centroids travel, but it
// makes equal points look spread, and can keep them changing sides for ever. So once rounding
// matters, each mean is corrected by the mean of what its points differ from it, in one more pass.
type lloyd[T Float] struct {
	*clustering[T]
	// The last iteration has given the points their labels by previous, and moved that to centroids.
	// landmark is where they were after the last one before it whose number is a power of two.
	centroids, previous, landmark flow.Flow[T]
	labels                        flow.Flow[uint32]
	corrects                      bool
	// Between runs those flows are on the shelf, and the verdict is with the host.
	shelf *shelf
	verdict
}

// verdict is on the last iteration.
type verdict struct {
	Iteration, EmptyClusters  uint32
	IsConverged, NeedsMending bool
}

func newLloyd[T Float](c *clustering[T], start []T) *lloyd[T] {
	l := &lloyd[T]{clustering: c, centroids: flow.From(start), labels: flow.Range(c.rows), shelf: new(shelf)}
	l.previous, l.landmark = l.centroids, l.centroids
	return l
}

// iterate does at least one iteration, and at most so many.
func (l *lloyd[T]) iterate(most int) error {
	err := l.apply(func(l *lloyd[T], v flow.Flow[verdict]) flow.Flow[verdict] {
		flow.RepeatUntil(most, func() flow.Value[bool] {
			v = l.step(v)
			return v.Any("x.IsConverged || x.NeedsMending")
		}, &l.centroids, &l.previous, &l.landmark, &l.labels, &v)
		return v
	})
	if err != nil || !l.NeedsMending {
		return err
	}
	return l.apply((*lloyd[T]).mend)
}

// apply runs a change to the state. That is given the verdict as a flow, and returns the next.
func (l *lloyd[T]) apply(change func(*lloyd[T], flow.Flow[verdict]) flow.Flow[verdict]) error {
	return l.inRoom(func() error {
		next, verdicts := *l, []verdict{l.verdict}
		judged := change(&next, flow.From(verdicts))
		next.shelf = &shelf{isOnHost: l.isCramped}
		shelve(next.shelf, &next.centroids, &next.previous, &next.landmark)
		shelve(next.shelf, &next.labels)
		if err := next.shelf.fill(l.ctx, judged.To(&verdicts)); err != nil {
			return err
		}
		l.shelf.clear()
		*l = next
		l.verdict = verdicts[0]
		return nil
	})
}

// step is an iteration: it assigns the points, and moves each centroid to the mean of its own.
func (l *lloyd[T]) step(last flow.Flow[verdict]) flow.Flow[verdict] {
	vars := flow.Vars{"last": last, "centroids": l.centroids}
	l.landmark = l.landmark.Map("select(x, centroids, countOneBits(last[0].Iteration) <= 1u)", vars)
	l.previous, l.labels = l.centroids, SqDist(l.x, l.centroids.Rows(l.cols)).ArgMin()
	vars = flow.Vars{"sizes": l.sizes(), "previous": l.previous.Rows(l.cols)}
	l.centroids = l.means(l.x).Map("select(x, previous, sizes[i] == 0u)", vars).Flat()
	if l.corrects {
		l.correct()
	}
	return l.judge(last, 1)
}

func (l *lloyd[T]) sizes() flow.Flow[uint32] { return flow.Bincount(l.labels, l.K) }

// means returns that of the rows with each label, or 0 if there are none.
func (l *lloyd[T]) means(rows flow.Rows[T]) flow.Rows[T] {
	mean := "rounded(x / " + formatOf[T]().name + "(max(sizes[i], 1u)))"
	return rows.SumBy(l.labels, l.K).Map(mean, flow.Vars{"sizes": l.sizes()})
}

func (l *lloyd[T]) correct() {
	vars := flow.Vars{"rough": l.centroids, "labels": l.labels, "cols": l.cols}
	gaps := l.x.Map("rounded(x - rough[labels[i] * cols + j])", vars)
	l.centroids = l.means(gaps).Flat().Map("rough + x", vars)
}

// startCorrecting also corrects the last iteration.
func (l *lloyd[T]) startCorrecting() {
	if !l.corrects {
		l.corrects = true
		l.correct()
	}
}

// mend finishes an iteration that has left a cluster empty, or moved the centroids by rounding alone.
func (l *lloyd[T]) mend(last flow.Flow[verdict]) flow.Flow[verdict] {
	l.startCorrecting()
	if l.EmptyClusters > 0 {
		l.refill()
	}
	return l.judge(last, 0)
}

// refill moves empty clusters to the points that lie furthest from all centroids, unless those lie on one.
func (l *lloyd[T]) refill() {
	const move = `let n = max(emptySoFar[i], 1u) - 1u;
		select(x, points[n * cols + j], sizes[i] == 0u && gaps[n] > 0.0)`
	centroids := l.centroids.Rows(l.cols)
	gaps, furthest := SqDist(l.x, centroids).Min().Largest(int(l.EmptyClusters))
	l.centroids = centroids.Map(move, flow.Vars{
		"sizes": l.sizes(), "emptySoFar": l.sizes().Map("u32(x == 0u)").Scan("a + b"),
		"points": l.pick(furthest).Flat(), "gaps": gaps, "cols": l.cols,
	}).Flat()
}

// judge returns the verdict on the state, some iterations after the last. Ties between rounded
// distances can make the centroids go round in a cycle, which counts as converged.
func (l *lloyd[T]) judge(last flow.Flow[verdict], iterations int) flow.Flow[verdict] {
	const changes = "vec3u(vec3(x != previous, abs(x - previous) > sumError * abs(x), x != landmark))"
	const rules = `let hasMoved = changes.x > 0u;
		let isRoundingAlone = hasMoved && changes.y == 0u;
		let isCycle = changes.z == 0u;
		let isConverged = !hasMoved || isCycle || isSettled;
		verdict(x.Iteration + iterations, empty, isConverged, empty > 0u || (isRoundingAlone && !corrects))`
	f := formatOf[T]()
	places := flow.Vars{"previous": l.previous, "landmark": l.landmark, "sumError": f.sumError}
	facts := flow.Vars{
		"changes":    flow.MapTo[[3]uint32](l.centroids, changes, places).Max(),
		"empty":      l.sizes().Map("u32(x == 0u)").Sum(),
		"iterations": iterations, "corrects": l.corrects, "isSettled": false,
	}
	if l.settled > 0 {
		vars := flow.Vars{"shift": l.shiftAt(0), "settled": T(min(l.settled, f.largest))}
		facts["isSettled"] = flow.MapTo[bool](last, "shift <= settled", vars)
	}
	return last.Map(rules, facts)
}

// shiftAt is the sum of the squares of the last moves, with each move times 2^exponent.
func (l *lloyd[T]) shiftAt(exponent int) flow.Value[T] {
	const square = "let gap = ldexp(rounded(x - previous), e); gap * gap"
	return l.centroids.Map(square, flow.Vars{"previous": l.previous, "e": exponent}).Sum()
}

// shift returns that sum in the units of the data. One that is out of the range of a T is found at another scale.
func (l *lloyd[T]) shift() (float64, error) {
	f, exponent := formatOf[T](), 0
	shift, err := l.shiftAt(exponent).Get(l.ctx)
	if float64(shift) < f.leastPlainSquare {
		exponent = f.fineExponent
	} else if !isFinite(shift) {
		exponent = f.coarseExponent
	}
	if err == nil && exponent != 0 {
		shift, err = l.shiftAt(exponent).Get(l.ctx)
	}
	return math.Ldexp(float64(shift), -2*(exponent+l.exponent)), err
}
