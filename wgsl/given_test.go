package wgsl

import (
	"math"
	"slices"
	"testing"

	"github.com/millrace-go/millrace/wgsl/ir"
)

// input is a name with its data: a float64 for a Real, an int for an Integer, else the parts of each element.
type input struct {
	Name
	data any
}

func double(x float64) uint64 { return math.Float64bits(x) }
func single(x float32) uint64 { return uint64(math.Float32bits(x)) }

func valueInput(name string, t Type, parts ...uint64) input {
	return input{Name{name, t, Value}, [][]uint64{parts}}
}

func (in input) part(p Param) uint64 {
	held := p.Type.Parts()[max(p.Part, 0)]
	switch data := in.data.(type) {
	case float64:
		if held.IsFloat() {
			return held.Bits(data)
		}
		return uint64(uint32(int64(data) >> (32 * p.Part)))
	case int:
		if held.IsFloat() {
			return held.Bits(float64(data))
		}
		return uint64(uint32(int64(data) >> (32 * p.Part)))
	}
	elements := in.data.([][]uint64)
	if p.Part == Length {
		return uint64(len(elements))
	}
	return elements[0][p.Part]
}

func compileWith(text string, env Env, inputs []input) (*Expr, error) {
	for _, in := range inputs {
		env.Names = append(env.Names, in.Name)
	}
	return Compile(text, env)
}

// run returns the parts of the result.
func run(t *testing.T, text string, env Env, inputs ...input) []uint64 {
	t.Helper()
	e, err := compileWith(text, env, inputs)
	if err != nil {
		t.Fatal(err)
	}
	evaluator, params := ir.NewEvaluator(e.Func), make([]uint64, len(e.Params))
	for k, p := range e.Params {
		params[k] = ir.True
		if p.Name != Wanted {
			params[k] = inputs[p.Name].part(p)
		}
	}
	for _, table := range e.Tables {
		var column []uint64
		for _, element := range inputs[table.Name].data.([][]uint64) {
			column = append(column, element[table.Part])
		}
		evaluator.Tables = append(evaluator.Tables, column)
	}
	return evaluator.Eval(params...)
}

func TestNumbersBesideAnF64(t *testing.T) {
	x, a, b, n := 1.1, 0.1, 0.7, 1<<30+1
	inputs := []input{
		valueInput("x", F64, double(x)), valueInput("i", U32, 1),
		{Name{Name: "a", Kind: Real}, a}, {Name{Name: "b", Kind: Real}, b}, {Name{Name: "n", Kind: Integer}, n},
	}
	lib := define(t, `fn series(x: f64) -> f64 {
		let terms = array(0.3, 0.1); let scale = 0.7; var sum = 0lf;
		for (var k = 0; k < 2; k++) { sum = sum * x + terms[k] * scale; }
		return sum;
	}`)
	for text, want := range map[string]float64{
		"series(a)":   (0.3*a + 0.1) * 0.7,
		"x * (n / 2)": x * float64(n) / 2, "x * (a + b)": x * (a + b), "x * sqrt(a)": x * math.Sqrt(a),
		"x + 1.0 / 3.0": x + 1.0/3, "x * pi": x * math.Pi, "x * exp(1.0)": x * math.E, "a * 2.0": 0.2, "-a": -a,
		"n * 0.1": float64(n) * 0.1, "sqrt(n)": math.Sqrt(float64(n)), "f64(n / 2)": float64(n / 2),
		"f64(n * n * n)": math.Pow(float64(n), 3), "f64(a * b)": a * b, "f64(f32(a))": float64(float32(a)),
		"x * radians(30.0)": x * math.Pi / 6, "x * select(0.1, b, x < a)": x * 0.1, "x * array(0.3, 0.1)[i]": x * 0.1,
		"let c = a * b; let d = 0.1; x * c + d": x*a*b + 0.1, "dot(vec2(a, 0.3), vec2(x))": a*x + 0.3*x,
		"0.1lf + 1e300lf * 0x1p-1000lf": 0.1 + 1e300*0x1p-1000, "1e300 * a": 1e299, "7.5lf % 2": 1.5,
		"length(vec2d(3e200, 4e200) * x)": 5e200 * x, "length(vec2(3e-200 * x, 4e-200))": math.Hypot(3*x, 4) * 1e-200,
		"cross(vec3(x, 0, 0), vec3(0, a, 0)).z": x * a, "determinant(mat2x2(x, a, 1, 1) * 2.0)": 4 * (x - a),
		"(vec2(x, 1) * transpose(mat2x2d(a, 1, b, 1))).x": x*a + b, "mix(a, b, x)": a*(1-x) + b*x,
		"trunc(-x) + ceil(x) * 10 + fract(x)": 19 + (x - 1), "step(a, x) + sign(-x) * saturate(a)": 1 - a,
		"f64(isInf(x * 1e300)) + 2 * f64(isInf(x * 1e308 * 9))": 2,
		"bitcast<f64>(bitcast<vec2u>(x) + vec2u(0, 1 << 20))":   2 * x,
		"bitcast<f64>(bitcast<i64>(x) ^ (1li << 63))":           -x, "bitcast<f64>(0x3ff0000000000000)": 1,
	} {
		got := math.Float64frombits(run(t, text, Env{Result: F64, Libs: []*Lib{lib}}, inputs...)[0])
		if !(math.Abs(got-want) <= 1e-15*math.Abs(want)) {
			t.Errorf("%s is %v, want %v", text, got, want)
		}
	}
}

