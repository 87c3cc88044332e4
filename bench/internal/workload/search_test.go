package workload

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestIndicesAreJudgedByTheirDistances(t *testing.T) {
	for _, c := range []struct {
		workload        string
		tolerance       float64
		isSwapTolerated bool
	}{
		{"nearest-10", searchTolerance.Own, false},
		{"nearest-10-crowded", searchTolerance.Peer, true},
		{"nearest-10-copies", searchTolerance.Peer, false},
	} {
		w := Named(c.workload)
		d := w.Data(100, Data{})
		want := w.Want(d)
		sample := want.Sample(w.Loop(d, 1)())
		if err := want.Check(sample, c.tolerance); err != nil {
			t.Errorf("%s: %v", c.workload, err)
		}
		before := want.Accuracy(sample)
		sample.Values[1], sample.Values[3] = sample.Values[3], sample.Values[1] // the first query's two nearest
		if err := want.Check(sample, c.tolerance); (err == nil) != c.isSwapTolerated {
			t.Errorf("%s: a swap gives %v", c.workload, err)
		}
		if got := want.Accuracy(sample); got.Indices != 480 || got.Wrong != before.Wrong+2 {
			t.Errorf("%s: a swap turns %+v into %+v", c.workload, before, got)
		}
		if sample.Values[1] = 100; want.Check(sample, c.tolerance) == nil {
			t.Errorf("%s: an index past the points is accepted", c.workload)
		}
	}
}

func TestErrorIsAShareOfTheNorm(t *testing.T) {
	got := listed(exactly, 3, 4, math.Inf(1)).Accuracy(Sample{3, []float64{3, 4.5, math.Inf(1)}})
	if got != (Accuracy{Error: 0.1}) {
		t.Errorf("got %+v", got)
	}
}

func TestBlobsHaveTheirDeviation(t *testing.T) {
	in := blobs.shaped(1, 10000, 4)
	centres := in
	centres.Deviation = 0
	var noise, firsts []float64
	for i := range in.Rows {
		noise = append(noise, float64(in.row(i)[2]-centres.row(i)[2]))
		firsts = append(firsts, float64(centres.row(i)[0]))
	}
	if mean, deviation := stat.MeanStdDev(noise, nil); math.Abs(mean) > 0.03 || math.Abs(deviation-1) > 0.03 {
		t.Errorf("the noise has the mean %v and the deviation %v", mean, deviation)
	}
	if slices.Sort(firsts); len(slices.Compact(firsts)) != in.Blobs {
		t.Errorf("there are not %d blobs", in.Blobs)
	}
}
