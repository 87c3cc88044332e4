//go:build linux || darwin

package cpu_test

import (
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/millrace-go/millrace/backend/cpu"
	"github.com/millrace-go/millrace/flow"
)

// guarded returns memory between two pages that must not be touched.
func guarded[T any](t *testing.T) []T {
	const pages = 12
	page := unix.Getpagesize()
	memory, err := unix.Mmap(-1, 0, (pages+2)*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	inner := memory[page:][:pages*page]
	if err := unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(&inner[0])), len(inner)/int(unsafe.Sizeof(element)))
}

// checkEdges runs flows of at most n elements from and to slices that start or end at a guard.
func checkEdges[T comparable](t *testing.T, element func(i int) T, flows func(x flow.Flow[T], n int) []flow.Flow[T]) {
	in, out := guarded[T](t), guarded[T](t)
	for i := range in {
		in[i] = element(i)
	}
	backends := map[string]*cpu.Backend{}
	for _, isa := range cpu.ISAs() {
		backends[isa] = cpu.New(cpu.Options{ISA: isa})
	}
	results := func(isa string, n int) (all []T) {
		for _, first := range []int{0, len(in) - n} {
			for _, f := range flows(flow.From(in[first:][:n]).On(backends[isa]), n) {
				dst := out[first : first+n : first+n]
				if err := flow.Run(t.Context(), f.To(&dst)); err != nil {
					t.Fatalf("%s, at length %d: %v", isa, n, err)
				}
				all = append(all, dst...)
			}
		}
		return all
	}
	density := 10
	if testing.Short() {
		density = 2
	}
	for n := 1; n < 1100; n += 1 + n/density {
		for _, n := range []int{n, n/32*32 + 32} {
			want := results("go", n)
			for _, isa := range cpu.ISAs() {
				if !slices.Equal(results(isa, n), want) {
					t.Fatalf("%s differs from plain Go at length %d", isa, n)
				}
			}
		}
	}
}

func movingFlows[T any](x flow.Flow[T], n int) []flow.Flow[T] {
	return []flow.Flow[T]{
		x.Map("select(x, t[0], i == 3u)", flow.Vars{"t": x}), x.Map("t[n - 1u - i]", flow.Vars{"t": x, "n": n}),
		x.Filter("i != 5u"), x.Scan("b"), x.Rows(1).Max(),
	}
}

func numberFlows[T float32 | float64 | int64](x flow.Flow[T], n int) []flow.Flow[T] {
	column, last := x.Rows(1), x.Skip(n-1).Rows(1)
	narrow := x.Skip(n % 6).Rows(6)
	return append(movingFlows(x, n), x.Map("abs(x) * 2"), x.Scan("a + b"), x.Rows(n).Sum(),
		flow.Pairs(column, last, "x * y").Flat(), flow.Pairs(last, column, "x * y").Flat(),
		flow.Pairs(column.Skip(max(n-5, 0)), column, "x * y").Flat(),
		narrow.Sum(), narrow.Cols(1, 6).Map("x + t[i]", flow.Vars{"t": x}).Flat(), narrow.Transpose().Sum().Take(n),
		narrow.Map("x * x").Sum(), narrow.Map("x * t[j]", flow.Vars{"t": x.Skip(max(n-6, 0))}).Sum())
}

func small[T flow.Scalar](i int) T { return T(i % 7) }

func TestNothingIsTouchedPastASlice(t *testing.T) {
	type record struct {
		Price    float64
		Time     int64
		Quantity int32
		Side     uint8
	}
	checkEdges(t, small[float32], numberFlows)
	checkEdges(t, small[float64], numberFlows)
	checkEdges(t, small[int64], numberFlows)
	checkEdges(t, small[uint8], movingFlows)
	checkEdges(t, small[int16], movingFlows)
	checkEdges(t, func(i int) [3]uint8 { return [3]uint8{1, uint8(i), 2} }, movingFlows)
	checkEdges(t, func(i int) record { return record{float64(i), int64(-i), int32(i), uint8(i)} }, movingFlows)
}
