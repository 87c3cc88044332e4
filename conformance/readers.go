package conformance

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/millrace-go/millrace/flow"
)

var readerTests = []test{
	{"StreamsEndInStep", streamsEndInStep}, {"StreamFailuresAreErrors", streamFailuresAreErrors},
	{"ReadAgain", readAgain}, {"ReadOnce", readOnce}, {"ReadRefusesHeaders", readRefusesHeaders},
	{"ReadsDoNotShareAReader", readsDoNotShareAReader},
	{"StopsWhileStreamIsBlocked", stopsWhileBlocked},
}

func upTo(n int) []uint32 { return generate(n, func(i int) uint32 { return uint32(i) }) }

func (s *suite) encode(xs []uint32) []byte {
	encoded, err := binary.Append(nil, binary.LittleEndian, xs)
	s.check(err)
	return encoded
}

func (s *suite) read(r io.Reader) words { return flow.Read[uint32](r).On(s.backend) }

// withoutSeek hides all methods of r but Read.
func withoutSeek(r io.Reader) io.Reader { return struct{ io.Reader }{r} }

// streamsEndInStep ends streams where a chunk does, so that they know of their end later than their partners.
func streamsEndInStep(s *suite) {
	ends := []int{0, 1, 1<<14 - 1, 1 << 14, 1<<14 + 1, 3 << 14, 1 << 16, 1 << 18, 1 << 20}
	if testing.Short() {
		ends = ends[:5]
	}
	for _, n := range ends {
		ones := slices.Repeat([]uint32{1}, n)
		x, total := streamOf(s, ones, 4096), uint32(n)
		for partner, y := range map[string]words{
			"a slice":  of(s, ones...),
			"a range":  s.count(n).Map("1u"),
			"a filter": s.count(2 * n).Map("x % 2u").Filter("x == 1u"),
			"a stream": streamOf(s, ones, 1000),
			"a reader": s.read(bytes.NewReader(s.encode(ones))),
		} {
			what := fmt.Sprintf("a stream of %d with %s", n, partner)
			returns(s, what, x.Map("x + y", flow.Vars{"y": y}).Sum().Get, 2*total)
			returns(s, what+" first", y.Map("x + y", flow.Vars{"y": x}).Collect, slices.Repeat([]uint32{2}, n))
			returns(s, what+" as keys", x.SumBy(y, 2).Collect, []uint32{0, total})
			returns(s, what+" as values", y.ReduceBy(x, 2, "a + b", 0).Collect, []uint32{0, total})
			returns(s, what+" in columns", flow.Columns(x, y).Transpose().Sum().Collect, []uint32{total, total})
			refuses(s, what+" that is longer", x.SumBy(y.Concat(s.count(1)), 2).Collect, flow.ErrShape)
			if n > 0 {
				refuses(s, what+" that is shorter", x.Map("x + y", flow.Vars{"y": y.Skip(1)}).Sum().Get, flow.ErrShape)
			}
		}
	}
}

func streamFailuresAreErrors(s *suite) {
	check := func(what string, open func() words, want error) {
		refuses(s, what, open().Sum().Get, want)
		refuses(s, what+", counted", open().Count().Get, want)
		refuses(s, what+", searched", open().Any("x > 0u").Get, want)
		refuses(s, what+", in a Concat", open().Concat(s.count(3)).Collect, want)
		for way := range waysToRead(open()) {
			refuses(s, what+", by "+way, waysToRead(open())[way], want)
		}
	}
	lost := fmt.Errorf("the connection was lost: %w", io.EOF)
	for _, n := range []int{0, 3, 1 << 16} {
		for _, want := range []error{lost, io.ErrUnexpectedEOF} {
			failing := func() io.Reader {
				return io.MultiReader(bytes.NewReader(make([]byte, 4*n)), iotest.ErrReader(want))
			}
			what := fmt.Sprintf("%q after %d elements", want, n)
			check(what, func() words { return s.read(failing()) }, want)
			check(what+" and with the last", func() words { return s.read(iotest.DataErrReader(failing())) }, want)
		}
		for _, want := range []error{lost, io.EOF} {
			check(fmt.Sprintf("%q from a sequence of %d", want, n), func() words {
				return flow.Stream(func(yield func([]uint32, error) bool) {
					_ = yield(make([]uint32, n), nil) && yield(nil, want)
				}).On(s.backend)
			}, want)
		}
	}

	for what, abort := range map[string]func(){
		"panics": func() { panic("broken") }, "ends its goroutine": runtime.Goexit,
	} {
		aborting := flow.Stream(func(yield func([]uint32, error) bool) {
			yield([]uint32{1}, nil)
			abort()
		}).On(s.backend)
		if total, err := promptly(s, what, aborting.Sum().Get); err == nil {
			s.Errorf("a sequence that %s gives the sum %d", what, total)
		}
	}
}

