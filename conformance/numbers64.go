package conformance

import (
	"math"
	"sync"

	"github.com/millrace-go/millrace/flow"
	"github.com/millrace-go/millrace/internal/dataset"
	"github.com/millrace-go/millrace/internal/truth"
)

var number64Tests = []test{{"Builtins64", builtins64}, {"NIST64", nist64}}

var builtinCases = sync.OnceValue(func() []truth.Case { return truth.Cases(200) })

func builtins64(s *suite) {
	s.needsFloat64()
	for _, c := range builtinCases() {
		if _, err := c.Check(collect(s, of(s, c.X...).Map(c.Expr, flow.Vars{"y": c.Y}))); err != nil {
			s.Error(err)
		}
	}
}

// certified is one of NIST's values, with the digits of it that NumPy 2.5.5 matches.
// Where those are fewer than 15, the rest are lost when the data is rounded to float64.
type certified struct{ value, digitsOfNumPy float64 }

func (s *suite) matches(what string, got float64, want certified) {
	s.Helper()
	digits := -math.Log10(math.Abs((got - want.value) / want.value))
	if !(digits >= want.digitsOfNumPy) {
		s.Errorf("%s is %v, with %.1f digits of %v; NumPy has %v", what, got, digits, want.value, want.digitsOfNumPy)
	}
}

func nist64(s *suite) {
	s.needsFloat64()
	for name, want := range map[string]struct{ mean, deviation certified }{
		"Lew":      {certified{-177.435, 15}, certified{277.332168044316, 15}},
		"Lottery":  {certified{518.958715596330, 15}, certified{291.699727470969, 15}},
		"Mavro":    {certified{2.001856, 15}, certified{0.000429123454003053, 13.1}},
		"Michelso": {certified{299.8524, 15}, certified{0.0790105478190518, 13.8}},
		"NumAcc1":  {certified{10000002, 15}, certified{1, 15}},
		"NumAcc2":  {certified{1.2, 15}, certified{0.1, 15}},
		"NumAcc3":  {certified{1000000.2, 15}, certified{0.1, 9.4}},
		"NumAcc4":  {certified{10000000.2, 15}, certified{0.1, 8.2}},
	} {
		x := of(s, dataset.NIST[float64](s, name)...)
		s.matches("the mean of "+name, get(s, x.Mean64()), want.mean)
		s.matches("the deviation of "+name, get(s, x.StdDev64()), want.deviation)
	}
}
