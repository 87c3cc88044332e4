package conformance

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing/iotest"

	"github.com/millrace-go/millrace/flow"
)

var streamTests = []test{
	{"StreamSteps", streamSteps}, {"StreamRows", streamRows}, {"StreamCutsChangeNothing", streamCuts},
	{"StreamErrors", streamErrors}, {"StreamStopsEarly", streamStopsEarly}, {"Reader", reader}, {"Chunks", chunks},
}

// streamOf reuses its chunk, as a stream may.
func streamOf[T any](s *suite, values []T, size int) flow.Flow[T] {
	return flow.Stream(func(yield func([]T, error) bool) {
		reused := make([]T, size)
		for chunk := range slices.Chunk(values, size) {
			if !yield(reused[:copy(reused, chunk)], nil) {
				return
			}
		}
	}).On(s.backend)
}

func (s *suite) stream(values []float32, size int) flow.Flow[float32] {
	return streamOf(s, values, size)
}

func streamSteps(s *suite) {
	const n = 120001
	xs, maps := whole[uint32](s, n, 0, 1000), s.affineMaps(n)
	x, other := streamOf(s, xs, 777), streamOf(s, maps, 5000)
	even := kept(xs, func(x uint32) bool { return x%2 == 0 })
	total, _ := sum(widen(xs))

	withPlaces := generate(n, func(i int) uint32 { return xs[i] + uint32(i) })
	gives(s, x.Map("x + i + y - z", flow.Vars{"y": other, "z": maps}), withPlaces...)
	evenWithPlaces := generate(len(even), func(i int) uint32 { return even[i] + uint32(i) })
	gives(s, x.Filter("x % 2u == 0u").Map("x + i"), evenWithPlaces...)
	steps := generate(n-1, func(i int) uint32 { return xs[i+1] - xs[i] })
	gives(s, x.Skip(1).Map("x - y", flow.Vars{"y": x.Take(n - 1)}), steps...)
	joined := slices.Concat([]uint32{0, 1}, xs[50000:80000], maps)
	gives(s, s.count(2).Concat(x.Skip(50000).Take(30000), other), joined...)
	gives(s, other.Scan(affine), running(maps, composed)...)
	gives(s, keep(s, x), xs...)
	is(s, other.Reduce(affine), running(maps, composed)[n-1])
	is(s, other.ArgMax(), slices.Index(maps, slices.Max(maps)))
	is(s, x.Filter("x % 2u == 0u").Count(), len(even))
	is(s, x.Filter("x % 2u == 0u").Max(), slices.Max(even))
	s.near("variance", get(s, x.Variance()), variance(widen(xs)), 1e-4*variance(widen(xs)))
	gives(s, x.Histogram(10, 0, 1000), binned(xs, 10, 0, 1000)...)
	gives(s, x.SumBy(x.Map("0u"), 2), uint32(total), 0)
	gives(s, other.ReduceBy(x.Map("1u"), 2, affine, 5), 5, running(maps, composed)[n-1])
	_, indices := x.Largest(20)
	gives(s, indices, ranking(xs, -1)[:20]...)

	var sum int64
	var least uint32
	raised := x.Map("x + top", flow.Vars{"top": other.Map("7u").Max()})
	s.check(flow.Run(s.Context(), flow.Sum64(x).To(&sum), raised.Min().To(&least)))
	s.equal("results that share a stream", []int64{sum, int64(least)}, []int64{int64(total), int64(slices.Min(xs) + 7)})
}

func streamRows(s *suite) {
	const rows, cols = 9001, 7
	xs := whole[float32](s, rows*cols, 0, 10)
	r, sums := s.stream(xs, 1000).Rows(cols), eachRow(widen(xs), cols, rowSum)
	s.nearAll(r.Sum(), sums, 0, 0)
	s.nearAll(r.Transpose().Sum(), eachRow(transposed(widen(xs), cols), rows, rowSum), 0, 0)
	centred := r.Map("x - total[i] + f32(i)", flow.Vars{"total": r.Sum()})
	s.nearAll(centred.Flat(), generate(len(xs), func(n int) float64 {
		return float64(xs[n]) - sums[n/cols] + float64(n/cols)
	}), 0, 0)
	s.nearAll(flow.Pairs(r, s.floats(1, 1, 1, 1, 1, 1, 1).Rows(cols), "x * y").Flat(), sums, 0, 0)
	gives(s, r.Sort().Flat(), slices.Concat(eachRow(xs, cols, sorted)...)...)
	gives(s, r.Flat().Windows(2).Sum(), generate(len(xs)-1, func(i int) float32 { return xs[i] + xs[i+1] })...)
	s.nearAll(r.SumBy(s.count(rows).Map("0u"), 1).Flat(), eachRow(transposed(widen(xs), cols), rows, rowSum), 0, 0)
	fails(s, s.stream(xs, 1000).Rows(2).Sum(), flow.ErrShape)
}

