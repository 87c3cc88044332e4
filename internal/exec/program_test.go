package exec_test

import (
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/fake"
)

func TestNewLengthsAndOffsetsShareAProgramAndItsKernels(t *testing.T) {
	device, table := fake.New(t, fake.Options{}), scrambled(5000)
	gather := func(n, offset int) {
		keys := flow.From(generate(n, func(i uint32) uint32 { return i })).On(device)
		gives(t, keys.Map("t[x]", flow.Vars{"t": flow.From(table).Skip(offset)}), table[offset:][:n])
	}
	exec.TakePlans()
	for k := range 20 {
		gather(100+97*k, 1+k)
	}
	plans, kernels := exec.TakePlans(), device.Stats().KernelsCompiled
	if !slices.Equal(plans, []int{1}) || kernels != 1 {
		t.Errorf("the programs have %v plans, and there are %d kernels", plans, kernels)
	}
}

func TestALoopsPlansDoNotGrowWithItsTurns(t *testing.T) {
	x := flow.From(scrambled(100)).On(fake.New(t, fake.Options{}))
	plans := func(turns int) []int {
		exec.TakePlans()
		step := func(x words) words { return x.Map("x + m", flow.Vars{"m": x.Max()}) }
		run(t, flow.Iterate(x, turns, step).To(new([]uint32)))
		return exec.TakePlans()
	}
	if few, many := plans(35), plans(3003); len(few) != 1 || !slices.Equal(few, many) {
		t.Errorf("35 turns take %v plans, and 3003 take %v", few, many)
	}
}
