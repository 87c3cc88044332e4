package conformance

import "github.com/millrace-go/millrace/flow"

// Steps of which no result needs all parts, or any.
var unneededTests = []test{
	{"UnneededCount", unneededCount},
}

func unneededCount(s *suite) {
	x := s.floats(1, 2, 3)
	shifted := x.Map("x + n", flow.Vars{"n": x.Count()})
	gives(s, shifted.Rows(1).Map("f32(i)").Flat(), 0, 1, 2)
	is(s, shifted.Count(), 3)
}
