package flowbeam_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
)

func TestBatch(t *testing.T) {
	j, values := newJob(t), uniform[float32](999)
	rows := slices.Collect(slices.Chunk(values, 3))
	singles := beam.Flatten(j.s, beam.CreateList(j.s, values[:400]), beam.CreateList(j.s, values[400:]))
	blocks := must(flowbeam.Batch[float32](j.s, singles, flowbeam.Options{BlockBytes: 256}))
	ofSingles, result := all[flowbeam.Block](j, blocks), one[Stats](j, must(flowbeam.Reduce(j.s, stats, blocks)))
	inRows := flowbeam.Options{Cols: 3, BlockBytes: 100}
	ofRows := all[flowbeam.Block](j, must(flowbeam.Batch[float32](j.s, beam.CreateList(j.s, rows), inRows)))
	ofNone := all[flowbeam.Block](j, must(flowbeam.Batch[float32](j.s, beam.CreateList(j.s, rows[:0]), inRows)))
	j.run()

	batched := joined[float32](t, *ofSingles, 1)
	equal(t, "elements", slices.Sorted(slices.Values(batched)), slices.Sorted(slices.Values(values)))
	checkStats(t, *result, batched)
	batchedRows := slices.SortedFunc(slices.Chunk(joined[float32](t, *ofRows, 3), 3), slices.Compare)
	equal(t, "rows", batchedRows, slices.SortedFunc(slices.Values(rows), slices.Compare))
	equal(t, "blocks of no elements", len(*ofNone), 0)
	for _, b := range *ofRows {
		if len(b.Data) > inRows.BlockBytes {
			t.Errorf("%v has %d bytes", b, len(b.Data))
		}
	}
}

type sample struct {
	IsGood bool // with padding after it
	Place  [2]float32
}

var greatest = flowbeam.RegisterReduction("greatest", func(x flow.Flow[sample], s *sample) []flow.Output {
	return []flow.Output{x.Filter("x.IsGood").Reduce("sample(true, max(a.Place, b.Place))").To(s)}
})

func TestBatchOfRecords(t *testing.T) {
	j, inf := newJob(t), float32(math.Inf(1))
	samples := []sample{{true, [2]float32{1, inf}}, {false, [2]float32{9, 9}}, {true, [2]float32{3, 4}}}
	blocks := must(flowbeam.Batch[sample](j.s, beam.CreateList(j.s, samples), flowbeam.Options{BlockBytes: 24}))
	got := one[sample](j, must(flowbeam.Reduce(j.s, greatest, blocks)))
	j.run()
	equal(t, "the greatest", *got, sample{true, [2]float32{3, inf}})
}

func TestWhatBatchRefuses(t *testing.T) {
	j := newJob(t)
	numbers := beam.Create(j.s, 1.5)
	windowed := beam.WindowInto(j.s, window.NewFixedWindows(time.Second), numbers)
	for reason, err := range map[string]error{
		"float32, not of float64":   errorOf(flowbeam.Batch[float32](j.s, numbers, flowbeam.Options{})),
		"[]float64, not of float64": errorOf(flowbeam.Batch[float64](j.s, numbers, flowbeam.Options{Cols: 2})),
		"cannot be an element":      errorOf(flowbeam.Batch[string](j.s, beam.Create(j.s, "a"), flowbeam.Options{})),
		"has windows":               errorOf(flowbeam.Batch[float64](j.s, windowed, flowbeam.Options{})),
	} {
		says(t, err, reason)
	}
	j = newJob(t)
	must(flowbeam.Batch[float64](j.s, beam.Create(j.s, []float64{1, 2}, []float64{3}), flowbeam.Options{Cols: 2}))
	j.failsWith("has 1 elements, not 2")
}
