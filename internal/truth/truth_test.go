package truth

import (
	"math"
	"math/big"
	"testing"
)

func TestValuesOfMpmath(t *testing.T) {
	for _, c := range []struct {
		got  number
		want string
	}{
		{exp(exactly(700.5)), "1.6721859620674985572410360793e+304"},
		{expm1(exactly(1e-10)), "1.00000000005000003643386398581e-10"},
		{log(exactly(1e-300)), "-690.77552789821370518033834457"},
		{log1p(exactly(-0.3)), "-0.356674943938732363052309788025"},
		{sin(exactly(1e22)), "-0.852200849767188801772705893753"},
		{tan(exactly(1e300)), "1.42144882387472441236684088395"},
		{acos(exactly(0.999)), "0.044725087168733451114936389633"},
		{asinh(exactly(-2.5)), "-1.64723114637109571062485861044"},
		{tanh(exactly(0.1)), "0.0996679946249558226142770436986"},
		{erf(exactly(0.7)), "0.677801193837418442276858154351"},
		{erfc(exactly(3.99)), "0.0000000167392113645208140572752656416"},
		{erfc(exactly(4.01)), "0.0000000141969394213710511730264687232"},
	} {
		want, _, err := big.ParseFloat(c.want, 10, precision, big.ToNearestEven)
		if err != nil || math.Abs(nearest(quo(sub(c.got, want), want))) > 1e-27 {
			t.Errorf("got %.30g, want %s", c.got, c.want)
		}
	}
}

func TestDistance(t *testing.T) {
	far := math.Inf(1)
	for _, c := range []struct {
		got   float64
		truth number
		want  float64
	}{
		{1 + 5*0x1p-52, one, 5},
		{1, sub(one, exactly(0x1p-55)), 0.25},
		{math.Inf(1), exactly(math.MaxFloat64), 1},
		{0, exactly(1e-310), 0},
		{0, exactly(2 * smallestNormal), 0x1p51},
		{0, neg(whole(0)), far},
		{1, exactly(math.Inf(1)), far},
		{math.NaN(), one, far},
		{1, nil, far},
	} {
		if off := distance(c.got, c.truth); off != c.want {
			t.Errorf("%v is %v ULP from %v, want %v", c.got, off, c.truth, c.want)
		}
	}
}
