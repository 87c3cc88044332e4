package main

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/interop/npy"
)

func cosine(a, b []flow.Float16) float64 {
	var ab, aa, bb float64
	for k := range a {
		x, y := float64(a[k].Float32()), float64(b[k].Float32())
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

func TestTheBestCosines(t *testing.T) {
	const queries, k = 40, 4
	vectors := topics(5000)
	var halves []flow.Float16
	var cosines []float32
	var rows []uint32
	best, at := search(vectors.Take(queries), vectors, k)
	if err := flow.Run(t.Context(), vectors.To(&halves), best.To(&cosines), at.To(&rows)); err != nil {
		t.Fatal(err)
	}
	_, dims := vectors.Dims()
	for query := range queries {
		var all []float64
		for vector := range slices.Chunk(halves, dims) {
			all = append(all, cosine(halves[query*dims:][:dims], vector))
		}
		sorted := slices.Sorted(slices.Values(all))
		for place := range k {
			got, row, want := float64(cosines[query*k+place]), rows[query*k+place], sorted[len(all)-1-place]
			if !(math.Abs(got-want) < 1e-5 && math.Abs(all[row]-want) < 1e-5) {
				t.Errorf("query %d has row %d with %v in place %d, want %v", query, row, got, place, want)
			}
		}
	}
}

func TestAFileOfDoubles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "doubles.npy")
	if err := npy.WriteRows(t.Context(), path, flow.From([]float64{1, 0, 0, 0}).Rows(2)); err != nil {
		t.Fatal(err)
	}
	if err := run(t.Context(), path, 3, 5); err != nil {
		t.Error(err)
	}
}
