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

// guarded returns memory that ends at a page which must not be touched.
func guarded(t *testing.T) []float32 {
	size := 8 * unix.Getpagesize()
	memory, err := unix.Mmap(-1, 0, size+unix.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		err = unix.Mprotect(memory[size:], unix.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	return unsafe.Slice((*float32)(unsafe.Pointer(&memory[0])), size/4)
}

func TestNothingIsTouchedPastASlice(t *testing.T) {
	in, out := guarded(t), guarded(t)
	for i := range in {
		in[i] = float32(i%7 - 2)
	}
	results := func(isa string, n int) (all []float32) {
		x := flow.From(in[len(in)-n:]).On(cpu.New(cpu.Options{ISA: isa}))
		for _, f := range []flow.Flow[float32]{
			x.Map("abs(x) * 2.0 + f32(i)"), x.Filter("x > -9.0"), x.Scan("a + b"), x.Scan("b"), x.Map("t[n - 1u - i]", flow.Vars{"t": x, "n": n}),
			x.Rows(n).Sum(), x.Rows(1).Max(), flow.Pairs(x.Rows(1), x.Skip(n-1).Rows(1), "x * y").Flat(), flow.Pairs(x.Skip(n-1).Rows(1), x.Rows(1), "x * y").Flat(),
		} {
			dst := out[len(out)-n:]
			if err := flow.Run(t.Context(), f.To(&dst)); err != nil {
				t.Fatal(err)
			}
			all = append(all, dst...)
		}
		return all
	}
	for n := 1; n < 1100; n += 1 + n/40 {
		for _, isa := range cpu.ISAs() {
			if !slices.Equal(results(isa, n), results("go", n)) {
				t.Fatalf("%s differs from plain Go at length %d", isa, n)
			}
		}
	}
}
