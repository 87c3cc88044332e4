package workload

import (
	"context"
	"io"
	"reflect"
	"sync"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// Data is a workload's inputs at one size.
type Data struct {
	N      int
	Inputs []Input
	// Values holds the inputs of float32, which most workloads have, and nil for the others.
	Values [][]float32

	shape  Shape
	made   map[Input]array
	arrays []array // what the workload reads: its inputs, or their records
}

// array is an arrayOf any type.
type array interface {
	bytes() int
	// keep returns a *flow.Kept of the same type.
	keep(ctx context.Context, b backend.Backend) (io.Closer, error)
}

type arrayOf[T any] []T

func (a arrayOf[T]) bytes() int { return len(a) * int(reflect.TypeFor[T]().Size()) }

func (a arrayOf[T]) keep(ctx context.Context, b backend.Backend) (io.Closer, error) {
	return flow.From(a).On(b).Keep(ctx)
}

// Data makes the inputs for size n. It shares those that previous has too.
func (w *Workload) Data(n int, previous Data) Data {
	d := Data{N: n, Inputs: w.Inputs(n), shape: w.Shape, made: map[Input]array{}}
	for _, in := range d.Inputs {
		values, ok := previous.made[in]
		if !ok {
			values = makers[in.Type](&in)
		}
		singles, _ := values.(arrayOf[float32])
		d.made[in] = values
		d.arrays = append(d.arrays, values)
		d.Values = append(d.Values, singles)
	}
	if w.records != nil {
		d.arrays = []array{w.records(d)}
	}
	return d
}

// Bytes returns the size of all inputs.
func (d Data) Bytes() int {
	total := 0
	for _, values := range d.arrays {
		total += values.bytes()
	}
	return total
}

// InputBytes is Bytes for data that has not been made.
func (w *Workload) InputBytes(n int) (total int) {
	for _, in := range w.Inputs(n) {
		one := Input{Type: in.Type, Rows: 1}
		total += in.Len() * makers[in.Type](&one).bytes()
	}
	return total
}

// Close removes the files that the data has.
func (d Data) Close() {
	for _, values := range d.arrays {
		if file, isFile := values.(io.Closer); isFile {
			_ = file.Close() // it is in the folder for temporary files
		}
	}
}

func valuesOf[T any](d Data, input int) []T { return d.arrays[input].(arrayOf[T]) }

func (d Data) row(input, i int) []float32 {
	cols := d.Inputs[input].Cols
	return d.Values[input][i*cols : (i+1)*cols]
}

// split cuts 0..n into one range for each thread, and returns their results in order.
func split[R any](n, threads int, work func(lo, hi int) R) []R {
	results := make([]R, threads)
	var group sync.WaitGroup
	for t := 1; t < threads; t++ {
		group.Go(func() { results[t] = work(t*n/threads, (t+1)*n/threads) })
	}
	results[0] = work(0, n/threads)
	group.Wait()
	return results
}
