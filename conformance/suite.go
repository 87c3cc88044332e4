// Package conformance is the one suite that every backend passes. Its expected
// values come from plain Go, mostly in float64, or from published answers.
package conformance

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/millrace-go/millrace/backend"
	"github.com/millrace-go/millrace/flow"
)

// Run runs the suite on b, as subtests of t. With -short it leaves out the large
// inputs, and with MILLRACE_LONG set it adds those past 2^32 elements.
func Run(t *testing.T, b backend.Backend) {
	groups := [][]test{
		growthTests, // first, since an earlier peak of memory would hide theirs
		numberTests, reductionTests, fusionTests, functionTests, algebraTests, rowTests, pairTests, streamTests,
		readerTests, runTests, outputTests, callbackTests, iterateTests, randomTests, compositionTests, learningTests,
		messageTests, statisticTests, extremeTests, meetingTests, number64Tests, learning64Tests,
		elementTests, conversionTests, recordTests, memoryTests, shaderTests, shaderLanguageTests,
		productTests, searchTests, stageTests, shortRowTests, stencilTests, rollingTests, layoutTests, keyedTests,
		rowWidthTests, orderTests, randomNumberTests, groupKeyTests, groupValueTests, groupStreamTests,
		placeTests, rowScanTests, shardTests,
	}
	runGroups(t, b, groups...)
}

// RunContractions runs the part of the suite that is about dot products and searches, on hostile data.
func RunContractions(t *testing.T, b backend.Backend) { runGroups(t, b, productTests, searchTests) }

func runGroups(t *testing.T, b backend.Backend, groups ...[]test) {
	for _, group := range groups {
		for _, test := range group {
			t.Run(test.name, func(t *testing.T) { test.run(newSuite(t, b)) })
		}
	}
}

type test struct {
	name string
	run  func(s *suite)
}

type suite struct {
	*testing.T
	backend backend.Backend
	random  *rand.Rand
}

// part runs a subtest, which has random numbers of its own so that it can be run alone.
func (s *suite) part(name string, run func(s *suite)) {
	s.Run(name, func(t *testing.T) { run(newSuite(t, s.backend)) })
}

func newSuite(t *testing.T, b backend.Backend) *suite {
	return &suite{t, b, rand.New(rand.NewPCG(1, 2))}
}

func (s *suite) needsTime() {
	if testing.Short() {
		s.Skip("large input")
	}
}

func (s *suite) needsFloat64() {
	if !s.backend.Limits().Float64 {
		s.Skip("the backend has no float64")
	}
}

func (s *suite) needsLong() {
	if os.Getenv("MILLRACE_LONG") == "" {
		s.Skip("set MILLRACE_LONG for inputs past 2^32 elements")
	}
}

// lengths end in every way: short of a vector, a tile, a workgroup or a leaf, and just past one.
var lengths = []int{1, 2, 3, 5, 63, 64, 65, 255, 257, 1000, 4097, 20011, 140001}

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))
)

func of[T any](s *suite, values ...T) flow.Flow[T] { return flow.From(values).On(s.backend) }

func (s *suite) floats(values ...float32) flow.Flow[float32] { return of(s, values...) }
func (s *suite) count(n int) flow.Flow[uint32]               { return flow.Range(n).On(s.backend) }

func generate[T any](n int, at func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = at(i)
	}
	return values
}

func (s *suite) uniform(n int, lo, hi float64) []float32 {
	return generate(n, func(int) float32 { return float32(lo + (hi-lo)*s.random.Float64()) })
}

// whole returns integers from lo up to hi, which is left out.
func whole[T flow.Scalar](s *suite, n int, lo, hi int64) []T {
	return generate(n, func(int) T { return T(lo + s.random.Int64N(hi-lo)) })
}

func widen[T flow.Scalar](values []T) []float64 {
	return generate(len(values), func(i int) float64 { return float64(values[i]) })
}

func collect[T any](s *suite, f flow.Flow[T]) []T {
	s.Helper()
	got, err := f.Collect(s.Context())
	s.check(err)
	return got
}

func get[T any](s *suite, v flow.Value[T]) T {
	s.Helper()
	got, err := v.Get(s.Context())
	s.check(err)
	return got
}

func keep[T any](s *suite, f flow.Flow[T]) flow.Flow[T] {
	s.Helper()
	kept, err := f.Keep(s.Context())
	s.check(err)
	s.Cleanup(func() { _ = kept.Close() })
	return kept.Flow
}

func (s *suite) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *suite) equal(what string, got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%.1500s", what, diff)
	}
}

// gives checks the elements of a flow exactly.
func gives[T flow.Scalar](s *suite, f flow.Flow[T], want ...T) {
	s.Helper()
	s.within(widen(collect(s, f)), widen(want), 0, 0)
}

func is[T any](s *suite, v flow.Value[T], want T) {
	s.Helper()
	s.equal("value", get(s, v), want)
}

func isClose(got, want, allowed float64) bool {
	return got == want || math.IsNaN(got) && math.IsNaN(want) || !math.IsInf(want, 0) && math.Abs(got-want) <= allowed
}

func (s *suite) near(what string, got float32, want, allowed float64) {
	s.Helper()
	if !isClose(float64(got), want, allowed) {
		s.Errorf("%s is %.9g, want %.9g within %.2g", what, got, want, allowed)
	}
}

// nearAll allows each element an error of tolerance × (floor + its size).
func (s *suite) nearAll(f flow.Flow[float32], want []float64, tolerance, floor float64) {
	s.Helper()
	s.within(widen(collect(s, f)), want, tolerance, floor)
}

func (s *suite) within(got, want []float64, tolerance, floor float64) {
	s.Helper()
	if len(got) != len(want) {
		s.Errorf("got %d elements, want %d", len(got), len(want))
		return
	}
	for i := range want {
		if !isClose(got[i], want[i], tolerance*(floor+math.Abs(want[i]))) {
			s.Errorf("element %d of %d is %.10g, want %.10g", i, len(want), got[i], want[i])
			return
		}
	}
}

// lazy is a Flow, Rows or Value.
type lazy[D any] interface{ To(dst *D) flow.Output }

func fails[D any](s *suite, result lazy[D], want error) {
	s.Helper()
	if err := flow.Run(s.Context(), result.To(new(D))); !errors.Is(err, want) {
		s.Errorf("got the error %v, want %v", err, want)
	}
}

func sum(values []float64) (total, magnitude float64) {
	for _, x := range values {
		total, magnitude = total+x, magnitude+math.Abs(x)
	}
	return total, magnitude
}

func variance(values []float64) float64 {
	total, _ := sum(values)
	mean, squares := total/float64(len(values)), 0.0
	for _, x := range values {
		squares += (x - mean) * (x - mean)
	}
	return squares / float64(len(values)-1)
}
