// Package truth holds test cases for the float64 builtins, with true values from math/big.
// Where an argument is a zero, is not finite or lies outside the domain, the truth is what Go's math gives.
package truth

import (
	"fmt"
	"math"
)

// Case is an expression of the float64 values x and y, with the points at which to try it.
type Case struct {
	Expr string
	// ULPs is the error that is allowed, in units of the last place of the true value.
	ULPs float64
	X, Y []float64

	truths [][]number // for each point all that count as right; nil stands for NaN
}

const smallestNormal = 0x1p-1022

// Check returns the largest error in the results for X and Y, in ULPs, and an error if that is not allowed.
func (c Case) Check(got []float64) (worst float64, err error) {
	if len(got) != len(c.X) {
		return math.Inf(1), fmt.Errorf("%s gives %d results, want %d", c.Expr, len(got), len(c.X))
	}
	for i, truths := range c.truths {
		off := math.Inf(1)
		for _, truth := range truths {
			off = min(off, distance(got[i], truth))
		}
		if off > max(worst, c.ULPs) {
			err = fmt.Errorf("%s is %v for x = %v and y = %v, want %.20g; that is %.3g ULP off, and %v are allowed",
				c.Expr, got[i], c.X[i], c.Y[i], truths[0], off, c.ULPs)
		}
		worst = max(worst, off)
	}
	return worst, err
}

// distance is in ULPs. NaN and the sign of a zero must match. Subnormal results count as zero.
func distance(got float64, truth number) float64 {
	switch {
	case truth == nil && math.IsNaN(got):
		return 0
	case truth == nil || math.IsNaN(got):
		return math.Inf(1)
	}
	want := nearest(truth)
	switch {
	case math.Signbit(got) != math.Signbit(want):
		return math.Inf(1)
	case got == want && math.IsInf(got, 0), max(math.Abs(got), math.Abs(want)) < smallestNormal:
		return 0
	case truth.IsInf() || truth.Sign() == 0:
		return math.Inf(1)
	}
	size := abs(exactly(got))
	switch {
	case size.IsInf():
		size = ldexp(one, 1024)
	case got == 0:
		size = exactly(smallestNormal)
	}
	lastPlace := max(truth.MantExp(nil), -1021) - 53
	return math.Abs(nearest(ldexp(sub(size, abs(truth)), -lastPlace)))
}

// function is an expression with its meaning.
type function struct {
	expr  string
	ulps  float64
	plain func(x, y float64) float64
	exact func(x, y number) number // nil where plain is exact
}

func (f function) at(points []point) Case {
	c := Case{Expr: f.expr, ULPs: f.ulps}
	for _, p := range points {
		var truths []number
		for _, x := range readings(p.x) {
			for _, y := range readings(p.y) {
				truths = append(truths, f.truth(x, y))
			}
		}
		c.X, c.Y, c.truths = append(c.X, p.x), append(c.Y, p.y), append(c.truths, truths)
	}
	return c
}

// readings returns what a backend may take x for.
func readings(x float64) []float64 {
	if x != 0 && math.Abs(x) < smallestNormal {
		return []float64{x, math.Copysign(0, x)}
	}
	return []float64{x}
}

func (f function) truth(x, y float64) number {
	isSpecial := func(v float64) bool { return v == 0 || math.IsInf(v, 0) }
	switch plain := f.plain(x, y); {
	case math.IsNaN(plain):
		return nil
	case f.exact == nil, isSpecial(x), isSpecial(y), math.IsNaN(x + y), math.Abs(x) == 1 && isSpecial(plain):
		return exactly(plain)
	}
	return f.exact(exactly(x), exactly(y))
}
