package flow

import (
	"errors"
	"iter"
	"reflect"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/millrace-go/millrace/internal/graph"
)

// Scalar is an element type.
type Scalar interface{ ~float32 | ~int32 | ~uint32 }

func typeOf[T Scalar]() graph.Scalar {
	var zero T
	switch one := zero + 1; {
	case one/2 != 0:
		return graph.F32
	case zero-one < 0:
		return graph.I32
	}
	return graph.U32
}

func bitsOf[T Scalar](x T) uint32 { return *(*uint32)(unsafe.Pointer(&x)) }

func source(t graph.Scalar, n int, data any) *graph.Node {
	return &graph.Node{Form: graph.Form{Op: graph.Source, Type: t.Type()}, Rows: n, Cols: 1, Data: data}
}

// From returns the flow of a slice. The slice is borrowed, not copied: each run
// reads it anew, and it must not change during one.
func From[T Scalar](data []T) Flow[T] {
	return Flow[T]{source(typeOf[T](), len(data), (*uint32)(unsafe.Pointer(unsafe.SliceData(data))))}
}

// Convert is [From] for a slice of another numeric type, which is converted as it is
// read. Floats are rounded to float32. A value that T cannot hold is [ErrOverflow]:
// for an integer T that includes NaN and fractions, and for float32 an integer that it would round.
func Convert[T Scalar, S constraints.Integer | constraints.Float](data []S) Flow[T] {
	converted := &graph.Converted{From: reflect.TypeFor[S]().Kind(), To: typeOf[T](), Memory: graph.Recast[byte](data)}
	return Flow[T]{source(typeOf[T](), len(data), converted)}
}

// Range returns 0 to n-1, which take no memory. An n above 2^32 is [ErrOverflow].
func Range(n int) Flow[uint32] {
	if n < 0 {
		return Fail[uint32](shapeError("Range of %d elements", n))
	}
	return Flow[uint32]{unless(graph.Indexable(0, n), counting(n))}
}

func counting(n int) *graph.Node {
	return &graph.Node{Form: graph.Form{Op: graph.Range, Type: graph.U32.Type()}, Rows: n, Cols: 1}
}

// Stream returns a flow of unknown length that is read in bounded memory, once for
// each run. Reading goes on in another goroutine, about a chunk ahead of the
// computing. The sequence may reuse its chunk, and an error from it ends the run.
// How it is cut into chunks changes no bit of a result.
//
// A run that has what it needs does not wait for more. If the sequence is blocked
// then, it outlives the run, and ends at its next yield.
//
// A run that needs two passes over a stream, or all of it at once, is an error.
func Stream[T Scalar](chunks iter.Seq2[[]T, error]) Flow[T] {
	if chunks == nil {
		return Fail[T](errors.New("the sequence of a Stream is nil"))
	}
	words := func(yield func([]uint32) bool) error {
		for chunk, err := range chunks {
			if err != nil || !yield(graph.Recast[uint32](chunk)) {
				return err
			}
		}
		return nil
	}
	return Flow[T]{stream(typeOf[T](), 0, graph.Sequence{Chunks: words})}
}

func stream(t graph.Scalar, traits graph.Traits, sequence graph.Sequence) *graph.Node {
	form := graph.Form{Op: graph.Stream, Traits: traits | graph.Streams, Type: t.Type()}
	return &graph.Node{Form: form, Rows: graph.Unknown, Cols: 1, Data: &sequence}
}

// Fail returns a flow that carries err, so that code built on flows can report its own errors lazily.
func Fail[T Scalar](err error) Flow[T] {
	if err == nil {
		err = errors.New("flow.Fail was given a nil error")
	}
	return Flow[T]{graph.Fail(err)}
}