func TestNumbersWithoutContextAreF32(t *testing.T) {
	a := float32(0.1)
	for text, want := range map[string]float32{
		"a * a + 1.0": float32(a*a) + 1, "let c = 16777216.0; c + 1.0 - c": 0, "f32(i32(a * 30.0))": 3,
		"f32(a == 0.1f)": 1, "length(vec2(a, 0))": a, "f32(n < 7.5) + f32(n > a) + f32(n * n > 0)": 3,
		"f32(isInf(a)) + modf(a).fract": a,
	} {
		inputs := []input{{Name{Name: "a", Kind: Real}, 0.1}, {Name{Name: "n", Kind: Integer}, 7}}
		e, _ := compileWith(text, Env{}, inputs)
		got := run(t, text, Env{}, inputs...)[0]
		if got != single(want) || e.Func.HasDoubles() {
			t.Errorf("%s is %v, want %v without doubles", text, ir.Float.Value(got), want)
		}
	}
}

func TestNumbersBesideAnI64(t *testing.T) {
	const x, n = 5<<32 + 7, -(1<<52 + 3)
	inputs := []input{
		valueInput("x", I64, 7, 5), {Name{Name: "n", Kind: Integer}, n},
		{Name{"t", I64, Array}, [][]uint64{{1, 2}, {3, 4}}},
	}
	for text, want := range map[string]int64{
		"select(0, 1 << 40, x > 0)": 1 << 40, "x & ~(1 << u32(x - 5 * (1 << 32) + 25))": 4<<32 + 7, "n << 3": n << 3,
		"i64(1 << u32(x + 33))": 1 << 40, "max(select(-1, 1, x < 0) * 5000000000, n)": -5e9,
		"x + n": x + n, "n": n, "i64(n * 3 / 2)": n * 3 / 2, "x * (n % 10)": x * (n % 10), "max(x, abs(n))": -n,
		"i64(u64(n / 2 * -1))": n / -2, "x - 9223372036854775807": x - math.MaxInt64, "i64(1e30) >> 62": 1,
		"i64(0xfffffffffffffffflu)": -1, "t[x - 21474836486]": 4<<32 + 3, "array(n, x)[x & 1]": x, "t[1lu]": 4<<32 + 3,
	} {
		parts := run(t, text, Env{Result: I64}, inputs...)
		if got := int64(parts[0] | parts[1]<<32); got != want {
			t.Errorf("%s is %d, want %d", text, got, want)
		}
	}
}

