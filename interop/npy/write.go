package npy

import (
	"context"
	"fmt"
	"io"
	"os"
	"reflect"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// Write computes a flow into a .npy file, a chunk at a time. The file is replaced only once all is written,
// so it can be one that the flow reads, and after an error it is as it was.
func Write[T any](ctx context.Context, path string, f flow.Flow[T]) error {
	return writeFile(ctx, path, vectorOf(f))
}

// WriteRows is [Write] for a matrix.
func WriteRows[T any](ctx context.Context, path string, r flow.Rows[T]) error {
	return writeFile(ctx, path, matrixOf(r))
}

func writeFile[T any](ctx context.Context, path string, r result[T]) error {
	return replaceFile(path, func(file *os.File) error {
		if err := r.check(); err != nil {
			return err
		}
		return r.stream(ctx, file)
	})
}

// result is an array that is yet to be computed.
type result[T any] struct {
	elements flow.Flow[T]
	err      error
	// shape is a tuple of Python's.
	shape func(count int64) string
}

func vectorOf[T any](f flow.Flow[T]) result[T] {
	return result[T]{f, f.Err(), func(count int64) string { return fmt.Sprintf("(%d,)", count) }}
}

func matrixOf[T any](r flow.Rows[T]) result[T] {
	return result[T]{r.Flat(), bridge.CheckShape(r), func(count int64) string {
		rows, cols := bridge.Shape(r, count)
		return fmt.Sprintf("(%d, %d)", rows, cols)
	}}
}

// check finds the errors that need no run.
func (r result[T]) check() error {
	if _, ok := dtypeOf[T](); !ok && r.err == nil {
		return fmt.Errorf("NumPy has no dtype for %v; convert it with flow.As or flow.MapTo", reflect.TypeFor[T]())
	}
	return r.err
}

// headerBytes holds any header with two axes, and aligns the elements as NumPy does.
const headerBytes = 128

func (r result[T]) header(count int64) []byte {
	d, _ := dtypeOf[T]()
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", d.describe(), r.shape(count))
	return framed(text, headerBytes)
}

// stream fills an empty file, by a run of its own. It writes the header last, since only running may tell the shape.
func (r result[T]) stream(ctx context.Context, file *os.File) error {
	elements, count := io.NewOffsetWriter(file, headerBytes), int64(0)
	for chunk, err := range r.elements.Chunks(ctx) {
		if err == nil {
			_, err = elements.Write(bridge.Recast[byte](chunk))
		}
		if err != nil {
			return err
		}
		count += int64(len(chunk))
	}
	_, err := file.WriteAt(r.header(count), 0)
	return err
}

// hold leaves the elements to a run that others share, and keeps them in memory.
func (r result[T]) hold() ([]flow.Output, writer) {
	var all []T
	return []flow.Output{r.elements.To(&all)}, func(_ context.Context, w io.Writer) error {
		if _, err := w.Write(r.header(int64(len(all)))); err != nil {
			return err
		}
		_, err := w.Write(bridge.Recast[byte](all))
		return err
	}
}
