package exec_test

import (
	"testing"

	"github.com/millrace-go/millrace/flow"
)

// Between two calls of Get the input changes, and other runs use the scratch memory.
func TestAValueIsRightEachTime(t *testing.T) {
	xs := make([]uint32, 4)
	x := flow.From(xs)
	addCount := func(state words) words { return state.Map("x + u32(n)", flow.Vars{"n": x.Count()}) }
	for name, c := range map[string]struct {
		value flow.Value[uint32]
		want  func(x uint32) uint32
	}{
		"sum":         {x.Sum(), func(x uint32) uint32 { return 4 * x }},
		"filter":      {x.Filter("i < x").Map("i + 1u").Max(), func(x uint32) uint32 { return min(x, 4) }},
		"known count": {flow.Iterate(x, 2, addCount).Max(), func(x uint32) uint32 { return x + 8 }},
	} {
		for element := uint32(1); element < 6; element++ {
			copy(xs, []uint32{element, element, element, element})
			if got, err := c.value.Get(t.Context()); err != nil || got != c.want(element) {
				t.Errorf("%s of %v is %d, with the error %v; want %d", name, xs, got, err, c.want(element))
			}
			run(t, flow.Range(77).Count().To(new(int)), flow.Range(77).Count().To(new(int)), x.Map("x + 50u").To(&xs))
		}
	}
}