func readAgain(s *suite) {
	const header, n = 10, 100_000
	xs := upTo(n)
	content := append(make([]byte, header), s.encode(xs)...)
	name := filepath.Join(s.TempDir(), "numbers")
	s.check(os.WriteFile(name, content, 0o600))
	file, err := os.Open(name)
	s.check(err)
	defer func() { s.check(file.Close()) }()

	for what, r := range map[string]io.ReadSeeker{
		"a file":         file,
		"bytes":          bytes.NewReader(content),
		"a plain seeker": struct{ io.ReadSeeker }{bytes.NewReader(content)},
	} {
		x := s.read(r)
		_, err := r.Seek(header, io.SeekStart) // the first run tells where the flow starts
		s.check(err)
		returns(s, "the start of "+what, x.Take(5).Collect, xs[:5])
		returns(s, "the length of "+what, x.Count().Get, n)
		for way, read := range waysToRead(x) {
			returns(s, what+" by "+way, read, xs)
		}
		gaps := x.Map("top - x", flow.Vars{"top": x.Max()})
		returns(s, "two passes over "+what, gaps.Take(2).Collect, []uint32{n - 1, n - 2})
		returns(s, what+" twice in a row", x.Concat(x).Collect, slices.Concat(xs, xs))

		var group sync.WaitGroup
		for worker := range 8 {
			group.Go(func() {
				if got, err := x.Skip(worker).Collect(s.Context()); err != nil || !slices.Equal(got, xs[worker:]) {
					s.Errorf("beside other runs, %s gives %d other elements and the error %v", what, len(got), err)
				}
			})
		}
		group.Wait()
	}
}

func readOnce(s *suite) {
	xs := upTo(1000)
	for what, open := range map[string]func() io.Reader{
		"a plain reader": func() io.Reader { return withoutSeek(bytes.NewReader(s.encode(xs))) },
		"a pipe, whose Seek fails": func() io.Reader {
			r, w, err := os.Pipe()
			s.check(err)
			s.Cleanup(func() { _ = r.Close() })
			_, err = w.Write(s.encode(xs))
			s.check(errors.Join(err, w.Close()))
			return r
		},
	} {
		x := s.read(open())
		returns(s, "the start of "+what, x.Take(5).Collect, xs[:5])
		complains(s, "the rest of "+what, x.Count().Get, "read")

		x = s.read(open())
		returns(s, "all of "+what, x.Collect, xs)
		complains(s, what+" once more", byChunks(x.Map("x + 1u")), "read")

		x = s.read(open())
		complains(s, "two passes over "+what, x.Map("top - x", flow.Vars{"top": x.Max()}).Collect, "read")
	}
}

func readsDoNotShareAReader(s *suite) {
	content := s.encode(upTo(1000))
	for what, r := range map[string]io.Reader{
		"a seeker":       bytes.NewReader(content),
		"a plain reader": withoutSeek(bytes.NewReader(content)),
	} {
		complains(s, "two flows of "+what, s.read(r).Concat(s.read(r)).Count().Get, "the same reader")
		returns(s, "one flow of "+what, s.read(r).Count().Get, 1000)
	}
	both := s.read(bytes.NewReader(content)).Concat(s.read(bytes.NewReader(content)))
	returns(s, "two readers", both.Count().Get, 2000)
}

