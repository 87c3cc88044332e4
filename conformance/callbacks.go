package conformance

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

var callbackTests = []test{
	{"CloseInCallbacks", closeInCallbacks}, {"RunsInCallbacks", runsInCallbacks}, {"NilCallbacks", nilCallbacks},
	{"PanicsInCallbacks", panicsInCallbacks},
}

// Callbacks are called in the middle of this many elements, when a run is under way.
const callbackLength = 1 << 19

type readerFunc func(p []byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

// callers returns runs that add up table[0] for each of many elements, and call callback on the way.
func (s *suite) callers(table words, callback func()) map[string]func(context.Context) (uint32, error) {
	vars, half := flow.Vars{"t": table}, make([]uint32, callbackLength/2)
	sequence := flow.Stream(func(yield func([]uint32, error) bool) {
		if yield(half, nil) {
			callback()
			yield(half, nil)
		}
	})
	middle := readerFunc(func([]byte) (int, error) {
		callback()
		return 0, io.EOF
	})
	reader := io.MultiReader(bytes.NewReader(s.encode(half)), middle, bytes.NewReader(s.encode(half)))
	return map[string]func(context.Context) (uint32, error){
		"a sequence": sequence.Map("t[x]", vars).Sum().Get,
		"a reader":   s.read(reader).Map("t[x]", vars).Sum().Get,
		"Fold": func(ctx context.Context) (uint32, error) {
			isCalled := false
			return flow.Fold(ctx, s.count(callbackLength).Map("0u").Map("t[x]", vars), 0, func(total, x uint32) uint32 {
				if !isCalled {
					isCalled = true
					callback()
				}
				return total + x
			})
		},
	}
}

func closeInCallbacks(s *suite) {
	for caller := range s.callers(s.count(1), nil) {
		table, err := of[uint32](s, 3).Keep(s.Context())
		s.check(err)
		total, err := promptly(s, "Close in "+caller, s.callers(table.Flow, func() {
			if err := table.Close(); err != nil {
				s.Error(err)
			}
		})[caller])
		if !errors.Is(err, flow.ErrClosed) && (err != nil || total != 3*callbackLength) {
			s.Errorf("with Close in %s the sum is %d and the error %v", caller, total, err)
		}
		fails(s, table.Sum(), flow.ErrClosed)
	}
}

func runsInCallbacks(s *suite) {
	table := keep(s, of[uint32](s, 3, 1, 2))
	for caller, run := range s.callers(table, func() {
		if got, err := byKeep(table.Sort())(s.Context()); err != nil || !slices.Equal(got, []uint32{1, 2, 3}) {
			s.Errorf("a nested run gives %v and the error %v", got, err)
		}
	}) {
		returns(s, "a run in "+caller, run, 3*callbackLength)
	}

	// One flow is the source of another, and is also run inside its own ForEach.
	xs := upTo(callbackLength)
	for what, x := range map[string]words{
		"a range": s.count(len(xs)), "a reader": s.read(bytes.NewReader(s.encode(xs))),
	} {
		returns(s, "the Chunks of "+what+" as a Stream", flow.Stream(x.Chunks(s.Context())).On(s.backend).Collect, xs)
		returns(s, what+" inside itself", func(ctx context.Context) ([]uint32, error) {
			var all []uint32
			err := x.ForEach(ctx, func(element uint32) (err error) {
				if element%200_000 == 0 {
					_, err = byChunks(x.Skip(1))(ctx)
				}
				all = append(all, element)
				return err
			})
			return all, err
		}, xs)
	}
}

func nilCallbacks(s *suite) {
	for _, x := range []words{s.count(3), s.count(0)} {
		complains(s, "ForEach", func(ctx context.Context) (any, error) { return nil, x.ForEach(ctx, nil) }, "nil")
		complains(s, "Fold", func(ctx context.Context) (int, error) { return flow.Fold(ctx, x, 0, nil) }, "nil")
		complains(s, "Iterate", flow.Iterate(x, 1, nil).Collect, "nil")
		complains(s, "IterateRows", flow.IterateRows(x.Rows(1), 1, nil).Collect, "nil")
	}
	complains(s, "Stream", flow.Stream[uint32](nil).On(s.backend).Collect, "nil")
	complains(s, "Read", s.read(nil).Collect, "nil")
}

// panicsInCallbacks checks that a panic reaches the goroutine that began the run, and leaves nothing locked.
func panicsInCallbacks(s *suite) {
	table, err := of[uint32](s, 3).Keep(s.Context())
	s.check(err)
	for caller, run := range s.callers(table.Flow, func() { panic("broken") }) {
		refuses(s, "a panic in "+caller, run, errAborted)
	}
	returns(s, "a later run", table.Sum().Get, 3)
	returns(s, "Close", func(context.Context) (any, error) { return nil, table.Close() }, nil)
}
