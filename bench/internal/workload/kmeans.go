package workload

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/millrace-go/millrace/ml"
)

var clusterings = slices.Concat(
	inEach([]cloud{uniform, clustered}, func(c cloud) *Workload { return kMeans("kmeans", c, 1024, 128) }),
	inEach([]cloud{uniform, clustered}, func(c cloud) *Workload { return kMeans("kmeans-narrow", c, 256, 64) }),
)

// timedIterations follow the first. It has a twin in peers/cases.py.
const timedIterations = 10

// kMeans starts from the first k points, and answers with the centroids after one iteration. Its time is what each
// further one adds to a call.
func kMeans(name string, c cloud, k, dims int) *Workload {
	return &Workload{
		Name: name, About: fmt.Sprintf("a k-means iteration with %d clusters in %d dimensions, for n points", k, dims),
		Size: 1 << 13, MaxSize: 1 << 30 / dims,
		Inputs: func(n int) []Input { return []Input{c.points.shaped(1, max(n, 2*k), dims)} },
		Flow: func(r *Run) (err error) {
			l := resultOf[lloyd](r)
			l.run, l.k = r, k
			l.first, _, err = l.iterate(1)
			return err
		},
		Lap: func(r *Run) (float64, error) { return resultOf[lloyd](r).lap() },
		Loop: func(d Data, _ int) func() Answer {
			label := func(i int) int { return nearestRow(d.row(0, i), d.Values[0][:k*dims]) }
			return func() Answer { return List[float64](means(d, k, label)) }
		},
		Want: func(d Data) Reference {
			want := Reference{Len: k * dims, Tolerance: centroidTolerance}
			for _, cluster := range spread(k, 4) {
				for j, mean := range firstCentroid(d, k, cluster) {
					want.Probes = append(want.Probes, Probe{cluster*dims + j, mean, d.Inputs[0].width()})
				}
			}
			return want
		},
	}
}

// centroidTolerance leaves a peer room to put some points into the next best cluster.
var centroidTolerance = Tolerance{Own: 1e-5, Peer: 0.1}

// lloyd is the result of kMeans.
type lloyd struct {
	run *Run
	k   int
	// first has had one iteration, and last all that are timed. That is nil before a lap.
	first, last *ml.KMeansModel
}

func (l *lloyd) iterate(times int) (model *ml.KMeansModel, took time.Duration, err error) {
	d, start := l.run.data, time.Now()
	options := ml.KMeansOptions{K: l.k, MaxIter: times, Init: d.Values[0][:l.k*d.Inputs[0].Cols]}
	model, err = ml.KMeans(l.run.ctx, l.run.matrix(0), options)
	return model, time.Since(start), err
}

func (l *lloyd) lap() (seconds float64, err error) {
	_, short, err := l.iterate(1)
	if err != nil {
		return 0, err
	}
	last, long, err := l.iterate(1 + timedIterations)
	if err != nil {
		return 0, err
	}
	l.last = last
	return max(long-short, time.Nanosecond).Seconds() / float64(max(last.Iterations-1, 1)), nil
}

func (l *lloyd) fetch(context.Context) (Answer, error) {
	if l.last == nil || l.last.Iterations == 1 {
		return List[float32](l.first.Centroids), nil
	}
	return List[float32](l.first.Centroids), l.checkLastIteration()
}

func (l *lloyd) Close() error { return nil }

// checkLastIteration takes the place of a reference for all of them, which would take minutes.
func (l *lloyd) checkLastIteration() error {
	before, _, err := l.iterate(l.last.Iterations - 1)
	if err != nil {
		return err
	}
	d := l.run.data
	dims := d.Inputs[0].Cols
	for _, i := range spread(len(before.Labels), 256) {
		gapTo := func(cluster int) float64 { return squaredGap[float64](d.row(0, i), before.Centroids[cluster*dims:]) }
		got, want := int(before.Labels[i]), nearestRow(d.row(0, i), before.Centroids)
		if gapTo(got) > gapTo(want)*(1+searchTolerance.Own) {
			return fmt.Errorf("wrong answer: point %d is in cluster %d, want %d", i, got, want)
		}
	}
	return l.checkUpdate(before)
}

// checkUpdate allows for a few points that nearly tie. A call ends by correcting its centroids in the last bits,
// so the labels of the shorter one are not quite those that the longer one has used.
func (l *lloyd) checkUpdate(before *ml.KMeansModel) error {
	const strays = 2 // in a cluster
	d := l.run.data
	dims, width, withStrays := d.Inputs[0].Cols, d.Inputs[0].width(), map[int]bool{}
	for at, want := range means(d, l.k, func(i int) int { return int(before.Labels[i]) }) {
		got, size := float64(l.last.Centroids[at]), float64(before.Sizes[at/dims])
		if size == 0 || floatsClose(got, want, centroidTolerance.Own*width) {
			continue
		}
		withStrays[at/dims] = true
		if !floatsClose(got, want, strays*width/size) || len(withStrays) > 2+l.k/16 {
			return fmt.Errorf("wrong answer: value %d of the last centroids is %v, want %v", at, got, want)
		}
	}
	return nil
}

// means returns those of k clusters.
func means(d Data, k int, label func(i int) int) []float64 {
	dims := d.Inputs[0].Cols
	sums, sizes := make([]float64, k*dims), make([]float64, k)
	for i := range d.Inputs[0].Rows {
		cluster := label(i)
		sizes[cluster]++
		addTo(sums[cluster*dims:], d.row(0, i))
	}
	for at := range sums {
		sums[at] /= sizes[at/dims]
	}
	return sums
}

func addTo(sums []float64, point []float32) {
	for j, x := range point {
		sums[j] += float64(x)
	}
}

// firstCentroid returns the mean of the points that are nearest to one of the first k. It returns nil if rounding
// could decide whether a point belongs.
func firstCentroid(d Data, k, cluster int) []float64 {
	const rounding = 1e-6
	type verdict struct {
		members []int
		isOpen  bool
	}
	sum, size := make([]float64, d.Inputs[0].Cols), 0
	for _, part := range split(d.Inputs[0].Rows, runtime.NumCPU(), func(lo, hi int) (v verdict) {
		for i := lo; i < hi; i++ {
			own, rival := squaredGap[float64](d.row(0, i), d.row(0, cluster)), math.Inf(1)
			for other := 0; other < k && rival > own*(1-rounding); other++ { // for most points this ends early
				if other != cluster {
					rival = min(rival, squaredGap[float64](d.row(0, i), d.row(0, other)))
				}
			}
			if v.isOpen = v.isOpen || math.Abs(rival-own) <= own*rounding; own < rival {
				v.members = append(v.members, i)
			}
		}
		return v
	}) {
		if part.isOpen {
			return nil
		}
		for _, i := range part.members {
			addTo(sum, d.row(0, i))
		}
		size += len(part.members)
	}
	floats.Scale(1/float64(size), sum)
	return sum
}
