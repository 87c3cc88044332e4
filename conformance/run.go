package conformance

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/millrace-go/millrace/flow"
)

var runTests = []test{
	{"Aliasing", aliasing}, {"KeptData", keptData}, {"Cancelled", cancelled}, {"Goroutines", goroutines},
	{"NothingIsLeftHeld", nothingLeftHeld},
}

func aliasing(s *suite) {
	const n = 100000
	xs := generate(n, func(i int) uint32 { return uint32(i) })
	x, start := of(s, xs...), &xs[0]
	var highest uint32
	backwards := x.Map("t[last - i]", flow.Vars{"t": xs, "last": n - 1})
	s.check(flow.Run(s.Context(), backwards.To(&xs), x.Take(5).Max().To(&highest)))
	s.equal("reversed in place", []uint32{xs[0], xs[n-1], highest, flag(&xs[0] == start)}, []uint32{n - 1, 0, 4, 1})
	is(s, x.ArgMin(), n-1) // a slice is read anew

	before := slices.Clone(xs)
	pastTheEnd := x.Map("t[i + 1u]", flow.Vars{"t": xs})
	if err := flow.Run(s.Context(), pastTheEnd.To(&xs)); !errors.Is(err, flow.ErrIndex) || !slices.Equal(xs, before) {
		s.Errorf("after the error %v the input has changed: %v", err, !slices.Equal(xs, before))
	}
	s.check(flow.Run(s.Context(), x.Filter("x < 3u").To(&xs)))
	s.equal("filtered in place", xs, []uint32{2, 1, 0})

	a, b := []float32{1, 2}, []float32{3, 4}
	s.check(flow.Run(s.Context(), s.floats(a...).To(&b), s.floats(b...).To(&a)))
	s.equal("swapped", slices.Concat(a, b), []float32{3, 4, 1, 2})

	guarded := slices.Repeat([]float32{-1}, 1002)
	part := guarded[1:1:1001]
	s.check(flow.Run(s.Context(), flow.MapTo[float32](s.count(1000), "1.0").To(&part)))
	edges := []float32{guarded[0], guarded[1], guarded[1000], guarded[1001]}
	s.equal("around the destination", edges, []float32{-1, 1, 1, -1})
}

func keptData(s *suite) {
	xs := []float32{1, 2, 3}
	var first *flow.Kept[float32]
	var total float32
	doubled := s.floats(xs...).Map("x * 2.0")
	s.check(flow.Run(s.Context(), doubled.KeepTo(&first), doubled.Sum().To(&total)))
	xs[0] = 100
	s.equal("sum", total, float32(12))
	gives(s, s.floats(1, 1, 1).Map("x + y", flow.Vars{"y": first}), 3, 5, 7)

	before := s.backend.Stats()
	second, err := first.Keep(s.Context())
	s.check(err)
	s.equal("kernels run to keep again", s.backend.Stats().KernelsRun, before.KernelsRun)
	s.check(first.Close())
	s.check(first.Close())
	fails(s, first.Sum(), flow.ErrClosed)
	fails(s, first.Count(), flow.ErrClosed)
	gives(s, second.Flow, 2, 4, 6)
	for range second.Chunks(s.Context()) {
		s.check(second.Close())
	}
}

func cancelled(s *suite) {
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	for _, x := range []flow.Flow[float32]{s.floats(1), s.floats(), s.stream([]float32{1}, 1)} {
		if _, err := x.Sum().Get(ctx); !errors.Is(err, context.Canceled) {
			s.Errorf("got the error %v", err)
		}
	}
}

func goroutines(s *suite) {
	shared := keep(s, s.count(1000))
	var group sync.WaitGroup
	for worker := range 16 {
		group.Go(func() {
			for job := range 200 {
				offset := 1000*worker + job
				got, err := shared.Map("x + offset", flow.Vars{"offset": offset}).Max().Get(s.Context())
				if err != nil || int(got) != 999+offset {
					s.Errorf("got %d and the error %v, want %d", got, err, 999+offset)
					return
				}
				if worker == 0 && job%20 == 0 {
					runtime.GC()
				}
			}
		})
	}
	group.Wait()
}

func nothingLeftHeld(s *suite) {
	work := func() {
		x := s.floats(make([]float32, 5000)...)
		collect(s, x.Filter("x < 1.0").Sort().Scan("a + b"))
		fails(s, x.Sort().Map("t[i + 1u]", flow.Vars{"t": x}), flow.ErrIndex)
		kept, err := x.Keep(s.Context())
		s.check(err)
		s.check(kept.Close())
	}
	for range 3 {
		work()
	}
	before := s.backend.Stats().BytesHeld
	for range 30 {
		work()
	}
	if after := s.backend.Stats().BytesHeld; after > before {
		s.Errorf("the backend held %d bytes, and now %d", before, after)
	}
}
