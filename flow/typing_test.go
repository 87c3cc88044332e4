package flow_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/millrace-go/millrace/flow"
)

func wantOnly[T comparable](t *testing.T, what string, f flow.Flow[T], want T) {
	t.Helper()
	if got, err := f.Collect(t.Context()); err != nil || len(got) != 1 || got[0] != want {
		t.Errorf("%s gives %v and the error %v, want %v", what, got, err, want)
	}
}

func wantOverflow[T any](t *testing.T, what string, f flow.Flow[T]) {
	t.Helper()
	if got, err := f.Collect(t.Context()); !errors.Is(err, flow.ErrOverflow) {
		t.Errorf("%s gives %v and the error %v, want ErrOverflow", what, got, err)
	}
}

// wantEach maps one element with each expression.
func wantEach[T comparable](t *testing.T, x T, vars flow.Vars, want map[string]T) {
	t.Helper()
	for text, result := range want {
		wantOnly(t, text, flow.From([]T{x}).Map(text, vars), result)
	}
}

func TestGoFloatsInAStepOnFloat64(t *testing.T) {
	vars := flow.Vars{"t0": 1.7e9, "t1": 1.7e9 + 1, "tiny": 1e-60, "huge": 1e100, "n": 1_700_000_000}
	wantEach(t, 0.0, vars, map[string]float64{
		"select(x, x + 1, t0 < t1)": 1, "let d = t1 - t0; select(0, x + d, d > 0)": 1,
		"f64(tiny > 0)": 1, "f64(huge > 0)": 1, "f64(bool(tiny))": 1, "f64(isInf(huge))": 0, "f64(n < t1 * 1)": 1,
		"f64(i64(t1 + 2))": 1.7e9 + 3, "f64(i32(t1))": 1.7e9 + 1, "distance(vec2(t0, 0), vec2(t1, 0))": 1,
		"modf(t1 + 0.5).fract": 0.5, "f64(all(vec2(t0) < vec2(t1)))": 1, "f64(f32(x) + length(vec2(3, 4)))": 5,
	})
	wantOnly(t, "a result of f64", flow.MapTo[float64](flow.Range(1), "f64(t0 < t1)", vars), 1)
	wantOnly(t, "a field of f64", flow.MapTo[bool](flow.From([]pair[float64]{{}}), "t0 < t1", vars), true)
}

func TestGoFloatsCastToWideIntegers(t *testing.T) {
	vars := flow.Vars{"a": -1.7e9 - 1.5, "huge": 1e100, "nan": math.NaN()}
	wantEach(t, 0, vars, map[string]int64{
		"i64(a)": -1_700_000_001, "i64(u64(a))": 0, "i64(huge)": 1<<63 - 1<<10, "i64(nan)": 0,
		"i64(u64(huge))": -1 << 11,
	})
}

func TestGoIntegersWaitForTheirContext(t *testing.T) {
	vars := flow.Vars{"d": time.Minute, "lo": -2_000_000_000, "hi": 2_000_000_000, "k": 40}
	wantEach(t, time.Hour, vars, map[string]time.Duration{
		"let w = 2 * d; x / w": 30, "let w = 2 * d; x / i64(w)": 30, "let span = hi - lo; i64(span)": 4e9,
		"select(0, x, d > 0 && x > d)": time.Hour, "let m = 1 << k; m": 1 << 40, "i64((d << 20) > d)": 1,
		"let w = d * select(1, 2, x > 0); i64(w)": 2 * time.Minute, "i64(bool(d - 1))": 1,
		"let w = d; let twice = w + w; x - twice + i64(w > 1)": 58*time.Minute + 1,
	})
	doubled := "let a0 = k;"
	for n := range 50 {
		doubled += fmt.Sprintf("let a%d = a%d + a%[2]d;", n+1, n)
	}
	wantEach(t, 0, vars, map[string]int64{doubled + "a50 + i64(a50 > 0) + i64(f32(a50))": 80<<50 + 1})
}

func TestGoIntegersIn32Bits(t *testing.T) {
	vars := flow.Vars{"a": 100_000, "b": -3, "top": 31, "least": math.MinInt32, "big": int64(1) << 40}
	wantEach(t, -1, vars, map[string]int32{
		"x + a * a / a": 99_999, "(a * a + 7) % 10": 7, "x & (1 << top)": math.MinInt32,
		"(1 << top) - 1":             math.MaxInt32,
		"let d = a + b; i32(u32(d))": 99_997, "let d = b; i32(u32(d))": -3, "countLeadingZeros(a + 1)": 15,
		"let h = a * a; i32(u32(h))": 10_000_000_000 % (1 << 32), "big - (big - 5)": 5, "select(a * a, 2, x < 0)": 2,
		"let h = b / 2; i32(f32(h) * 10)": -10, "~b + -b": 5, "i32(u32(select(0, 1, x < 0) - b))": 4,
	})
	x := flow.From([]int32{1})
	for _, text := range []string{
		"x + a * a", "let w = a * a; x + w", "i32(a * a)", "-least", "abs(least)", "least / (b + 2)", "a << 20",
		"vec2(a * a, 1).x", "array(1, 2)[a * 65536 * 65536]", "i32(big * big > 0)", "i32(i64(big * big))",
		"i32(f32(a << 20))", "x ^ (a * a)", "a * select(1, 100000, x > 0)",
	} {
		wantOverflow(t, text, x.Map(text, vars))
	}
	_, err := x.Map("x + a * a", vars).Sum().Get(t.Context())
	wantMessage(t, err, `in Map("x + a * a"), arithmetic on Go integers outgrows`)
	_, err = flow.From([]int32{1, 2}).Reduce("max(max(a, b), n * n)", flow.Vars{"n": 100_000}).Get(t.Context())
	wantMessage(t, err, "arithmetic on Go integers outgrows")
}

