package truth

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

type point struct{ x, y float64 }

var specials = withNegatives(
	0, math.NaN(), math.Inf(1), math.MaxFloat64, 0x1p1023, 0x1p1022, smallestNormal, 1e-310, 1e-300, 1e-17, 0.5,
	1-0x1p-53, 1, 1+0x1p-52, 1.5, 2, 3, math.Pi, 709.78, 710.47, 1024, 0x1p24, 0x1p53-1, 0x1p53, 1e18, 1e300,
)

func withNegatives(values ...float64) (both []float64) {
	for _, x := range values {
		both = append(both, x, -x)
	}
	return both
}

// alone makes points for a function of x.
func alone(xs []float64) []point { return allPairs(xs, []float64{1}) }

func pairs(xs, ys []float64) (points []point) {
	for i, x := range xs {
		points = append(points, point{x, ys[i]})
	}
	return points
}

func allPairs(xs, ys []float64) (points []point) {
	for _, y := range ys {
		points = append(points, pairs(xs, slices.Repeat([]float64{y}, len(xs)))...)
	}
	return points
}

// sampler draws n values of each kind.
type sampler struct {
	*rand.Rand
	n int
}

func (s sampler) draw(next func() float64) []float64 {
	values := make([]float64, s.n)
	for i := range values {
		values[i] = next()
	}
	return values
}

// between gives values with all their bits, also near 0.
func (s sampler) between(lo, hi float64) []float64 {
	return s.draw(func() float64 { return (lo + (hi-lo)*s.Float64()) * (1 + 1e-9*s.Float64()) })
}

// sizes gives values of either sign, from 2^lo up to 2^hi.
func (s sampler) sizes(lo, hi int) []float64 {
	return s.draw(func() float64 {
		return math.Copysign(math.Ldexp(1+s.Float64(), lo+s.IntN(hi-lo)), s.NormFloat64())
	})
}

func (s sampler) near(centre float64) []float64 {
	values := s.sizes(-53, 0)
	for i := range values {
		values[i] += centre
	}
	return values
}

// nearRightAngles gives, for n sizes and each of the smaller ones, a float64 that lies
// unusually close to a multiple of pi / 2. They come from the continued fraction of the last place over pi / 2.
func (s sampler) nearRightAngles() []float64 {
	angles := []float64{6381956970095103 * 0x1p797} // the closest of all
	for k := range min(s.n+40, 1024) {
		lastPlace := k - 52
		if k >= 40 {
			lastPlace = s.IntN(1024) - 52
		}
		ratio := quo(ldexp(one, lastPlace+1), longPi())
		before, multiple := 0.0, 1.0
		for {
			floor, _ := ratio.Int(nil)
			ratio = quo(one, sub(ratio, new(big.Float).SetInt(floor)))
			next := math.Floor(nearest(ratio))*multiple + before
			if next >= 0x1p53 {
				break
			}
			before, multiple = multiple, next
		}
		angles = append(angles, math.Ldexp(multiple, lastPlace))
	}
	return angles
}

// powers have results over the whole range. The logarithm is hardest to get right near sqrt(2) and sqrt(1/2).
func (s sampler) powers() []point {
	points := pairs(s.between(0, 10), s.between(-10, 10))
	bases := slices.Concat(s.between(0.68, 0.74), s.between(1.35, 1.45), s.near(1), s.sizes(-1022, 1024))
	for _, x := range bases {
		y := (1450*s.Float64() - 725) / math.Log(math.Abs(x))
		points = append(points, point{math.Abs(x), y}, point{-x, math.Round(y)})
	}
	return points
}

// divisions have short and long quotients, and rests near 0.
func (s sampler) divisions() []point {
	points := pairs(s.sizes(-5, 60), s.sizes(-5, 5))
	for _, p := range pairs(s.sizes(0, 30), s.sizes(-1022, 990)) {
		points = append(points, point{p.x * p.y, p.y}, point{math.Round(p.x) * p.y, p.y})
	}
	return points
}