func readRefusesHeaders(s *suite) {
	for format, start := range map[string]string{
		"npy":     "\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (32,), }",
		"zip":     "PK\x03\x04\x2d\x00\x00\x00\x00\x00\x00\x00\x21\x00",
		"parquet": "PAR1\x15\x04\x15\x40\x15\x3c\x4c",
		"arrow":   "ARROW1\x00\x00\xff\xff\xff\xff",
		"hdf5":    "\x89HDF\r\n\x1a\n",
		"wav":     "RIFF\xf8\x00\x00\x00WAVEfmt \x10\x00\x00\x00",
		"png":     "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR",
	} {
		content := make([]byte, 256)
		copy(content, start)
		seekable := s.read(bytes.NewReader(content))
		complains(s, format, seekable.Sum().Get, format)
		complains(s, format+" once more", seekable.Take(1).Collect, format)
		complains(s, format+" byte by byte", s.read(iotest.OneByteReader(bytes.NewReader(content))).Count().Get, format)

		// A program that has read the header itself gets the numbers.
		past := bytes.NewReader(content)
		_, err := past.Seek(128, io.SeekStart)
		s.check(err)
		returns(s, format+" past its header", s.read(past).Count().Get, 32)
	}
	for _, content := range []string{"", "\x93NUM", "RIFF", "RIFF12345678", "1234PAR1"} {
		what := fmt.Sprintf("%q, which is no header", content)
		returns(s, what, s.read(withoutSeek(bytes.NewReader([]byte(content)))).Count().Get, len(content)/4)
	}
}

// blocked returns streams that give xs, and then wait until the test is over.
func (s *suite) blocked(xs []uint32) map[string]func() words {
	return map[string]func() words{
		"a pipe": func() words {
			r, w := io.Pipe()
			s.Cleanup(func() { _ = w.Close() })
			content := s.encode(xs)
			go func() { _, _ = w.Write(content) }()
			return s.read(r)
		},
		"a sequence": func() words {
			return flow.Stream(func(yield func([]uint32, error) bool) {
				if yield(xs, nil) {
					<-s.Context().Done()
				}
			}).On(s.backend)
		},
	}
}

func stopsWhileBlocked(s *suite) {
	for _, n := range []int{1000, 70_001} {
		xs, last := upTo(n), flow.Vars{"last": n - 1}
		for source, open := range s.blocked(xs) {
			what := fmt.Sprintf(" of %s with %d at hand", source, n)
			returns(s, "Take"+what, open().Take(5).Collect, xs[:5])
			returns(s, "Take of all"+what, open().Take(n).Collect, xs)
			returns(s, "Take of none"+what, open().Take(0).Collect, nil)
			returns(s, "Take.Keep"+what, byKeep(open().Take(5)), xs[:5])
			returns(s, "Take.Chunks"+what, byChunks(open().Take(5)), xs[:5])
			returns(s, "Take.Sum"+what, open().Take(5).Sum().Get, 10)
			returns(s, "Take.Concat"+what, open().Take(2).Concat(s.count(1)).Collect, []uint32{0, 1, 0})
			returns(s, "Skip.Take"+what, open().Skip(n-2).Take(2).Collect, xs[n-2:])
			returns(s, "Filter.Take"+what, open().Filter("x % 400u == 1u").Take(3).Collect, []uint32{1, 401, 801})
			returns(s, "Scan.Take"+what, open().Scan("a + b").Take(4).Collect, []uint32{0, 1, 3, 6})
			returns(s, "Rows.Take"+what, open().Rows(3).Take(2).Sum().Collect, []uint32{3, 12})
			returns(s, "Windows.Take"+what, open().Windows(3).Sum().Take(2).Collect, []uint32{3, 6})
			returns(s, "Take in step"+what, open().Map("x + y", flow.Vars{"y": open()}).Take(2).Collect, []uint32{0, 2})
			returns(s, "Any"+what, open().Any("x == last", last).Get, true)
			returns(s, "All"+what, open().All("x < last", last).Get, false)
			returns(s, "Find"+what, open().Filter("x > 0u").Find("x == last", last).Get, n-2)
			returns(s, "two searches"+what, func(ctx context.Context) (at [2]int, err error) {
				x := open()
				err = flow.Run(ctx, x.Find("x == 3u").To(&at[0]), x.Find("x == last", last).To(&at[1]))
				return at, err
			}, [2]int{3, n - 1})
			returns(s, "a break"+what, func(ctx context.Context) (count int, err error) {
				for chunk, err := range open().Map("x + 1u").Chunks(ctx) {
					if count += len(chunk); err != nil || count >= n {
						return count, err
					}
				}
				return count, nil
			}, n)
			refuses(s, "a fault"+what, open().Map("t[x]", flow.Vars{"t": xs[:3]}).Take(5).Collect, flow.ErrIndex)
			refuses(s, "a deadline"+what, func(ctx context.Context) (uint32, error) {
				ctx, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
				defer cancel()
				return open().Max().Get(ctx)
			}, context.DeadlineExceeded)
		}
	}
	for source, open := range s.blocked([]uint32{7}) {
		returns(s, "the one element of "+source, open().Take(1).Collect, []uint32{7})
	}
}