var (
	point = StructOf("Point", []Field{{Name: "At", Type: ArrayOf(F32, 3)}, {Name: "ID", Type: I64}})
	quote = StructOf("Quote", []Field{
		{Name: "Price", Type: F64}, {Name: "Size", Type: I32}, {Name: "Where", Type: point},
	})
)

func TestTypes(t *testing.T) {
	at := Field{Name: "At", Type: ArrayOf(F32, 3)}
	if again := StructOf("Point", []Field{at, {Name: "ID", Type: I64}}); again != point {
		t.Errorf("equal structs are the types %d and %d", point, again)
	}
	if other := StructOf("Point", []Field{at, {Name: "Id", Type: I64}}); other == point {
		t.Error("structs with different fields are one type")
	}
	if got := quote.Scalars(); !slices.Equal(got, []Type{F64, I32, F32, F32, F32, I64}) {
		t.Errorf("the scalars are %v", got)
	}
	want := []ir.Type{ir.Double, ir.Word, ir.Float, ir.Float, ir.Float, ir.Word, ir.Word}
	if got := quote.Parts(); !slices.Equal(got, want) {
		t.Errorf("the parts are %v", got)
	}
	if got := ArrayOf(ArrayOf(U64, 4), 2).String(); got != "array<vec4<u64>, 2>" {
		t.Errorf("the name is %s", got)
	}
}

const recordLibrary = `
	struct Spot { at: array<f32, 3>, id: i64 }
	struct Deal { price: f64, size: i32, spot: Spot }
	struct Twin { at: vec3f, id: i64 }
	fn doubled(d: Deal) -> Deal { var e = d; e.price *= 2.0; e.spot.at[1] *= 2.0; return e; }
	fn idOf(s: Spot) -> i64 { return s.id; }`

func TestRecords(t *testing.T) {
	first := []uint64{double(1.5), 2, single(3), single(4), single(5), 6, 7}
	second := []uint64{double(3), 2, single(3), single(8), single(5), 6, 7}
	inputs := []input{valueInput("x", quote, first...), {Name{"y", quote, ValueOrArray}, [][]uint64{first, second}}}
	unnamed := StructOf("", []Field{{Name: "V", Type: ArrayOf(F32, 3)}, {Name: "N", Type: I64}})
	for _, c := range []struct {
		text   string
		result Type
		want   []uint64
	}{
		{"x", quote, first},
		{"x.Price * y[1].Price", F64, []uint64{double(4.5)}},
		{"y.Where.At.zy", ArrayOf(F32, 2), []uint64{single(5), single(4)}},
		{"Quote(3, x.Size, Point(x.Where.At * vec3(1, 2, 1), x.Where.ID))", quote, second},
		{"doubled(x)", quote, second},
		{"select(x, doubled(y[0]), x.Size == 2)", quote, second},
		{"array(x, y[1])[x.Size - 1]", quote, second},
		{"idOf(x.Where)", I64, first[5:]},
		{"Twin(x.Where.At, 9)", unnamed, []uint64{single(3), single(4), single(5), 9, 0}},
		{"x.Where", unnamed, first[2:]},
		{"array(1, 2, 3)", ArrayOf(U32, 3), []uint64{1, 2, 3}},
		{"Point()", point, make([]uint64, 5)},
	} {
		env := Env{Result: c.result, Libs: []*Lib{define(t, recordLibrary)}}
		if got := run(t, c.text, env, inputs...); !slices.Equal(got, c.want) {
			t.Errorf("%s is %x, want %x", c.text, got, c.want)
		}
	}
}

func TestOnlyUsedPartsAreRead(t *testing.T) {
	names := []Name{{"x", quote, Value}, {"y", quote, Array}}
	env := Env{Names: names, Result: U32, Libs: []*Lib{define(t, recordLibrary)}}
	e, err := Compile("u32(doubled(y[x.Size]).spot.id)", env)
	if err != nil {
		t.Fatal(err)
	}
	nodes := e.Func.Nodes
	if len(nodes) != 2 || e.Params[nodes[0].Imm] != (Param{0, quote, 1}) || e.Tables[nodes[1].Imm] != (Table{1, 5}) {
		t.Errorf("the program is\n%v with %v and %v", e.Func, e.Params, e.Tables)
	}
}

