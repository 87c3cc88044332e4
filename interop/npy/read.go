package npy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/internal/bridge"
)

// Flow returns the elements in C order, as a stream that each pass reads anew. Keep it for a step that needs all of
// it at once. Numbers are converted to a T of Go or of package flow by the rules of [flow.As].
//
// Like any stream it does not know its length, so its Len is -1: use [Array.Shape], or Keep it.
// A pass is an error if the file has been replaced or written since it was opened.
//
// An array of several axes in Fortran order is read in blocks of rows. From an archive it is held whole.
func Flow[T any](a *Array) flow.Flow[T] {
	if a == nil || a.open == nil {
		return flow.Fail[T](errNoArray)
	}
	if d, _ := dtypeOf[T](); d == a.dtype {
		return stream[T](a)
	}
	if converted, ok := convertedFor(a, *new(T)).(flow.Flow[T]); ok {
		return converted
	}
	err := fmt.Errorf("its %v cannot be read as %v", a.dtype, reflect.TypeFor[T]())
	if a.dtype.kind == complexFloat {
		err = fmt.Errorf("%w; read it as [2]%v", err, dtype{float, a.dtype.bytes / 2})
	}
	return flow.Fail[T](a.explain(err))
}

// convertedFor returns a flow of the type of the example, or nil.
func convertedFor(a *Array, example any) any {
	switch example.(type) {
	case int:
		return converted[int](a)
	case int8:
		return converted[int8](a)
	case int16:
		return converted[int16](a)
	case int32:
		return converted[int32](a)
	case int64:
		return converted[int64](a)
	case uint:
		return converted[uint](a)
	case uint8:
		return converted[uint8](a)
	case uint16:
		return converted[uint16](a)
	case uint32:
		return converted[uint32](a)
	case uint64:
		return converted[uint64](a)
	case flow.Float16:
		return converted[flow.Float16](a)
	case flow.BFloat16:
		return converted[flow.BFloat16](a)
	case float32:
		return converted[float32](a)
	case float64:
		return converted[float64](a)
	}
	return nil
}

// converted returns a flow of T, or nil if the elements are no real numbers.
func converted[T flow.Scalar](a *Array) any {
	switch a.dtype {
	case dtype{signed, 1}:
		return flow.As[T](stream[int8](a))
	case dtype{signed, 2}:
		return flow.As[T](stream[int16](a))
	case dtype{signed, 4}:
		return flow.As[T](stream[int32](a))
	case dtype{signed, 8}:
		return flow.As[T](stream[int64](a))
	case dtype{unsigned, 1}, dtype{boolean, 1}:
		return flow.As[T](stream[uint8](a))
	case dtype{unsigned, 2}:
		return flow.As[T](stream[uint16](a))
	case dtype{unsigned, 4}:
		return flow.As[T](stream[uint32](a))
	case dtype{unsigned, 8}:
		return flow.As[T](stream[uint64](a))
	case dtype{float, 2}:
		return flow.As[T](stream[flow.Float16](a))
	case dtype{float, 4}:
		return flow.As[T](stream[float32](a))
	case dtype{float, 8}:
		return flow.As[T](stream[float64](a))
	}
	return nil
}

// stream is for a T that lies in memory as the elements do in the file.
func stream[T any](a *Array) flow.Flow[T] {
	return flow.Replay(func(yield func([]T, error) bool) {
		c, h, err := a.restart()
		if err != nil {
			yield(nil, a.explain(err))
			return
		}
		defer c.Close() //nolint:errcheck // it was only read
		chunks := inOrder[T]
		if h.isFortran && len(h.shape) > 1 {
			chunks = transposed[T]
		}
		for chunk, err := range chunks(c, &h) {
			if err != nil {
				yield(nil, a.explain(err))
				return
			}
			if h.isSwapped {
				h.dtype.swap(bridge.Recast[byte](chunk))
			}
			if h.dtype.kind == boolean {
				toZeroOrOne(bridge.Recast[byte](chunk))
			}
			if !yield(chunk, nil) {
				return
			}
		}
		if err := c.checkUnchanged(); err != nil {
			yield(nil, a.explain(err))
		}
	})
}

// toZeroOrOne is for bools, of which NumPy takes any byte but 0 as true.
func toZeroOrOne(bools []byte) {
	for k, b := range bools {
		bools[k] = min(b, 1)
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("it is cut short: %w", io.ErrUnexpectedEOF)
	}
	return err
}

// elementsAt returns the elements for reading at any offset. If the file does not allow that, it reads them all.
func elementsAt(c *contents, h *header) (io.ReaderAt, error) {
	size := h.count * int64(h.dtype.bytes)
	if c.random != nil {
		return io.NewSectionReader(c.random, h.offset, size), nil
	}
	all, err := io.ReadAll(c) // which takes memory only for what is really there
	if err == nil && int64(len(all)) < size {
		err = io.ErrUnexpectedEOF
	}
	return bytes.NewReader(all), cutShort(err)
}