func TestComparisonsOfGoIntegersAreExact(t *testing.T) {
	numbers := []any{
		0, 1, -1, 7, -7, int64(1) << 31, int64(1)<<32 - 1, int64(-1) << 32, int64(1)<<32 + 1, int64(3037000500),
		int64(math.MaxInt64), int64(math.MinInt64), uint64(1), uint64(1) << 63, uint64(math.MaxUint64),
	}
	whole := func(n any) *big.Int {
		z, _ := new(big.Int).SetString(fmt.Sprint(n), 10)
		return z
	}
	pick := func(order int) func(z, a, b *big.Int) *big.Int {
		return func(_, a, b *big.Int) *big.Int {
			if a.Cmp(b) == order {
				return a
			}
			return b
		}
	}
	for text, op := range map[string]func(z, a, b *big.Int) *big.Int{
		"a + b": (*big.Int).Add, "a - b": (*big.Int).Sub, "a * b": (*big.Int).Mul, "a / b": (*big.Int).Quo,
		"a % b": (*big.Int).Rem, "a & b": (*big.Int).And, "a | b": (*big.Int).Or, "a ^ b": (*big.Int).Xor,
		"min(a, b)": pick(-1), "max(a, b)": pick(1),
		"a << 31": func(z, a, _ *big.Int) *big.Int { return z.Lsh(a, 31) },
		"a >> 33": func(z, a, _ *big.Int) *big.Int { return z.Rsh(a, 33) },
		"-abs(a)": func(z, a, _ *big.Int) *big.Int { return z.Neg(z.Abs(a)) },
		"~a":      func(z, a, _ *big.Int) *big.Int { return z.Not(a) },
		"sign(a)": func(_, a, _ *big.Int) *big.Int { return big.NewInt(int64(a.Sign())) },
	} {
		for _, a := range numbers {
			for _, b := range numbers[1:] {
				want, what := op(new(big.Int), whole(a), whole(b)), fmt.Sprint(text, " of ", a, " and ", b)
				vars := flow.Vars{"a": a, "b": b, "size": new(big.Int).Abs(want).Uint64(), "s": want.Sign()}
				compared := "let r = " + text + "; vec2(i32(r == s * size), i32(r > b) - i32(r < b))"
				if got := flow.MapTo[[2]int32](flow.Range(1), compared, vars); want.BitLen() > 64 {
					wantOverflow(t, what, got)
				} else {
					wantOnly(t, what, got, [2]int32{1, int32(want.Cmp(whole(b)))})
				}
			}
		}
	}
}

func TestGoIntegersBesideGoFloats(t *testing.T) {
	vars := flow.Vars{"n": 999_999_999, "two": 2, "limit": 1e9, "nearly": 2.99999999, "nan": math.NaN()}
	wantEach(t, 0, vars, map[string]float32{
		"f32(n < 1e9)": 1, "f32(limit > n)": 1, "f32(n + 1 == limit)": 1, "f32(n < 999999999.5)": 1,
		"f32(two == nearly)": 0, "f32(two < nearly)": 1, "f32(-two > -2.5)": 1, "f32(two > nan)": 0,
		"f32(n * n * n > 1e26)": 1, "f32((two + 1) / 2 > 1.2)": 1, "f32(n < 1e30)": 1,
	})
}

func TestAUint64KeepsItsType(t *testing.T) {
	for _, n := range []uint64{3, 1 << 62, 1 << 63, math.MaxUint64} {
		vars := flow.Vars{"n": n}
		wantEach(t, 1, vars, map[string]float32{
			"x * n": float32(n), "f32(n)": float32(n), "f32(n % 7)": float32(n % 7),
		})
		wantEach(t, 5, vars, map[string]uint64{
			"x ^ n": 5 ^ n, "u64(n / 3)": n / 3, "u64(u32(n >> 32))": n >> 32, "bitcast<u64>(n)": n, "u64(n > 0)": 1,
			"let s = n; x * s + u64(s)": 6 * n,
		})
	}
	wantOverflow(t, "as i64", flow.From([]int64{0}).Map("x + n", flow.Vars{"n": uint64(1) << 63}))
	wantOverflow(t, "as i32", flow.From([]int32{0}).Map("x + n", flow.Vars{"n": uint64(math.MaxUint64)}))
}