func TestErrorsOfTypes(t *testing.T) {
	env := Env{Result: point, Libs: []*Lib{define(t, recordLibrary)}, Names: []Name{
		{"x", quote, Value}, {"y", quote, Array}, {"n", I64, Value}, {"s", F32, Value}, {"a", F32, Real},
		{"other", StructOf("Quote", []Field{{Name: "Bid", Type: F32}}), Value},
	}}
	for text, want := range map[string]string{
		"x.Price * n":          "1:9: `*` cannot mix f64 and i64; write f64(n)",
		"y[2].Size * x.Price":  "1:11: `*` cannot mix i32 and f64; write f64(y[2].Size)",
		"(s + 1) < x.Price":    "1:9: `<` cannot mix f32 and f64; convert the f32 with f64(...)",
		"x.Where.At * x.Price": "1:12: `*` cannot mix f32 and f64; write vec3<f64>(x.Where.At)",
		"min(n, x.Size)":       "1:1: `min` cannot mix i64 and i32; write i64(x.Size)",
		"n * 0.5": "1:3: `*` cannot mix i64 and a float literal; " +
			"write the number without its point, or write f64(n)",
		"a & 1":                "1:3: `&` does not take f32",
		"x.Price & 1":          "1:9: `&` does not take f64",
		"n << 64":              "1:3: a constant shift must be by less than 64, not 64",
		"u64(n) + -1":          "1:8: -1 does not fit in u64",
		"0xffffffffffffffff":   "1:1: 0xffffffffffffffff is too large; a u64 from 2^63 on needs the suffix lu",
		"n.low":                "1:3: i64 has no member `low`",
		"i64(1u, 2u)":          "1:1: i64(...) takes one scalar",
		"bitcast<f64>(s)":      "1:1: bitcast cannot turn f32 into f64",
		"x.price":              "1:3: Quote has no member `price`; did you mean `Price`?",
		"point(x.Where.At, n)": "1:1: unknown function `point`; did you mean `Point`?",
		"Point(x.Where.At, s)": "1:1: expected i64, found f32; convert it with i64(...)",
		"s": "1:1: the expression gives f32 where Point is needed; " +
			"construct it from its fields, with Point(...)",
		"idOf(x)": "1:1: expected Spot, found Quote; " +
			"the fields must be (array<f32, 3>, i64), not (f64, i32, Point)",
		"idOf(Twin())": "1:1: expected Spot, found Twin; " +
			"they are different structs, so construct one from the fields of the other",
		"Quote()": "1:1: two different Go types here are named `Quote`; " +
			"declare a struct with the fields that you mean in a library, and construct that",
	} {
		if _, err := Compile(text, env); message(err) != want {
			t.Errorf("%s\n got %s\nwant %s", text, message(err), want)
		}
	}
}

func TestLibrariesOfAnyScalar(t *testing.T) {
	const source = `struct Best { value: T, at: u32 }
		fn step(best: Best, x: T) -> Best {
			var total = best.value;
			for (var k = T(0); k < x; k += 1) { total += k; }
			switch i64(x) { case 3, 1 << 40: { return Best(total, best.at + 1u); } default { return best; } }
		}`
	for scalar, c := range map[string]struct{ args, want []uint64 }{
		"f64": {[]uint64{double(0.1), 7, double(3)}, []uint64{double(3.1), 8}},
		"i64": {[]uint64{1<<32 - 1, 1, 7, 3, 0}, []uint64{2, 2, 8}},
	} {
		f, err := define(t, "alias T = "+scalar+";"+source).Func("step")
		if err != nil {
			t.Fatal(err)
		}
		if got := ir.NewEvaluator(f).Eval(c.args...); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %x, want %x", scalar, got, c.want)
		}
	}
}