func streamCuts(s *suite) {
	xs := s.uniform(200000, -1, 1)
	total, scanned := get(s, s.stream(xs, 200000).Sum()), collect(s, s.stream(xs, 200000).Scan("a + b"))
	for _, size := range []int{1, 333, 65536} {
		is(s, s.stream(xs, size).Sum(), total)
		gives(s, s.stream(xs, size).Scan("a + b"), scanned...)
	}
}

func streamErrors(s *suite) {
	broken := errors.New("broken")
	reads := 0
	x := flow.Stream(func(yield func([]float32, error) bool) {
		reads++
		_ = yield([]float32{1}, nil) && yield(nil, broken)
	}).On(s.backend)
	for want, f := range map[string]flow.Flow[float32]{
		"two passes":  x.Map("x - mean", flow.Vars{"mean": x.Mean()}),
		"Sort needs":  x.Sort(),
		"by index":    s.floats(0).Map("t[u32(x)]", flow.Vars{"t": x}),
		"Transpose n": x.Rows(1).Transpose().Flat(),
	} {
		if _, err := f.Collect(s.Context()); err == nil || !strings.Contains(err.Error(), want) {
			s.Errorf("got the error %v, want one about %q", err, want)
		}
	}
	s.equal("readings before those errors", reads, 0)
	fails(s, x.Sum(), broken)

	short := s.stream([]float32{1, 2}, 1)
	fails(s, short.Map("x + y", flow.Vars{"y": []float32{1, 2, 3}}), flow.ErrShape)
	fails(s, short.Map("x + y", flow.Vars{"y": []float32{1}}), flow.ErrShape)
	if _, err := short.Concat(short).Collect(s.Context()); err == nil {
		s.Error("a stream was read twice")
	}
}

func streamStopsEarly(s *suite) {
	ended := 0
	endless := flow.Stream(func(yield func([]uint32, error) bool) {
		defer func() { ended++ }()
		for next := 0; yield(generate(1000, func(i int) uint32 { return uint32(next + i) }), nil); {
			next += 1000
		}
	}).On(s.backend)
	is(s, endless.Find("x == 50000u"), 50000)
	is(s, endless.All("x < 9u"), false)
	gives(s, endless.Filter("x % 20000u == 0u").Take(3), 0, 20000, 40000)
	for range endless.Chunks(s.Context()) {
		break
	}
	s.equal("sequences that had ended", ended, 4)
}

func reader(s *suite) {
	xs := s.uniform(70001, 0, 1)
	encoded, err := binary.Append(nil, binary.LittleEndian, xs)
	s.check(err)
	gives(s, flow.Read[float32](bytes.NewReader(encoded)).On(s.backend), xs...)
	trickle := iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(encoded[:40])))
	gives(s, flow.Read[float32](trickle).On(s.backend), xs[:10]...)
	fails(s, flow.Read[float32](bytes.NewReader(encoded[:41])).On(s.backend).Sum(), io.ErrUnexpectedEOF)
	fails(s, flow.Read[float32](iotest.TimeoutReader(bytes.NewReader(encoded))).On(s.backend), iotest.ErrTimeout)
}

func chunks(s *suite) {
	const n = 100000
	x := s.count(n)
	for _, f := range []flow.Flow[uint32]{
		x, x.Map("x - least", flow.Vars{"least": x.Min()}).Sort(), x.Map("min(x, 1u)").Scan("a + b"),
		s.count(2 * n).Filter("x % 2u == 0u").Map("i"), x.Take(5).Concat(x.Map("min(x, 1u)").Scan("a + b").Skip(5)),
	} {
		got, err := flow.Fold(s.Context(), f, []uint32(nil), func(all []uint32, x uint32) []uint32 {
			return append(all, x)
		})
		s.check(err)
		if !slices.Equal(got, generate(n, func(i int) uint32 { return uint32(i) })) {
			s.Errorf("the chunks of this are wrong:\n%.300s", f.Explain())
		}
	}
	enough := errors.New("enough")
	err := s.count(1<<31-1).Scan("max(a, b)").ForEach(s.Context(), func(x uint32) error {
		if x == n {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) {
		s.Errorf("ForEach returned %v", err)
	}
}