func wantMessage(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

type (
	pair[T any] struct{ First, Second T }
	step        struct{ From, To, By float32 }
	vec3        struct{ X, Y, Z float32 }
	Base        struct{ ID, Kind int32 }
	Tagged      struct{ Kind, Tag int32 }
	order       struct {
		Base
		Tagged
		Tag   int32
		Range pair[float32]
	}
)

func TestAdviceOnTypes(t *testing.T) {
	ints, pairs, orders := flow.From([]int32{1}), flow.From([]pair[float32]{{}}), flow.From([]order{{}})
	lib := flow.MustDefine(`
		struct Swapped { second: f32, first: f32 }
		struct Outer { inner: Swapped, other: Swapped }
		fn gap(p: Swapped) -> f32 { return p.second - p.first; }
		fn gapAt(t: ptr<storage, array<Outer>>) -> f32 { return gap(t[0].inner); }
		fn head(t: ptr<storage, array<f32>>) -> f32 { return t[0]; }`)
	_, unknownType := flow.Define("fn f(q: Q) -> f32 { return q.A; }")
	const swapped = "fields are matched in order, and `"
	for _, c := range []struct {
		err  error
		want string
	}{
		{flow.MapTo[int64](ints, "x * x").Err(), "operands with i64(...), so that the arithmetic is not done in i32\n"},
		{flow.MapTo[int64](ints, "let y = x * x; y").Err(), "convert the operands"},
		{flow.MapTo[int64](ints, "x").Err(), "wrap it in i64(...)\n"},
		{flow.MapTo[uint8](flow.Range(1), "1.5").Err(), "wrap it in u32(...)\n"},
		{flow.PairsTo[int64](ints.Rows(1), ints.Rows(1), "x * y").Err(), "not done in i32\n"},
		{flow.MapTo[int64](ints, "x * x + 1li").Err(), "i64(...), operand by operand"},
		{flow.MapTo[pair[int64]](ints, "pair(x * x, 0)").Err(), "i64(...), operand by operand"},
		{flow.MapTo[pair[int64]](ints, "x").Err(), "with pair(...)"},
		{flow.MapTo[float32](pairs, "gap(x)", lib).Err(), swapped + "First` has different positions"},
		{pairs.Map("Swapped(1, 2)", lib).Err(), swapped + "second`"},
		{pairs.Map("select(x, Swapped(), true)", lib).Err(), swapped},
		{ints.Map("i32(gapAt(&t))", lib, flow.Vars{"t": []pair[pair[float32]]{{}}}).Err(), swapped},
		{ints.Map("i32(head(&t))", lib, flow.Vars{"t": []float64{1}}).Err(), "flow.As"},
		{unknownType, "declare a struct with the same fields"},
		{ints.Map("u8(x)").Err(), "narrow types are read as u32"},
		{ints.Map("int16(x)").Err(), "narrow types are read as i32"},
		{flow.MapTo[int32](orders, "x.Kind").Err(), "write .Base.Kind or .Tagged.Kind"},
		{flow.MapTo[float32](orders, "x.First").Err(), "did you mean `Range.First`?"},
		{flow.From([]step{{}}).Map("step(1)").Err(), "the Go type `step` takes (f32, f32, f32)"},
		{flow.MapTo[float32](flow.From([]vec3{{}}), "length(vec3(1, 2, 3))").Err(), "the Go type `vec3` hides WGSL's"},
	} {
		wantMessage(t, c.err, c.want)
	}
}

func TestNamesOfGoStructs(t *testing.T) {
	wantEach(t, step{1, 2, 3}, nil, map[string]step{"step(x.To, step(x.From, x.To), 0)": {2, 1, 0}})
	wantEach(t, vec3{3, 4, 0}, nil, map[string]vec3{"vec3(length(vec3(vec2(x.X, x.Y), 0)), 1, 2)": {5, 1, 2}})
	pairs := flow.From([]pair[float32]{{1, 2}})
	wantOnly(t, "a generic struct", pairs.Map("pair(x.Second, x.First)"), pair[float32]{2, 1})
	whole := flow.MapTo[pair[int32]](pairs, "pair(i32(pair(x.Second, 0).First), 7)")
	wantOnly(t, "two instances", whole, pair[int32]{2, 7})
	orders := flow.From([]order{{Base: Base{ID: 1}, Tagged: Tagged{Tag: 20}, Tag: 300}})
	promoted := flow.MapTo[int32](orders, "x.ID + x.Tagged.Tag + x.Tag + y[0].ID", flow.Vars{"y": orders})
	wantOnly(t, "promoted fields", promoted, 322)
}
