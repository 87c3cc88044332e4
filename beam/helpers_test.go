package flowbeam_test

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	flowbeam "github.com/millrace-go/millrace/beam"
	"github.com/millrace-go/millrace/flow"
)

type floats = flow.Flow[float32]

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, want := range words {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func near[T, U flowbeam.Float](t *testing.T, what string, got []T, want []U) {
	t.Helper()
	isNear := func(a T, b U) bool { return math.Abs(float64(a)-float64(b)) <= 1e-4*math.Abs(float64(b)) }
	if !slices.EqualFunc(got, want, isNear) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// uniform returns numbers from 0 up to 1, the same each time.
func uniform[T flowbeam.Float](n int) []T {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]T, n)
	for k := range values {
		values[k] = T(random.Float32())
	}
	return values
}

// writeFile writes values as raw little-endian elements.
func writeFile[T any](t *testing.T, folder, name string, values []T) string {
	path := filepath.Join(folder, name)
	check(t, os.WriteFile(path, must(binary.Append(nil, binary.LittleEndian, values)), 0o600))
	return path
}

func blocksOf[T any](s beam.Scope, values []T, blockLen int) beam.PCollection {
	var blocks []flowbeam.Block
	for some := range slices.Chunk(values, blockLen) {
		blocks = append(blocks, flowbeam.NewBlock(int64(len(blocks)*blockLen), some))
	}
	return beam.CreateList(s, blocks)
}

// joined returns the elements of some blocks in order. It checks that they hold whole rows, and leave no gap.
func joined[T any](t *testing.T, blocks []flowbeam.Block, cols int64) (values []T) {
	t.Helper()
	slices.SortFunc(blocks, func(a, b flowbeam.Block) int { return cmp.Compare(a.First, b.First) })
	for _, b := range blocks {
		if b.First != int64(len(values)) || b.Len%cols != 0 {
			t.Fatalf("%v follows %d elements, in rows of %d", b, len(values), cols)
		}
		values = append(values, must(flowbeam.Values[T](b))...)
	}
	return values
}
