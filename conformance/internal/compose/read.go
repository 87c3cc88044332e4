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

// read returns the elements of each output of a reading.
func (s *session) read(ctx context.Context, r reading) ([][]float64, error) {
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
		return [][]float64{elements}, err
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
	got := make([][]float64, len(r.outputs))
	for k, out := range r.outputs {
		if out.into != intoKept {
			got[k] = floatsOf(variables[k])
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
	case intoInput:
		input := s.built[out.input]
		variable.Set(input.Slice(min(out.offset, input.Len()), input.Len()))
	}
	return invoke(lazy, method, variable.Addr().Interface())[0].Interface().(flow.Output), variable
}

func invoke(receiver reflect.Value, method string, arg any) []reflect.Value {
	return receiver.MethodByName(method).Call([]reflect.Value{reflect.ValueOf(arg)})
}

func collect(ctx context.Context, lazy reflect.Value) ([]float64, error) {
	method := "Collect"
	if isValue(lazy.Type()) {
		method = "Get"
	}
	results := invoke(lazy, method, ctx)
	err, _ := results[1].Interface().(error)
	return floatsOf(results[0]), err
}

func collectChunks(ctx context.Context, lazy reflect.Value) ([]float64, error) {
	var all []float64
	for chunk, failed := range invoke(lazy, "Chunks", ctx)[0].Seq2() {
		if err, _ := failed.Interface().(error); err != nil {
			return nil, err
		}
		if chunk.Len() == 0 {
			return nil, errors.New("a chunk is empty")
		}
		all = append(all, floatsOf(chunk)...)
	}
	return all, nil
}

// floatsOf returns the elements of a slice, or a scalar as one.
func floatsOf(v reflect.Value) []float64 {
	if v.Kind() != reflect.Slice {
		return []float64{floatOf(v)}
	}
	floats := make([]float64, v.Len())
	for i := range floats {
		floats[i] = floatOf(v.Index(i))
	}
	return floats
}

func floatOf(v reflect.Value) float64 {
	switch {
	case v.CanFloat():
		return v.Float()
	case v.CanInt():
		return float64(v.Int())
	case v.CanUint():
		return float64(v.Uint())
	}
	return float64(truth(v.Bool()))
}

func compare(got []float64, want array) error {
	if n := want.rows * want.cols; len(got) != n {
		return fmt.Errorf("got %d elements, want %d", len(got), n)
	}
	for i, x := range want.data {
		if got[i] != float64(x) {
			return fmt.Errorf("element %d of %d is %.10g, want %d", i, len(got), got[i], x)
		}
	}
	for i, e := range want.estimates {
		isClose := math.Abs(got[i]-e.value) <= e.tolerance || math.IsNaN(got[i]) && math.IsNaN(e.value)
		if !isClose {
			return fmt.Errorf("element %d is %.9g, want %.9g within %.2g", i, got[i], e.value, e.tolerance)
		}
	}
	return nil
}

// compareShape checks the dimensions that a Flow or Rows knows.
func compareShape(lazy any, want array) error {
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
