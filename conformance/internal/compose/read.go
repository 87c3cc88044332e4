package compose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"sync/atomic"

	"github.com/millrace-go/millrace/flow"
)

// read returns a slice of the elements for each output of a reading.
func (s *session) read(ctx context.Context, r reading) ([]reflect.Value, error) {
	runCtx := ctx
	if r.cancelAt > 0 {
		inner, cancel := context.WithCancel(ctx)
		defer cancel()
		runCtx = &countdown{Context: inner, cancel: cancel, at: int64(r.cancelAt)}
	}
	if r.way != byRun {
		read := collect
		if r.way == byChunks {
			read = collectChunks
		}
		elements, err := read(runCtx, s.built[r.outputs[0].id])
		return []reflect.Value{elements}, err
	}

	outs, variables := make([]flow.Output, len(r.outputs)), make([]reflect.Value, len(r.outputs))
	for k, out := range r.outputs {
		outs[k], variables[k] = s.bind(out)
	}
	if err := flow.Run(runCtx, outs...); err != nil {
		for k, out := range r.outputs {
			if (out.into == intoNew || out.into == intoKept) && !variables[k].IsZero() {
				return nil, fmt.Errorf("v%d was assigned by a run that failed", out.id)
			}
		}
		return nil, err
	}
	got := make([]reflect.Value, len(r.outputs))
	for k, out := range r.outputs {
		if out.into != intoKept {
			got[k] = asSlice(variables[k])
			continue
		}
		s.toClose = append(s.toClose, variables[k].Interface().(io.Closer))
		elements, err := collect(ctx, variables[k])
		if err = errors.Join(err, compareShape(variables[k].Interface(), s.oracle.results[out.id])); err != nil {
			return nil, fmt.Errorf("v%d, once kept: %s", out.id, err.Error()) // not a fault of the run
		}
		got[k] = elements
	}
	return got, nil
}

// bind returns an output for Run, and the variable that it sets.
func (s *session) bind(out output) (flow.Output, reflect.Value) {
	lazy, method := s.built[out.id], "To"
	if out.into == intoKept {
		method = "KeepTo"
	}
	variable := reflect.New(destinationOf(lazy.Type(), method)).Elem()
	switch out.into {
	case intoRoom:
		variable.Set(reflect.MakeSlice(variable.Type(), room, room))
	case intoGap:
		end := out.offset + out.gap(s.oracle.results[out.id].field(0))
		around := reflect.MakeSlice(variable.Type(), end+margin, end+margin)
		soil(around)
		s.margins = append(s.margins, memoryOf(around.Slice(0, out.offset)), memoryOf(around.Slice(end, end+margin)))
		variable.Set(around.Slice3(out.offset, end, end))
	case intoInput:
		input := s.built[out.input]
		variable.Set(input.Slice(min(out.offset, input.Len()), input.Len()))
	}
	return invoke(lazy, method, variable.Addr().Interface())[0].Interface().(flow.Output), variable
}

func invoke(receiver reflect.Value, method string, arg any) []reflect.Value {
	return receiver.MethodByName(method).Call([]reflect.Value{reflect.ValueOf(arg)})
}

func collect(ctx context.Context, lazy reflect.Value) (reflect.Value, error) {
	method := "Collect"
	if isValue(lazy.Type()) {
		method = "Get"
	}
	results := invoke(lazy, method, ctx)
	err, _ := results[1].Interface().(error)
	return asSlice(results[0]), err
}

func collectChunks(ctx context.Context, lazy reflect.Value) (reflect.Value, error) {
	all := reflect.Zero(destinationOf(lazy.Type(), "To"))
	for chunk, failed := range invoke(lazy, "Chunks", ctx)[0].Seq2() {
		if err, _ := failed.Interface().(error); err != nil {
			return all, err
		}
		if chunk.Len() == 0 {
			return all, errors.New("a chunk is empty")
		}
		all = reflect.AppendSlice(all, chunk)
	}
	return all, nil
}

// asSlice returns a slice as it is, and an element as a slice of one.
func asSlice(v reflect.Value) reflect.Value {
	if isSlice(v.Type()) {
		return v
	}
	return reflect.Append(reflect.Zero(reflect.SliceOf(v.Type())), v)
}

func compare(got reflect.Value, want result) error {
	n := want.shape().rows * want.shape().cols
	if got.Len() != n {
		return fmt.Errorf("got %d elements, want %d", got.Len(), n)
	}
	for k, f := range elementIn(got.Type()).fields {
		for i, x := range want.record[k].data {
			if v := f.in(got.Index(i)); f.number(v) != x || f.isFloat() && f.float(v) != float64(x) {
				return fmt.Errorf("element %d%s of %d is %v, want %d", i, f.path, n, v, x)
			}
		}
		for i, e := range want.record[k].estimates {
			x := f.float(got.Index(i))
			if isClose := math.Abs(x-e.value) <= e.tolerance || math.IsNaN(x) && math.IsNaN(e.value); !isClose {
				return fmt.Errorf("element %d is %v, want %v within %.2g", i, x, e.value, e.tolerance)
			}
		}
	}
	return nil
}

// compareShape checks the dimensions that a Flow or Rows knows.
func compareShape(lazy any, r result) error {
	want := r.shape()
	const unknown = -1
	rows, cols := unknown, unknown
	switch lazy := lazy.(type) {
	case interface{ Len() int }:
		rows = lazy.Len()
	case interface{ Dims() (int, int) }:
		rows, cols = lazy.Dims()
	}
	if rows != unknown && rows != want.rows || cols != unknown && cols != want.cols {
		return fmt.Errorf("its shape is given as %d × %d, want %d × %d", rows, cols, want.rows, want.cols)
	}
	return nil
}

// countdown is a context that is cancelled when it has been consulted a number of times.
// Unlike a timer, that meets a run at much the same place each time.
type countdown struct {
	context.Context
	cancel    func()
	at        int64
	consulted atomic.Int64
}

func (c *countdown) consult() context.Context {
	if c.consulted.Add(1) == c.at {
		c.cancel()
	}
	return c.Context
}

// Err counts as a consultation.
func (c *countdown) Err() error { return c.consult().Err() }

// Done counts as a consultation.
func (c *countdown) Done() <-chan struct{} { return c.consult().Done() }
