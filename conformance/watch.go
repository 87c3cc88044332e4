package conformance

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"time"

	"github.com/millrace-go/millrace/flow"
)

// These helpers watch a run for hangs, panics and memory.

const mebibyte = 1 << 20

// words is the flow that most of these tests use.
type words = flow.Flow[uint32]

var errAborted = errors.New("the run panicked or ended its goroutine")

// promptly returns what run does, and ends the test if it never does. A panic is errAborted.
func promptly[T any](s *suite, what string, run func(context.Context) (T, error)) (T, error) {
	s.Helper()
	var result T
	done := make(chan error, 1)
	go func() {
		err := errAborted
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%w: %v", errAborted, cause)
			}
			done <- err
		}()
		result, err = run(s.Context())
	}()
	select {
	case err := <-done:
		return result, err
	case <-time.After(time.Minute):
		s.Fatalf("%s does not return", what)
		panic("unreachable")
	}
}

// returns checks the result of run, such as the method value f.Collect.
func returns[T any](s *suite, what string, run func(context.Context) (T, error), want T) {
	s.Helper()
	got, err := promptly(s, what, run)
	switch {
	case err != nil:
		s.Errorf("%s: %v", what, err)
	case !reflect.DeepEqual(got, want):
		s.equal(what, got, want)
	}
}

// refuses checks that run gives the error want.
func refuses[T any](s *suite, what string, run func(context.Context) (T, error), want error) {
	s.Helper()
	if _, err := promptly(s, what, run); !errors.Is(err, want) {
		s.Errorf("%s: got the error %v, want %v", what, err, want)
	}
}

// complains checks that run gives an error, and not a panic, whose text holds word in any case.
func complains[T any](s *suite, what string, run func(context.Context) (T, error), word string) {
	s.Helper()
	_, err := promptly(s, what, run)
	if err == nil || errors.Is(err, errAborted) || !strings.Contains(strings.ToLower(err.Error()), word) {
		s.Errorf("%s: got the error %v, want one about %q", what, err, word)
	}
}

// byChunks is Collect by way of Chunks.
func byChunks[T flow.Scalar](f flow.Flow[T]) func(context.Context) ([]T, error) {
	return func(ctx context.Context) ([]T, error) {
		var all []T
		for chunk, err := range f.Chunks(ctx) {
			if err != nil {
				return nil, err
			}
			all = append(all, chunk...)
		}
		return all, nil
	}
}

// byKeep is Collect by way of Keep.
func byKeep[T flow.Scalar](f flow.Flow[T]) func(context.Context) ([]T, error) {
	return func(ctx context.Context) ([]T, error) {
		data, err := f.Keep(ctx)
		if err != nil {
			return nil, err
		}
		all, err := data.Collect(ctx)
		return all, errors.Join(err, data.Close())
	}
}

// waysToRead returns each way to get all elements of f, by its name.
func waysToRead[T flow.Scalar](f flow.Flow[T]) map[string]func(context.Context) ([]T, error) {
	return map[string]func(context.Context) ([]T, error){"Collect": f.Collect, "Chunks": byChunks(f), "Keep": byKeep(f)}
}

// cost is the memory that some work takes.
type cost struct {
	// allocations and allocated count what Go allocates, in objects and bytes, even if it is freed again.
	allocations, allocated int64
	// held is how much more the backend held than before. An earlier peak can hide some.
	held int64
}

func (s *suite) costOf(work func()) cost {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var before, after runtime.MemStats
	start := s.backend.Stats()
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	end := s.backend.Stats()
	most := end.BytesHeld
	if end.PeakBytesHeld > start.PeakBytesHeld {
		most = end.PeakBytesHeld
	}
	return cost{
		allocations: int64(after.Mallocs - before.Mallocs),
		allocated:   int64(after.TotalAlloc - before.TotalAlloc),
		held:        most - start.BytesHeld,
	}
}

// fitsIn checks that work neither allocates nor holds more than some mebibytes.
func (s *suite) fitsIn(what string, mebibytes int64, work func()) {
	s.Helper()
	if c := s.costOf(work); max(c.allocated, c.held) > mebibytes*mebibyte {
		s.Errorf("%s allocates %d MiB and holds %d, want at most %d",
			what, c.allocated/mebibyte, c.held/mebibyte, mebibytes)
	}
}
