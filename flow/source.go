package flow

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/millrace-go/millrace/internal/exec"
	"github.com/millrace-go/millrace/internal/step"
	"github.com/millrace-go/millrace/wgsl"
)

// Scalar is an element type.
type Scalar interface{ ~float32 | ~int32 | ~uint32 }

func typeOf[T Scalar]() wgsl.Type {
	var zero T
	switch one := zero + 1; {
	case one/2 != 0:
		return wgsl.F32
	case zero-one < 0:
		return wgsl.I32
	}
	return wgsl.U32
}

// recast returns the same memory with another element type of the same size.
func recast[To, From Scalar](data []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(data))), cap(data))[:len(data)]
}

func bitsOf[T Scalar](x T) uint32 { return *(*uint32)(unsafe.Pointer(&x)) }

func source(t wgsl.Type, n int, data any) *step.Step {
	return step.New(&step.Source{Type: t, Data: data}, n, 1, 0)
}

// From returns the flow of a slice. The slice is borrowed, not copied: each run
// reads it anew, and it must not change during one.
func From[T Scalar](data []T) Flow[T] {
	return Flow[T]{source(typeOf[T](), len(data), exec.SliceOf(recast[uint32](data)))}
}

// Convert is [From] for a slice of another numeric type, which is converted as it is
// read. Floats are rounded to float32. A value that T cannot hold is [ErrOverflow]:
// for an integer T that includes NaN and fractions.
func Convert[T Scalar, S constraints.Integer | constraints.Float](data []S) Flow[T] {
	isFloat := typeOf[T]() == wgsl.F32
	fill := func(words []uint32, start int) error {
		dst := recast[T](words)
		for k, x := range data[start:][:len(dst)] {
			dst[k] = T(x)
			if float64(dst[k]) != float64(x) && (!isFloat || math.IsInf(float64(dst[k]), 0)) {
				return fmt.Errorf("%w: element %d is %v, which %s cannot hold", ErrOverflow, start+k, x, typeOf[T]())
			}
		}
		return nil
	}
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(S(0))))
	return Flow[T]{source(typeOf[T](), len(data), &exec.Filler{Fill: fill, From: memory})}
}

// Range returns 0 to n-1, which take no memory. An n above 2^32 is [ErrOverflow].
func Range(n int) Flow[uint32] {
	if n < 0 {
		return Flow[uint32]{shapeError("Range of %d elements", n)}
	}
	if err := step.CheckIndexes(n); err != nil {
		return Fail[uint32](err)
	}
	return Flow[uint32]{source(wgsl.U32, n, nil)}
}

// Stream returns a flow of unknown length that is read in bounded memory, once for
// each run. Reading goes on in another goroutine, about a chunk ahead of the
// computing. The sequence may reuse its chunk, and an error from it ends the run.
// How it is cut into chunks changes no bit of a result.
//
// A run that needs two passes over a stream, or all of it at once, is an error.
func Stream[T Scalar](chunks iter.Seq2[[]T, error]) Flow[T] {
	if chunks == nil {
		return Fail[T](errors.New("the sequence of a Stream is nil"))
	}
	words := func(yield func([]uint32, error) bool) {
		chunks(func(chunk []T, err error) bool { return yield(recast[uint32](chunk), err) })
	}
	return Flow[T]{step.New(&step.Stream{Type: typeOf[T](), Chunks: words}, step.Unknown, 1, 0)}
}

// Read returns the [Stream] of the little-endian elements in r. A last element that
// is cut off is an error that wraps [io.ErrUnexpectedEOF]. A second run reads on
// from wherever r then stands.
func Read[T Scalar](r io.Reader) Flow[T] {
	if r == nil {
		return Fail[T](errors.New("the reader of a Read is nil"))
	}
	const size, perRead = 4, 1 << 16
	return Stream(func(yield func([]T, error) bool) {
		bytes, words := make([]byte, perRead*size), make([]uint32, perRead)
		for held := 0; ; held %= size {
			n, err := r.Read(bytes[held:])
			held += n
			used, _ := binary.Decode(bytes, binary.LittleEndian, words[:held/size])
			copy(bytes, bytes[used:held])
			switch {
			case !yield(recast[T](words[:held/size]), nil), errors.Is(err, io.EOF) && held == used:
				return
			case errors.Is(err, io.EOF):
				err = fmt.Errorf("the last element has %d of its %d bytes: %w", held-used, size, io.ErrUnexpectedEOF)
			}
			if err != nil {
				yield(nil, err)
				return
			}
		}
	})
}

// Fail returns a flow that carries err, so that code built on flows can report its own errors lazily.
func Fail[T Scalar](err error) Flow[T] {
	if err == nil {
		err = errors.New("flow.Fail was given a nil error")
	}
	return Flow[T]{step.Failed(err)}
}
