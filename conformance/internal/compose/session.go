package compose

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

var errHang = errors.New("it does not return")

// failure is the first round in which a composition goes wrong.
type failure struct {
	round   int
	lengths [][2]int // of all rounds
	cause   error
	program string
}

// try runs each round that is fit to be a test.
func (c composition) try(ctx context.Context, b backend.Backend, patience time.Duration) *failure {
	for k, r := range c.rounds {
		s := &session{composition: c, backend: b, oracle: newOracle(r), built: map[int]reflect.Value{}}
		if !s.oracle.evaluate(c.steps...) {
			continue
		}
		if err := within(ctx, patience, s.run); err != nil {
			failed := &failure{round: k, cause: err, program: c.program(s.oracle)}
			for _, r := range c.rounds {
				failed.lengths = append(failed.lengths, r.lengths)
			}
			return failed
		}
	}
	return nil
}

// within turns a panic or a hang into an error.
func within(ctx context.Context, patience time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		done <- work(ctx)
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return errHang
	}
}

// session runs one round of a composition on a backend.
type session struct {
	composition
	backend backend.Backend
	oracle  *oracle
	built   map[int]reflect.Value
	toClose []io.Closer
	// openings counts, for each one-shot stream, how often it was begun.
	openings []*atomic.Int64
	// margins holds the memory around destinations, which is soiled.
	margins [][]byte
}

func counted[T any](s *session, chunks iter.Seq2[[]T, error]) iter.Seq2[[]T, error] {
	count := new(atomic.Int64)
	s.openings = append(s.openings, count)
	return func(yield func([]T, error) bool) {
		count.Add(1)
		chunks(yield)
	}
}

func (s *session) run(ctx context.Context) (err error) {
	s.build(s.steps)
	if err = s.checkShards(ctx); err == nil { // first, since a reading can overwrite an input
		err = s.checkReadings(ctx)
	}
	for _, data := range s.toClose {
		err = errors.Join(err, data.Close())
	}
	return err
}

func (s *session) checkReadings(ctx context.Context) error {
	for k, r := range s.readings {
		err := s.check(ctx, r)
		if err == nil {
			err = s.checkOpenings(k + 1)
		}
		if err != nil {
			return fmt.Errorf("reading %d: %w", k+1, err)
		}
	}
	return nil
}

func (s *session) checkOpenings(runs int) error {
	for _, count := range s.openings {
		if n := count.Load(); n > int64(runs) {
			return fmt.Errorf("a Stream was begun %d times in %d runs", n, runs)
		}
	}
	return nil
}

func (s *session) build(steps []step) {
	for _, st := range steps {
		apply := reflect.ValueOf(s.oracle.calls[st.id].flow)
		var args []reflect.Value
		if apply.Type().NumIn() > 0 && apply.Type().In(0) == reflect.TypeOf(s) {
			args = append(args, reflect.ValueOf(s))
		}
		for _, id := range st.in {
			args = append(args, s.built[id])
		}
		if st.op.loops {
			next := func(state []reflect.Value) []reflect.Value {
				s.built[st.id] = state[0]
				s.build(st.body)
				return []reflect.Value{s.built[st.next]}
			}
			args = append(args, reflect.MakeFunc(apply.Type().In(len(args)), next))
		}
		s.built[st.id] = apply.Call(args)[0]
	}
}

// check makes a reading, and compares all that can be seen of it with the oracle.
func (s *session) check(ctx context.Context, r reading) error {
	faults, mustFail := s.oracle.faultsOf(s.steps, r)
	isRefusable := mayBeRefused(s.steps, r.ids()...)
	if len(faults) == 0 && !isRefusable {
		if err := s.checkForecasts(r); err != nil {
			return err
		}
	}
	got, err := s.read(ctx, r)
	if changed := errors.Join(s.checkInputs(r, err == nil), s.checkMargins()); changed != nil {
		return errors.Join(changed, err)
	}
	switch {
	case err == nil && mustFail:
		return fmt.Errorf("no error, want one of %q", faults)
	case err == nil:
		for k, out := range r.outputs {
			if err := compare(got[k], s.oracle.results[out.id]); err != nil {
				return fmt.Errorf("v%d: %w", out.id, err)
			}
		}
		return nil
	case r.cancelAt > 0 && errors.Is(err, context.Canceled),
		isRefusable && isRefusal(err),
		slices.ContainsFunc(faults, func(fault error) bool { return errors.Is(err, fault) }):
		return nil
	}
	return fmt.Errorf("the error is not one of %q: %w", faults, err)
}

// checkForecasts checks what a sound reading tells before it is run.
func (s *session) checkForecasts(r reading) error {
	var outs []flow.Output
	for _, out := range r.outputs {
		to, _ := s.bind(out)
		outs = append(outs, to)
		if err := compareShape(s.built[out.id].Interface(), s.oracle.results[out.id]); err != nil {
			return fmt.Errorf("v%d: %w", out.id, err)
		}
	}
	if text := flow.Explain(outs...); strings.HasPrefix(text, "error") {
		return fmt.Errorf("the text of Explain is %q", text)
	}
	return nil
}

func (s *session) checkMargins() error {
	for _, memory := range s.margins {
		if bytes.Count(memory, []byte{0xa5}) != len(memory) {
			return fmt.Errorf("the bytes beside a destination have become %x", memory)
		}
	}
	return nil
}

// checkInputs checks that a slice changes only as a destination, and not at all if a run that reads it fails.
func (s *session) checkInputs(r reading, hasSucceeded bool) error {
	for _, st := range s.steps {
		isDestination := slices.ContainsFunc(r.outputs, func(out output) bool {
			return out.into == intoInput && out.input == st.id
		})
		mayChange := isDestination && (hasSucceeded || !isBorrowed(needed(s.steps, r.ids()...), st.id))
		if !isSlice(st.op.result) || mayChange {
			continue
		}
		if err := compare(s.built[st.id], s.oracle.results[st.id]); err != nil {
			return fmt.Errorf("the input v%d has changed: %w", st.id, err)
		}
	}
	return nil
}
