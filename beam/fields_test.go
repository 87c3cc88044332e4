package flowbeam_test

import (
	"testing"
	"time"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
)

type (
	bounds   struct{ Lo, hi float32 }
	nested   struct{ ByName map[string][]*bounds }
	callback struct {
		Lo   float32
		Then func()
	}
	// whole arrives as it is: a time encodes itself, and a blank field holds nothing.
	whole struct {
		Since time.Time
		Last  reading
		Next  *whole
	}
)

func ignoring[P any](x floats, _ P) floats { return x }

var (
	intoBounds = flowbeam.RegisterReduction("intoBounds", func(x floats, b *bounds) []flow.Output {
		return []flow.Output{x.Min().To(&b.Lo), x.Max().To(&b.hi)}
	})
	withBounds   = flowbeam.RegisterMappingWith("withBounds", ignoring[bounds])
	withNested   = flowbeam.RegisterMappingWith("withNested", ignoring[nested])
	withCallback = flowbeam.RegisterMappingWith("withCallback", ignoring[callback])
	withWhole    = flowbeam.RegisterMappingWith("withWhole", ignoring[whole])
)

func TestFieldsThatWouldArriveAsZerosAreRefused(t *testing.T) {
	s := newJob(t).s
	blocks := blocksOf(s, []float32{1}, 1)
	mapped := func(m flowbeam.Mapping) error { return errorOf(flowbeam.Map(s, m, blocks)) }
	says(t, errorOf(flowbeam.Reduce(s, intoBounds, blocks)), "result would lose the field hi of flowbeam_test.bounds")
	says(t, mapped(withBounds.With(bounds{1, 2})), "parameter would lose the field hi")
	says(t, mapped(withNested.With(nested{})), "parameter would lose the field hi")
	says(t, mapped(withCallback.With(callback{})), "parameter would lose the field Then")
	check(t, mapped(withWhole.With(whole{Since: time.Now()})))
}
