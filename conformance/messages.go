package conformance

import (
	"errors"
	"math"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

var messageTests = []test{{"ErrorsSayWhere", errorsSayWhere}, {"AdviceFitsTheStep", adviceFitsTheStep}}

func errorsSayWhere(s *suite) {
	x, large := of[uint32](s, 0, 1, 2, 3), of[int32](s, math.MaxInt32, 1)
	vars := flow.Vars{"long": make([]uint32, 9), "short": make([]uint32, 3)}
	fine, few := x.Map("long[x]", vars), x.Filter("x > 0u")
	endless := flow.MustDefine("fn spin(x: u32) -> u32 { var n = x; while n != 1u { n *= 2u; } return n; }")
	for _, c := range []struct {
		out  flow.Output
		kind error
		says string
	}{
		{fine.Map("long[x] + short[i]", vars).To(new([]uint32)), flow.ErrIndex,
			`Map("long[x] + short[i]"), an index lies outside short (short has 3 elements)`},
		{streamOf(s, []uint32{7}, 1).Filter("short[x] > 0u", vars).Count().To(new(int)), flow.ErrIndex,
			`the condition ("short[x] > 0u"), an index lies outside short`},
		{x.Rows(2).MapRows("long[i] + x[i + 1u]", vars).To(new([]uint32)), flow.ErrIndex,
			"outside x (x has 2 elements)"},
		{x.Map("array(1u, 2u)[x]").To(new([]uint32)), flow.ErrIndex,
			`Map("array(1u, 2u)[x]"), an index lies outside an array`},
		{x.Reduce("short[max(a, b)]", vars).To(new(uint32)), flow.ErrIndex, `Reduce("short[max(a, b)]")`},
		{flow.Pairs(x.Rows(2), x.Rows(2), "short[x]", vars).To(new([]uint32)), flow.ErrIndex, `Pairs("short[x]")`},
		{x.Rows(2).Pick(x).To(new([]uint32)), flow.ErrIndex,
			"Pick, a number lies past the last row (the matrix has 2 rows)"},
		{flow.Bincount(x, 3).To(new([]uint32)), flow.ErrIndex, "Bincount, a key is not below the number of groups, 3"},
		{large.Map("x + 0").Sum().To(new(int32)), flow.ErrOverflow,
			`Sum after Map("x + 0"), the exact result does not fit int32; Sum64`},
		{x.Filter("x > 9u").Min().To(new(uint32)), flow.ErrEmpty, "in Min"},
		{x.Map("spin(x)", endless).To(new([]uint32)), flow.ErrLoop, `Map("spin(x)")`},
		{x.Map("x + y", flow.Vars{"y": few}).To(new([]uint32)), flow.ErrShape, `in Map("x + y")`},
		{streamOf(s, upTo(4), 1).Map("x - y", flow.Vars{"y": few}).To(new([]uint32)), flow.ErrShape, `in Map("x - y")`},
		{few.Rows(2).To(new([]uint32)), flow.ErrShape, "in Rows"},
		{flow.Iterate(x, 2, func(x words) words { return x.Filter("x > 0u") }).To(new([]uint32)),
			flow.ErrShape, "in Iterate"},
	} {
		err := flow.Run(s.Context(), fine.Sum().To(new(uint32)), c.out, fine.Max().To(new(uint32)))
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "; or ") {
			s.Errorf("got the error %v, want only %q", err, c.says)
		}
	}
}

func adviceFitsTheStep(s *suite) {
	m := s.floats(1, 2, 3, 4).Rows(2)
	for says, err := range map[string]error{
		"with MapTo":     m.Flat().Map("i").Err(),
		"RowsMapTo":      m.Map("i").Err(),
		"with MapRowsTo": m.MapRows("i").Err(),
		"with PairsTo":   flow.Pairs(m, m, "k").Err(),
		"Flat()":         m.Map("n[i][j]", flow.Vars{"n": m}).Err(),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			s.Errorf("got the error %v, want one with %q", err, says)
		}
	}
}
