package workload

import (
	"errors"
	"fmt"
	"math"
	"runtime"

	"gonum.org/v1/gonum/floats"
)

// Answer is a result as a flat list of numbers.
type Answer interface {
	Len() int
	At(i int) float64
}

type number interface {
	float | ~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32
}

type float interface{ float32 | float64 }

// List is the Answer that a slice holds.
type List[T number] []T

// Len returns the length of the slice.
func (l List[T]) Len() int { return len(l) }

// At returns an element.
func (l List[T]) At(i int) float64 { return float64(l[i]) }

// joined is one answer after another.
type joined struct{ first, second Answer }

func (j joined) Len() int { return j.first.Len() + j.second.Len() }

func (j joined) At(i int) float64 {
	if i < j.first.Len() {
		return j.first.At(i)
	}
	return j.second.At(i - j.first.Len())
}

// Sample is as much of an answer as a Reference looks at.
type Sample struct {
	Len    int
	Values []float64
}

// Reference is the right answer: its length, and its value at some or all places.
type Reference struct {
	Len    int
	Probes []Probe
	Tolerance
	// Unknown says that there is no answer to check against, so that any passes.
	Unknown bool `json:",omitempty"`

	indices *indices // nil unless the answer has some
}

// Probe is the right value at one place. Errors are measured against Scale, which for the index
// of a neighbour is its squared distance.
type Probe struct {
	At          int
	Want, Scale float64
}

// Tolerance is the largest error, as a share of a probe's scale. millrace is held
// to its own promises. Peers make none, and need only show that they did the same job.
type Tolerance struct{ Own, Peer float64 }

var exactly = Tolerance{}

// within leaves a peer too little room to do work on float64 in float32.
func within(own float64) Tolerance { return Tolerance{Own: own, Peer: min(1e6*own, 1e-3)} }

// Places returns where the probes look.
func (r Reference) Places() []int {
	places := make([]int, len(r.Probes))
	for i, p := range r.Probes {
		places[i] = p.At
	}
	return places
}

// Sample reads an answer at the probes.
func (r Reference) Sample(a Answer) Sample {
	s := Sample{Len: a.Len()}
	if s.Len == r.Len {
		for _, p := range r.Probes {
			s.Values = append(s.Values, a.At(p.At))
		}
	}
	return s
}

// Check returns an error unless the sample is right within the tolerance.
func (r Reference) Check(s Sample, tolerance float64) error {
	if r.Unknown {
		return nil
	}
	if s.Len != r.Len || len(s.Values) != len(r.Probes) {
		return fmt.Errorf("wrong answer: %d values, want %d", s.Len, r.Len)
	}
	if r.Len > 0 && len(r.Probes) == 0 {
		return errors.New("no value of the answer can be checked at this size")
	}
	for i, p := range r.Probes {
		allowed := tolerance * math.Abs(p.Scale)
		switch got := s.Values[i]; {
		case got == p.Want:
		case r.indices.has(p):
			if !r.indices.nearlyTies(p, got, allowed) {
				return fmt.Errorf("wrong answer: value %d is the index %v, want %v", p.At, got, p.Want)
			}
		case !floatsClose(got, p.Want, allowed):
			return fmt.Errorf("wrong answer: value %d is %v, want %v within %.2g", p.At, got, p.Want, allowed)
		}
	}
	return nil
}

// Accuracy says how far the sample of an answer is from float64.
type Accuracy struct {
	// Error is the norm of the errors in its numbers, as a share of their norm.
	Error float64 `json:"error,omitempty"`
	// Indices is the number of indices of neighbours in it, and Wrong of those that differ.
	Indices int `json:"indices,omitempty"`
	Wrong   int `json:"wrong,omitempty"`
}

// Accuracy takes a sample that has passed Check.
func (r Reference) Accuracy(s Sample) (a Accuracy) {
	var misses, sizes float64
	for i, p := range r.Probes {
		switch miss := s.Values[i] - p.Want; {
		case r.indices.has(p) && miss != 0:
			a.Indices, a.Wrong = a.Indices+1, a.Wrong+1
		case r.indices.has(p):
			a.Indices++
		case !math.IsNaN(miss): // as it is where both are NaN or infinite
			misses, sizes = math.Hypot(misses, miss), math.Hypot(sizes, p.Want)
		}
	}
	if sizes > 0 {
		a.Error = misses / sizes
	}
	return a
}

func floatsClose(a, b, distance float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || !math.IsInf(b, 0) && math.Abs(a-b) <= distance
}

// manyProbes is how many places are checked where each is cheap.
const manyProbes = 1 << 14

// spread returns all of 0..n if that is at most count places. Otherwise it returns
// the first, the last and one from each stretch between, in order.
func spread(n, count int) []int {
	count = min(count, n)
	places := make([]int, count)
	for i := 1; i < count; i++ {
		lo, hi := i*n/count, (i+1)*n/count
		places[i] = lo + int(mix(uint32(i)))%(hi-lo)
	}
	if count > 1 {
		places[count-1] = n - 1
	}
	return places
}

// probeEach gathers the probes of many places, on all cores.
func probeEach(places []int, probes func(place int) []Probe) []Probe {
	var all []Probe
	parts := split(len(places), runtime.NumCPU(), func(lo, hi int) (part []Probe) {
		for _, place := range places[lo:hi] {
			part = append(part, probes(place)...)
		}
		return part
	})
	for _, part := range parts {
		all = append(all, part...)
	}
	return all
}

// sampled is the reference for n values that can each be computed alone.
func sampled(n, count int, t Tolerance, value func(i int) (want, scale float64)) Reference {
	probes := probeEach(spread(n, count), func(i int) []Probe {
		want, scale := value(i)
		return []Probe{{i, want, scale}}
	})
	return Reference{Len: n, Probes: probes, Tolerance: t}
}

// listed is the reference for a short answer, with errors relative to each value.
func listed(t Tolerance, values ...float64) Reference {
	return sampled(len(values), len(values), t, func(i int) (float64, float64) { return values[i], values[i] })
}

// summed is the reference for a sum of n terms, with errors relative to the sum of their sizes.
func summed(n int, t Tolerance, term func(i int) float64) Reference {
	return summedBy(n, t, func() func(int) float64 { return term })
}

// summedBy is summed with a function of its own for each thread.
func summedBy(n int, t Tolerance, newTerm func() func(i int) float64) Reference {
	parts := split(n, runtime.NumCPU(), func(lo, hi int) (part carefulSum) {
		term := newTerm()
		for i := lo; i < hi; i++ {
			part.add(term(i))
		}
		return part
	})
	var total carefulSum
	var sizes float64
	for _, part := range parts {
		total.add(part.value())
		sizes += part.sizes
	}
	return Reference{Len: 1, Probes: []Probe{{Want: total.value(), Scale: sizes}}, Tolerance: t}
}

// carefulSum keeps what each addition rounds away, so that it can judge a float64 sum.
type carefulSum struct{ rounded, lost, sizes float64 }

func (s *carefulSum) add(x float64) {
	sum := s.rounded + x
	added := sum - s.rounded
	s.lost += (s.rounded - (sum - added)) + (x - added)
	s.rounded = sum
	s.sizes += math.Abs(x)
}

func (s *carefulSum) value() float64 {
	if math.IsInf(s.rounded, 0) { // then lost is NaN
		return s.rounded
	}
	return s.rounded + s.lost
}

// sumRanges adds up what threads find in their ranges of 0..n.
func sumRanges(n, threads int, part func(lo, hi int) float64) float64 {
	return floats.Sum(split(n, threads, part))
}
