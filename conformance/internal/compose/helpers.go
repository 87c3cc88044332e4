package compose

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"slices"

	"github.com/millrace-go/millrace/flow"
)

// numbers returns n whole numbers from a range of the given spread, in which a signed type has some below 0.
func numbers[T flow.Scalar](n int, seed, spread uint32) []T {
	xs, lowest := make([]T, n), T(0)
	if lowest-1 < 0 {
		lowest -= T(spread / 3)
	}
	for i := range xs {
		seed = seed*1664525 + 1013904223
		xs[i] = lowest + T(uint64(seed)*uint64(spread)>>32)
	}
	return xs
}

// widened returns xs as float64, with a number that no element type holds at the index spoiled.
func widened[T flow.Scalar](xs []T, spoiled int) []float64 {
	wide := make([]float64, len(xs))
	for i, x := range xs {
		wide[i] = float64(x)
		if i == spoiled {
			wide[i] = 1e39
		}
	}
	return wide
}

// chunked gives a copy of xs in chunks, which share their memory.
func chunked[T flow.Scalar](xs []T, size int) iter.Seq2[[]T, error] {
	xs = slices.Clone(xs)
	return func(yield func([]T, error) bool) {
		reused := make([]T, min(size, len(xs)))
		for chunk := range slices.Chunk(xs, size) {
			if !yield(reused[:copy(reused, chunk)], nil) {
				return
			}
		}
	}
}

// encoded returns a reader that holds xs.
func encoded[T flow.Scalar](xs []T) io.ReadSeeker {
	return bytes.NewReader(must(binary.Append(nil, binary.LittleEndian, xs)))
}

// kept returns xs as kept data.
func kept[T flow.Scalar](xs flow.Flow[T]) *flow.Kept[T] { return must(xs.Keep(context.Background())) }

// keys spreads the elements of f over some groups.
func keys[T flow.Scalar](f flow.Flow[T], groups int) flow.Flow[uint32] {
	return flow.MapTo[uint32](f, "u32(abs(x)) * 31u % groups", flow.Vars{"groups": groups})
}

// values returns the values of the best elements.
func values[V, I any](v V, _ I) V { return v }

// indices returns the indices of the best elements.
func indices[V, I any](_ V, i I) I { return i }

// must panics on an error.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
