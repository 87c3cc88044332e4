package conformance

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace-go/millrace/conformance/internal/philox"
	"github.com/millrace-go/millrace/flow"
)

var randomNumberTests = []test{
	{"RandomKnownAnswers", randomKnownAnswers}, {"RandomNumbers", randomNumbers}, {"RandomTails", randomTails},
	{"RandomDistributions", randomDistributions}, {"RandomIsIndependent", randomIsIndependent},
	{"RandomFuses", randomFuses},
}

func drawAt(i int, seed uint64) philox.Draw { return philox.Draw{Index: uint32(i), Seed: seed} }

type generator func(n int, seed uint64) flow.Flow[float32]

func (s *suite) drawn(from generator, d philox.Draw) flow.Flow[float32] {
	if bits.UintSize < 64 {
		s.Skip("an int cannot count the elements")
	}
	return from(int(d.Index)+1, d.Seed).On(s.backend).Skip(int(d.Index))
}

// randomKnownAnswers has those in the file kat_vectors of Random123.
func randomKnownAnswers(s *suite) {
	for b, want := range map[philox.Block][2]uint32{
		{}: {0xff1dae59, 0x6cd10df2},
		{Counter: 0xffffffff, Seed: 0xffffffffffffffff}: {0x2c3f628b, 0xab4fd7ad},
		{Counter: 0x243f6a88, Seed: 0x85a308d313198a2e}: {0xdd7ce038, 0xf62a4c12},
	} {
		s.equal("the words of plain Go", b.Words(), want)
		s.checkBlock(b, want)
	}
}

// checkBlock checks the two numbers that come from a block, which has some words.
func (s *suite) checkBlock(b philox.Block, words [2]uint32) {
	s.Helper()
	for k, word := range words {
		if b.IsNormal() {
			s.nearAll(s.drawn(flow.Normal, b.Draw(k)), []float64{philox.Quantile(word)}, philox.NormalTolerance, 0)
		} else {
			gives(s, s.drawn(flow.Uniform, b.Draw(k)), float32(word>>8)/(1<<24))
		}
	}
}

func randomNumbers(s *suite) {
	for _, n := range []int{0, 1, 65, 4097, 140001} {
		seed := s.random.Uint64()
		uniform := generate(n, func(i int) float32 { return drawAt(i, seed).Uniform() })
		normal := generate(n, func(i int) float64 { return drawAt(i, seed).Normal() })
		gives(s, flow.Uniform(n, seed).On(s.backend), uniform...)
		s.nearAll(flow.Normal(n, seed).On(s.backend), normal, philox.NormalTolerance, 0)
		if n > 1<<16 {
			same(s, "chunks", inChunks(s, flow.Uniform(n, seed).On(s.backend)), uniform)
			gives(s, s.stream(uniform, 999).Map("x - y", flow.Vars{"y": flow.Uniform(n, seed)}), make([]float32, n)...)
		}
	}
	for name, from := range map[string]generator{"uniform": flow.Uniform, "normal": flow.Normal} {
		fails(s, from(-1, 1).On(s.backend), flow.ErrShape)
		complains(s, "a negative length", from(-1, 1).On(s.backend).Collect, name)
		if tooMany := int64(1<<32 + 1); bits.UintSize == 64 {
			fails(s, from(int(tooMany), 1).On(s.backend).Sum(), flow.ErrOverflow)
		}
	}
}

// randomTails visits words that no sample would hold: both ends, the middle, and each size of gap from those.
func randomTails(s *suite) {
	check := func(word uint32, isNormal bool) {
		other := uint32(0)
		for philox.BlockOf(word, other).IsNormal() != isNormal {
			other++
		}
		s.checkBlock(philox.BlockOf(word, other), [2]uint32{word, other})
	}
	check(0, false)
	check(math.MaxUint32, false)
	for shift := range 32 {
		gap := uint32(1)<<shift - 1
		for _, word := range []uint32{gap, ^gap, 1<<31 + gap/3} {
			check(word, true)
		}
	}
}

// randomDistributions is the test of Kolmogorov and Smirnov, which a true sample fails once in 1500 times.
func randomDistributions(s *suite) {
	const n = 200_000
	check := func(name string, from generator, shareBelow func(x float64) float64) {
		largestGap := 0.0
		for i, x := range slices.Sorted(slices.Values(collect(s, from(n, 7).On(s.backend)))) {
			largestGap = max(largestGap, math.Abs(shareBelow(float64(x))-float64(i)/n))
		}
		if largestGap*math.Sqrt(n) > 2 {
			s.Errorf("the distribution of %s is off by %.2g", name, largestGap)
		}
	}
	check("Uniform", flow.Uniform, func(x float64) float64 { return x })
	check("Normal", flow.Normal, func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 })
}

// randomIsIndependent counts pairs in a grid, so it sees more than a correlation would.
func randomIsIndependent(s *suite) {
	const n, side = 1 << 16, 16
	uniform := func(seed uint64) []float32 { return collect(s, flow.Uniform(n+1, seed).On(s.backend)) }
	base, shares := uniform(0), collect(s, flow.Normal(n, 0).On(s.backend))
	for i, x := range shares {
		shares[i] = float32(math.Erfc(-float64(x)/math.Sqrt2) / 2)
	}
	others := map[string][]float32{"the next element": base[1:], "Normal": shares}
	for _, seed := range []uint64{1, 2, 1 << 31, 1 << 32, 1<<32 + 1, 1 << 63, philox.KeyStep} {
		others[fmt.Sprint("the seed ", seed)] = uniform(seed)
	}
	for name, other := range others {
		var counts [side * side]float64
		for i := range n {
			counts[int(base[i]*side)*side+min(int(other[i]*side), side-1)]++
		}
		const expected, freedom = n / (side * side), side*side - 1
		chiSquared := 0.0
		for _, count := range counts {
			chiSquared += (count - expected) * (count - expected) / expected
		}
		if math.Abs(chiSquared-freedom) > 5*math.Sqrt(2*freedom) {
			s.Errorf("beside %s, chi squared is %.0f for %d degrees of freedom", name, chiSquared, freedom)
		}
	}
}

func randomFuses(s *suite) {
	s.compilesNothing("new seeds and lengths", func(k int) {
		n, seed := 50_000+37*k, uint64(k)*0x123456789abcdef
		xs := s.uniform(n, -1, 1)
		noise := flow.Vars{"u": flow.Uniform(n, seed), "z": flow.Normal(n, seed+1)}
		got := s.floats(xs...).Map("x * u + z", noise).Sum()
		s.isOnePass(got.To(new(float32)))
		want, magnitude := sum(generate(n, func(i int) float64 {
			return float64(xs[i])*float64(drawAt(i, seed).Uniform()) + drawAt(i, seed+1).Normal()
		}))
		s.near("the sum", get(s, got), want, 1e-6*magnitude)
	})
	s.isOnePass(flow.Normal(1<<30, 1).On(s.backend).Sum().To(new(float32)))
	s.isOnePass(flow.Normal(1<<20, 1).On(s.backend).Rows(64).Sum().To(new([]float32)))
}
