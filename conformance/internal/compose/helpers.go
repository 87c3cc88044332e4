package compose

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/millrace-go/millrace/flow"
)

// trade is a record of mixed widths, with padding.
type trade struct {
	Venue int16
	Cents int64
	Flags flags
}

// flags is a record within a record.
type flags struct {
	Open bool
	Rate flow.Float16
	Side int8
}

// sample is a record that can be added up.
type sample struct {
	Count uint16
	Mean  float64
	Total int64
}

// numbers returns n elements of whole numbers. They start at any address that their type allows, and
// their padding is not zero.
func numbers[T any](n int, seed, spread uint64) []T {
	xs := make([]T, n+3)[seed%4:][:n:n]
	all := reflect.ValueOf(xs)
	soil(all)
	for i := range xs {
		fill(all.Index(i), &seed, spread)
	}
	return xs
}

// soil sets each byte of a slice.
func soil(slice reflect.Value) {
	memory := memoryOf(slice)
	for k := range memory {
		memory[k] = 0xa5
	}
}

// memoryOf returns the bytes of a slice.
func memoryOf(slice reflect.Value) []byte {
	return unsafe.Slice((*byte)(slice.UnsafePointer()), slice.Len()*int(slice.Type().Elem().Size()))
}

// fill gives each scalar in v a number from a range of the given spread, or of a smaller one that suits its type.
// A signed type has some below 0.
func fill(v reflect.Value, seed *uint64, spread uint64) {
	next := func(mostBits int, isSigned bool) int64 {
		*seed = *seed*6364136223846793005 + 1442695040888963407
		spread := min(spread, 1<<min(mostBits, 62))
		x, _ := bits.Mul64(*seed*0x9e3779b97f4a7c15, spread)
		if isSigned {
			x -= spread / 3
		}
		return int64(x)
	}
	switch t := v.Type(); {
	case v.CanInt():
		v.SetInt(next(t.Bits()-1, true))
	case v.CanFloat():
		v.SetFloat(float64(next(t.Bits()/2-2, true)))
	case t == reflect.TypeFor[flow.BFloat16]():
		v.SetUint(uint64(math.Float32bits(float32(next(8, true))) >> 16))
	case t == reflect.TypeFor[flow.Float16]():
		x := math.Float32bits(float32(next(11, true)))
		v.SetUint(uint64(x>>31<<15 | (max(x<<1>>14, 112<<10) - 112<<10)))
	case v.CanUint():
		v.SetUint(uint64(next(t.Bits(), false)))
	case t.Kind() == reflect.Bool:
		v.SetBool(next(1, false) == 1)
	case t.Kind() == reflect.Array:
		for k := range v.Len() {
			fill(v.Index(k), seed, spread)
		}
	default:
		for k := range v.NumField() {
			fill(v.Field(k), seed, spread)
		}
	}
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
func chunked[T any](xs []T, size int) iter.Seq2[[]T, error] {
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
func encoded[T any](xs []T) io.ReadSeeker {
	return bytes.NewReader(must(binary.Append(nil, binary.LittleEndian, xs)))
}

// repeatedUntil is Iterate by a loop that counts its turns, and ends itself.
func repeatedUntil[T any](x flow.Flow[T], turns int, next func(flow.Flow[T]) flow.Flow[T]) flow.Flow[T] {
	done := flow.Range(1)
	flow.RepeatUntil(99, func() flow.Value[bool] {
		x, done = next(x), done.Map("x + 1u")
		return done.Any("x == turns", flow.Vars{"turns": turns})
	}, &done, &x)
	return x
}

// kept returns xs as kept data.
func kept[T any](xs flow.Flow[T]) *flow.Kept[T] { return must(xs.Keep(context.Background())) }

// keys spreads the elements of f over some groups, by one of their fields.
func keys[T any](f flow.Flow[T], field string, groups int) flow.Flow[uint32] {
	return flow.MapTo[uint32](f, "u32(abs("+field+")) * 31u % groups", flow.Vars{"groups": groups})
}

// reversed gives the first n elements of f in reverse, by a shader for the WGSL type scalar.
func reversed[T any](f flow.Flow[T], scalar string, n int) flow.Flow[T] {
	shader := must(flow.DefineShader("alias T = " + scalar + `;
		@group(0) @binding(0) var<storage, read> xs: array<T>;
		@group(0) @binding(1) var<storage, read_write> out: array<T>;
		@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
			let n = arrayLength(&out);
			if id.x < n { out[n - 1u - id.x] = xs[id.x]; }
		}`))
	return flow.Dispatch[T](shader, [3]int{n/64 + 1, 1, 1}, n, flow.Vars{"xs": f})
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
