package flow_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/flow"
)

func TestOpsThatAreNotAssociative(t *testing.T) {
	x, keys := flow.From([]float32{1, 2, 3}), flow.Range(3)
	vars := flow.Vars{"w": 0.9, "subtracts": true}
	for _, op := range []string{
		"0.5 * a + 0.5 * b", "a - b", "a / b", "a + b * b", "a + 1.0", "0.999 * a + b", "max(a, b) * 2.0",
		"w * a + (1.0 - w) * b", "select(a + b, a - b, subtracts)",
	} {
		for _, err := range []error{
			x.Scan(op, vars).Err(), x.Reduce(op, vars).Err(), x.Rows(3).Reduce(op, vars).Err(),
			x.ReduceBy(keys, 3, op, 0, vars).Err(),
		} {
			if !errors.Is(err, flow.ErrNotAssociative) {
				t.Errorf("%s gives the error %v", op, err)
			}
		}
	}
	const example = "op(op(1, 1), 1) is -1, but op(1, op(1, 1)) is 1"
	if err := flow.From([]int32{1}).Scan("a - b").Err(); err == nil || !strings.Contains(err.Error(), example) {
		t.Errorf("the error %v does not say that %s", err, example)
	}
	for _, op := range []string{"a * 31u + b", "(a + b) / 2u"} {
		if err := keys.Reduce(op).Err(); !errors.Is(err, flow.ErrNotAssociative) {
			t.Errorf("%s gives the error %v", op, err)
		}
	}
}

func TestOpsThatAreAssociative(t *testing.T) {
	x := flow.From([]float32{1, 2, 3})
	vars := flow.Vars{"w": 1.0, "subtracts": false, "lazy": x.Min(), "table": []float32{1}}
	for _, op := range []string{
		"a", "b", "2.0", "a + b + 0.1", "a + b - a * b", "sqrt(a * a + b * b)", "log(exp(a) + exp(b))",
		"a * b / (a + b)",
		"(a + b) / (1.0 + a * b)", "pow(pow(a, 3.5) + pow(b, 3.5), 1.0 / 3.5)", "select(b, a, isNan(b))",
		"max(a + b - 1.0, 0.0)", "round(a + b)", // on shares alone, and on whole numbers alone
		"w * a + b", "select(a + b, a - b, subtracts)", "lazy * a + b", "table[0] * a + b",
	} {
		if err := x.Scan(op, vars).Err(); err != nil {
			t.Errorf("%s gives the error %v", op, err)
		}
	}
	lib := flow.MustDefine(`fn endless(a: u32, b: u32) -> u32 { var n = a; while n != 0u { n |= b; } return n; }`)
	for _, op := range []string{
		"(a * b) % 7u", "select(a + b, a + b - 3u, a + b >= 3u)", "array(0u)[a - b]", "endless(a, b)",
	} {
		if err := flow.Range(3).Scan(op, lib).Err(); err != nil {
			t.Errorf("%s gives the error %v", op, err)
		}
	}
}

func TestConvertDoesNotRoundIntegers(t *testing.T) {
	for k, f := range []flow.Flow[float32]{
		flow.Convert[float32]([]int64{1<<24 + 1}), flow.Convert[float32]([]int32{-1<<24 - 1}),
		flow.Convert[float32]([]int64{1<<60 + 2}), flow.Convert[float32]([]int64{math.MaxInt64}),
		flow.Convert[float32]([]uint64{math.MaxUint64 - 1}), flow.Convert[float32]([]uint32{math.MaxUint32}),
		flow.Convert[float32]([]float64{1e39}),
	} {
		if got, err := f.Collect(t.Context()); !errors.Is(err, flow.ErrOverflow) {
			t.Errorf("case %d gives %v and the error %v", k, got, err)
		}
	}
	for want, f := range map[float32]flow.Flow[float32]{
		1<<24 + 2: flow.Convert[float32]([]int64{1<<24 + 2}),
		-1 << 63:  flow.Convert[float32]([]int64{math.MinInt64}),
		1 << 63:   flow.Convert[float32]([]uint64{1 << 63}),
		1 << 24:   flow.Convert[float32]([]float64{1<<24 + 1}),
	} {
		if got, err := f.Max().Get(t.Context()); got != want || err != nil {
			t.Errorf("got %v and the error %v, want %v", got, err, want)
		}
	}
}
