package flow

import (
	"errors"
	"iter"
	"unsafe"

	"github.com/millrace-go/millrace/internal/graph"
)

func source(t *graph.Type, n int, data any) *graph.Node {
	if t.Err != nil {
		return graph.Fail(t.Err)
	}
	return &graph.Node{Form: graph.Form{Op: graph.Source, Type: t}, Rows: n, Cols: 1, Data: data}
}

// From returns the flow of a slice. The slice is borrowed, not copied: each run
// reads it anew, and it must not change during one. See [Scalar] for what T can be.
func From[T any](data []T) Flow[T] {
	n := sliceSource(data)
	return Flow[T]{&n}
}

// sliceSource leaves From short enough to be inlined, so that a node which On copies is never allocated.
func sliceSource[T any](data []T) graph.Node {
	return *source(typeOf[T](), len(data), (*byte)(unsafe.Pointer(unsafe.SliceData(data))))
}

// Holding returns f with a reference to owner, which thus lasts as long as the result, anything that is built on
// it, and their runs. With [runtime.AddCleanup] on the owner, that guards memory which Go does not manage.
func (f Flow[T]) Holding(owner any) Flow[T] { return Flow[T]{f.node().Holding(owner)} }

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
// A run that needs all of a stream at once is an error, and so is one that needs two passes: see [Replay].
func Stream[T any](chunks iter.Seq2[[]T, error]) Flow[T] { return streamOf(chunks, 0) }

// Replay is [Stream] for a sequence that gives the same elements whenever it is started, also while it is
// under way, as one that opens a file does. A run can then take several passes.
func Replay[T any](chunks iter.Seq2[[]T, error]) Flow[T] { return streamOf(chunks, graph.Rereadable) }

func streamOf[T any](chunks iter.Seq2[[]T, error], traits graph.Traits) Flow[T] {
	if chunks == nil {
		return Fail[T](errors.New("the sequence of a Stream is nil"))
	}
	memory := func(yield func([]byte) bool) error {
		for chunk, err := range chunks {
			if err != nil || !yield(graph.Recast[byte](chunk)) {
				return err
			}
		}
		return nil
	}
	return Flow[T]{stream(typeOf[T](), traits, graph.Sequence{Chunks: memory})}
}

func stream(t *graph.Type, traits graph.Traits, sequence graph.Sequence) *graph.Node {
	if t.Err != nil {
		return graph.Fail(t.Err)
	}
	form := graph.Form{Op: graph.Stream, Traits: traits | graph.Streams, Type: t}
	return &graph.Node{Form: form, Rows: graph.Unknown, Cols: 1, Data: &sequence}
}

// Fail returns a flow that carries err, so that code built on flows can report its own errors lazily.
func Fail[T any](err error) Flow[T] {
	if err == nil {
		err = errors.New("flow.Fail was given a nil error")
	}
	return Flow[T]{graph.Fail(err)}
}
