package flowbeam_test

import (
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
)

func tenthsOf(x floats) flow.Flow[uint8] { return flow.MapTo[uint8](x, "u32(x * 10.0)") }

func withHalves(x floats) floats {
	return flow.Cross[float32](x, flow.From([]float32{1, 0.5}), "x * y").Flat()
}

func smallOf(x floats) floats { return x.Filter("x < 0.1") }

var (
	tenths        = flowbeam.RegisterMapping("tenths", tenthsOf)
	doubled       = flowbeam.RegisterMapping("doubled", withHalves)
	small         = flowbeam.RegisterMapping("small", smallOf)
	filterAndGrow = flowbeam.RegisterMapping("filterAndGrow", func(x floats) floats { return withHalves(smallOf(x)) })
)

func TestMap(t *testing.T) {
	j, values := newJob(t), uniform[float32](250)
	blocks := blocksOf(j.s, values, 12)
	mapped := func(m flowbeam.Mapping, in beam.PCollection) beam.PCollection { return must(flowbeam.Map(j.s, m, in)) }
	same, fewer := all[flowbeam.Block](j, mapped(tenths, blocks)), all[flowbeam.Block](j, mapped(pairSums, blocks))
	more := all[flowbeam.Block](j, mapped(doubled, blocks))
	ofChain := one[Stats](j, must(flowbeam.Reduce(j.s, stats, mapped(doubled, mapped(small, blocks)))))
	j.run()

	var sums, halves, chain []float32
	for k, x := range values {
		if halves = append(halves, x, x/2); x < 0.1 {
			chain = append(chain, x, x/2)
		}
		if k%2 == 1 {
			sums = append(sums, values[k-1]+x)
		}
	}
	equal(t, "another type", joined[uint8](t, *same, 1), must(tenthsOf(flow.From(values)).Collect(t.Context())))
	equal(t, "fewer elements", joined[float32](t, *fewer, 1), sums)
	equal(t, "more elements", joined[float32](t, *more, 2), halves)
	checkStats(t, *ofChain, chain)
}

func TestMapsWhoseResultsHaveNoPosition(t *testing.T) {
	j := newJob(t)
	must(flowbeam.Map(j.s, filterAndGrow, blocksOf(j.s, make([]float32, 4), 4)))
	j.failsWith("position 0", "filter in one Map")

	j = newJob(t)
	must(flowbeam.Map(j.s, doubled, beam.Create(j.s, flowbeam.NewBlock(1<<62, []float32{1}))))
	j.failsWith(flow.ErrOverflow.Error(), "9223372036854775808")
}
