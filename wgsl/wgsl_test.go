package wgsl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/wgsl/internal/syntax"
	"github.com/millrace-go/millrace/wgsl/ir"
)

var testNames = []Name{
	{"x", F32, Value}, {"n", I32, Value}, {"u", U32, Value}, {"gain", F32, Value}, {"count", I32, Integer},
	{"table", F32, Array}, {"wide", I64, Value}, {"rate", F32, Real}, {"q", quote, ValueOrArray},
}

func message(err error) string {
	var fault *Error
	if !errors.As(err, &fault) {
		return fmt.Sprint("not a *wgsl.Error: ", err)
	}
	return fmt.Sprintf("%d:%d: %s", fault.Line, fault.Column, fault.Message)
}

func TestConstants(t *testing.T) {
	for text, want := range map[string]float64{
		"1/2": 0, "1/2.": 0.5, "7 % -3": 1, "-7 / 2": -3,
		"0x1f": 31, "0x1.8": 1.5, "0x1p4f": 16, "1e3": 1000, ".5f": 0.5, "0xef": 239,
		"f32(-2147483648i + 0)": math.NaN(), "f32(1 << 40)": 1 << 40,
		"1e39 / 1e30": 1e9, "exp(100.0) / exp(99.0)": math.E,
		"f32(i32(3e9))": 1 << 31, "f32(u32(-1.0f))": 0, "f32(~0u)": 1 << 32,
		"f32(0xffffffffu + 2u)": 1, "f32(-8 >> 1u)": -4,
		"round(2.5) + round(3.5f)": 6, "7.5f % 2f": 1.5,
		"select(1, 2.5, 1 < 2)": 2.5, "f32(max(1, 2) * clamp(9, 0, 3))": 6,
		"2 + 3 * 4 - -1": 15, "1 /* a /* b */ c */ + 1 // d": 2, "const a = 1; let b = a * 0.5; b;": 0.5, "pi": math.Pi,
		"f32(select(1 < 2, 3 > 4, true))": 0, "f32(true != false)": 1, "vec3(1, 2, 3).zy.x": 3, "array(1, 2.5)[1]": 2.5,
		"f32(bitcast<u32>(1f))": 0x3f800000, "\ufeff1\r\n+\u00a01": 2, "sin(1e30f)": math.Sin(float64(float32(1e30))),
		"sign(-2) + 1.5": 0.5, "sign(1e-300)": 1, "3--2": 5, "--3 * 2---1": 5,
	} {
		e, err := Compile(text, Env{})
		switch {
		case math.IsNaN(want) != (err != nil):
			t.Errorf("%s: %v", text, err)
		case err != nil:
		case len(e.Func.Nodes) != 1 || math.Abs(ir.Float.Value(e.Func.Nodes[0].Imm)-want) > 1e-6*math.Abs(want):
			t.Errorf("%s gives\n%v want the constant %v", text, e.Func, want)
		}
	}
}

func TestExpressionErrors(t *testing.T) {
	for text, want := range map[string]string{
		"x ** 2":        "1:3: WGSL has no `**`; write pow(a, b)",
		"x**gain":       "1:4: `*` needs a pointer, not f32; for a power, write pow(a, b)",
		"x ^ 2":         "1:3: `^` is exclusive or, for integers; for a power, write pow(a, b)",
		"x > 0 ? x : 0": "1:7: WGSL has no `c ? a : b`; write select(b, a, c)",
		"n * 2.0": "1:3: `*` cannot mix i32 and a float literal; " +
			"write the number without its point, or write f32(n)",
		"x * n":         "1:3: `*` cannot mix f32 and i32; write f32(n)",
		"x * gian":      "1:5: unknown name `gian`; did you mean `gain`?",
		"x * threshold": "1:5: unknown name `threshold`; give it a value with Vars{\"threshold\": ...}",
		"sqr(x)":        "1:1: unknown function `sqr`; did you mean `sqrt`?",
		"isnan(x)":      "1:1: unknown function `isnan`; did you mean `isNan`?",
		"ln(x)":         "1:1: WGSL has no `ln`; write log(x)",
		"mod(x, 2)":     "1:1: WGSL has no `mod`; write a - b * floor(a / b)",
		"float(n)":      "1:1: WGSL has no `float`; write f32",
		"op_pin(x)": "1:1: unknown function `op_pin`; " +
			"declare it in a library, with Define, and pass that along",
		"n":       "1:1: the expression gives i32 where f32 is needed; wrap it in f32(...)",
		"sqrt(n)": "1:1: `sqrt` does not take (i32); it takes (f32) or (f64)",
		"pow(x)":  "1:1: `pow` takes 2 argument(s), not 1",
		"select(x > 0, 1, 2)": "1:18: the condition comes last, as in select(ifFalse, ifTrue, condition), " +
			"and is bool, not a whole number",
		"n + 1 << 2":           "1:7: `<<` needs parentheses when it is mixed with `+`",
		"n & 1 == 0":           "1:7: `==` needs parentheses when it is mixed with `&`",
		"n & 1 | 2":            "1:7: `|` needs parentheses when it is mixed with `&`",
		"0 < x < 1":            "1:7: comparisons do not chain; write a < b && b < c, or add parentheses",
		"true && true || true": "1:14: `||` needs parentheses when it is mixed with `&&`",
		"x > 0 and x < 1":      "1:7: write `&&` for `and`",
		"x = 1":                "1:3: `=` assigns; to compare, write `==`",
		"+x":                   "1:1: WGSL has no unary `+`; leave it out",
		"-u":                   "1:1: u32 has no negative; convert it with i32(...), or write 0 - x to wrap",
		"u + -1":               "1:3: -1 does not fit in u32",
		"n / 0":                "1:3: division by a constant zero",
		"u << 32u":             "1:3: a constant shift must be by less than 32, not 32",
		"x + 1.0 / 0.0": "1:9: this constant is +Inf; constants must be finite, " +
			"so pass it in Vars if you mean it",
		"sqrt(-1f)": "1:1: this constant is NaN; constants must be finite, " +
			"so pass it in Vars if you mean it",
		"x + 1e39": "1:3: 1e+39 does not fit in f32",
		"012": "1:1: `012` is not a number: WGSL has no leading zeros, binary or `_`, " +
			"and its suffixes are f, i, u, lf, li and lu",
		"table + x": "1:1: `table` is an array here; read an element of it, " +
			"as in table[0], or pass it as &table",
		"table[x]":       "1:7: an index must be an integer, not f32",
		"x[0]":           "1:2: f32 cannot be indexed",
		"let a = x;\n(a": "2:3: expected `)`, found the end of the text",
		"":               "1:1: expected a value, found the end of the text",
		"x − 1":          "1:3: unexpected character U+2212 '−'",
		"x /* 1":         "1:3: this comment is never closed",
	} {
		if _, err := Compile(text, Env{Names: testNames}); message(err) != want {
			t.Errorf("%s\n got %s\nwant %s", text, message(err), want)
		}
	}
}

func TestAdviceFitsTheStep(t *testing.T) {
	names := []Name{{"m", F32, Element}, {"flat", F32, Array}, {"i", U32, Value}}
	for _, c := range []struct{ text, retype, want string }{
		{"m[i][i]", "", "`m` is the element of its Rows at i and j; to read others, " +
			"pass the Flat() of those Rows and write m[row * columns + column]"},
		{"flat[i][i]", "", "`flat` takes one index, as in flat[row * columns + column]"},
		{"i", "", "wrap it in f32(...)"},
		{"i", "call MapTo", "wrap it in f32(...), or call MapTo"},
	} {
		if _, err := Compile(c.text, Env{Names: names, Retype: c.retype}); !strings.HasSuffix(message(err), c.want) {
			t.Errorf("%s\n got %s\nwant %s", c.text, message(err), c.want)
		}
	}
}

func TestErrorHasACaret(t *testing.T) {
	_, err := Compile("let a = x;\r\n\ta ** 2", Env{Names: testNames})
	if want := "wgsl:2:4: WGSL has no `**`; write pow(a, b)\n     a ** 2\n       ^"; err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

var badLibraries = map[string]string{
	"fn f() -> f32 { return g(); } fn g() -> f32 { return f(); }": "1:54: `f` calls itself, " +
		"and WGSL has no recursion; write a loop",
	"@group(0) @binding(0) var<storage> data: array<f32>;": "1:1: bindings are not supported: " +
		"pass an array as a ptr<storage, array<T>>, and a number as an argument or an override",
	"@compute @workgroup_size(64) fn main() {}": "1:1: entry points are not supported: " +
		"write a plain fn and call it from an expression",
	"fn f(t: texture_2d<f32>) {}": "1:9: textures are not supported: " +
		"pass the pixels as a slice and index it in the expression",
	"struct S { n: atomic<u32> }": "1:15: atomics are not supported: " +
		"a function sees one element; use Bincount or SumBy",
	"fn f() { workgroupBarrier(); }": "1:10: barriers and workgroups are not supported: " +
		"a function sees one element",
	"fn f(x: f32) -> f32 { if x > 0.0 { return x; } }": "1:4: `f` can reach its end without a return",
	"fn f(x: f32) { x = 1.0; }":                        "1:16: `x` cannot be changed; declare it with var",
	"fn f() { loop { } }": "1:10: this loop never ends: " +
		"it has no break or return",
	"fn f() { break; }":                          "1:10: this jump is not inside the body of a loop",
	"fn f(n: i32) { switch n { case 1: {} } }":   "1:16: a switch needs a default case",
	"fn f() -> f32 { return vec2f().z; }":        "1:32: vec2<f32> has no member `z`",
	"fn f() -> f32 { return array(1., 2.)[2]; }": "1:38: index 2 is out of range for array<f32, 2>",
	"fn f() { var a: array<f32, 100000>; }": "1:17: an array or struct can hold at most 4096 scalars; " +
		"pass a larger table as a slice",
	"fn f() { float y = 1.0; }": "1:10: WGSL declares a name with let or var, " +
		"as in `var y: f32 = 0.0;`",
	"fn f() -> f32 { return x; }": "1:24: unknown name `x`; " +
		"a library sees only its own declarations and parameters",
	"const a = b; const b = a;":                  "1:7: `a` is defined in terms of itself",
	"enable f16; fn f(x: f16) {}":                "1:21: f16 is not supported; use f32",
	"fn f(v: vec2f) { v.x = 1.0; }":              "1:18: `v` cannot be changed; declare it with var",
	"fn f() { var v = vec3f(); v.xy[0] = 1.0; }": "1:31: this is not a variable or a part of one",
	"const a = 1; fn a() {}":                     "1:17: `a` is declared twice",
	"\xff\xfef\x00n\x00": "1:1: the text is not UTF-8; " +
		"if it is a file, save it as UTF-8, not UTF-16",

	"fn f() { @if(A) {} @else {} }": "1:10: unknown attribute `@if`; if it is meant for a preprocessor, run that first",
}

func TestLibraryErrors(t *testing.T) {
	for source, want := range badLibraries {
		if _, err := Define(source); message(err) != want {
			t.Errorf("%s\n got %s\nwant %s", source, message(err), want)
		}
	}
}

func define(t *testing.T, source string) *Lib {
	t.Helper()
	lib, err := Define(source)
	if err != nil {
		t.Fatal(err)
	}
	return lib
}

func TestValidLibraries(t *testing.T) {
	for _, source := range []string{
		"diagnostic(off, derivative_uniformity); diagnostic(warning, chromium.unreachable_code,);",
		"enable f16, subgroups; requires pointer_composite_access, packed_4x8_integer_dot_product;",
		"struct S { @builtin(position) at: vec4f, " +
			"@location(0) @interpolate(flat) n: u32, @size(16) @align(16) x: f32 }",
		"fn f(n: i32) @diagnostic(off, a) { if n > 0 @diagnostic(off, a) {} loop @diagnostic(off, a) { break; } }",
		"fn f(n: i32) { switch n @diagnostic(off, a) { case 1, @diagnostic(off, a) {} default {} } }",
		"fn f(x: i32) -> i32 { var y = x--x; y--; for (; y > 0; y--) {} return y-- - --x; }",
		"fn f(p: ptr<function, f32>) -> f32 { var a = 1.0; return a**(p) + a**&a; }",
		"fn f(ptr: i32, array: i32, Ⅳ: i32) -> bool { if ptr < Ⅳ { return array < 3 && ptr > 0; } return (ptr < 1); }",
		"const N = 5; alias A = array<array<f32, 1 << 2>, N & 3>;",
		"fn f() -> f32 { var v = vec2f(); (&v).x = 1.0; (&v)[1] += 2.0; return (&v).y; }",
		"fn f(x: f32) -> f32 { var m = modf(x); if x > 1.0 { m = modf(-x); } return array(m, modf(1.5f))[1].whole; }",
	} {
		if _, err := Define(source); err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}

// doublings returns the functions g0 to gn, each of which calls the one before it twice.
func doublings(n int) string {
	source := "fn g0(x: f32) -> f32 { return x * 1.5; }"
	for k := 1; k <= n; k++ {
		source += fmt.Sprintf("fn g%d(x: f32) -> f32 { return g%d(g%[2]d(x)); }", k, k-1)
	}
	return source
}

func TestManyLargeFunctions(t *testing.T) {
	library := func(functions int) string {
		source := doublings(14)
		for k := range functions {
			source += fmt.Sprintf("fn h%d(x: f32) -> f32 { return g14(x); }", k)
		}
		return source
	}
	define(t, library(40))
	if testing.Short() {
		return
	}
	if _, err := Define(library(1000)); err == nil || !strings.Contains(err.Error(), "split it") {
		t.Errorf("got the error %v, want advice to split the library", err)
	}
}

func TestTwoLibrariesWithOneName(t *testing.T) {
	a, b := define(t, "const c = 1;"), define(t, "fn c() {}")
	if _, err := Compile("1.0", Env{Libs: []*Lib{a, b}}); message(err) != "1:4: two libraries define `c`" {
		t.Error(err)
	}
	if _, err := Compile("c", Env{Libs: []*Lib{a, a}}); err != nil {
		t.Errorf("one library, given twice: %v", err)
	}
}

func TestUsersNamesNeverReachThePrelude(t *testing.T) {
	lib := define(t, "fn exp2(x: f32) -> f32 { return 0.0; } const log2e = 5; "+
		"fn flipBy() {} fn min(a: f32) -> f32 { return a; }")
	e, err := Compile("min(exp(1f)) + exp2(9.0)", Env{Libs: []*Lib{lib}})
	if err != nil || math.Abs(ir.Float.Value(ir.NewEvaluator(e.Func).Eval()[0])-math.E) > 1e-6 {
		t.Errorf("got %v and the error %v", e, err)
	}
}

func TestLimits(t *testing.T) {
	doubling := "fn g0(x: f32) -> f32 { return sin(x); }"
	constants := "const c0 = array(1.0, 2.0);"
	for k := 1; k < 100; k++ {
		doubling += fmt.Sprintf("fn g%d(x: f32) -> f32 { return g%d(g%[2]d(x)); }", k, k-1)
		constants += fmt.Sprintf("const c%d = array(c%d, c%[2]d);", k, k-1)
	}
	inFunction := func(text string) string { return "fn f(x: f32) -> f32 { return " + text + "; }" }
	for source, want := range map[string]string{
		doubling:  "too large once its calls are inlined",
		constants: "at most 4096 scalars",
		inFunction(strings.Repeat("(", 5000) + "x" + strings.Repeat(")", 5000)): "nested more than 256 deep",
		inFunction(strings.Repeat("- ", 5000) + "x"):                            "nested more than 256 deep",
		inFunction("x" + strings.Repeat("+x", 400000)):                          "too large",
		strings.Repeat(" ", MaxLength+1):                                        "the limit is 1048576",
	} {
		if _, err := Define(source); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 600 {
			t.Errorf("%.40s: got %.700v, want a short error with %q", source, err, want)
		}
	}
}

func TestLoopLengths(t *testing.T) {
	for loop, want := range map[string]int{
		"for (var k = 0; k < 10; k++) { s += x; }":                                          11,
		"for (var k = 1.0; k < 9.0; k *= 2.0) { if s > 5.0 { break; } s += x; }":            5,
		"for (var k = 0; k < 9; k++) { for (var j = 3u; j != 0u; j--) { s = s * x + x; } }": 50,
		"while s < x { s += 1.0; }":                                                         ir.MaxTurns,
		"for (var k = 0; k < 10; k++) { if x > s { k--; } s += x; }":                        ir.MaxTurns,
	} {
		f, err := define(t, "fn f(x: f32) -> f32 { var s = 0.0; "+loop+" return s; }").Func("f")
		if err != nil || f.Turns(f.Schedule()) != want || f.Has(ir.Guard) != (want == ir.MaxTurns) {
			t.Errorf("%s: %d turns, want %d; the error is %v", loop, f.Turns(f.Schedule()), want, err)
		}
	}
}

func TestEveryPreludeFunctionChecks(t *testing.T) {
	for name, all := range overloads() {
		for _, o := range all {
			env, args := Env{}, ""
			for k, p := range o.Params {
				env.Names = append(env.Names, Name{Name: fmt.Sprint("p", k), Type: scalarType(o.resolve(p.Type))})
				args += env.Names[k].Name + ","
			}
			if _, err := Compile("f32("+name+"("+args+"))", env); err != nil {
				t.Errorf("%s%s: %v", name, o, err)
			}
		}
	}
	for name, d := range prelude() {
		takesAny := false
		for _, p := range d.Params {
			takesAny = takesAny || p.Type.Text == "any" || p.Type.Text == genericName || p.Type.Template != nil
		}
		if d.Kind != syntax.Func || takesAny { // the shared suite calls the others
			continue
		}
		lib := Lib{module: prelude()}
		if _, err := lib.Func(name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// evaluate runs an accepted program, which must end and must not panic.
func evaluate(f *ir.Func) {
	var b ir.Builder
	results, faults := b.CallChecked(f)
	f = b.Func(append(results, faults)...)
	if f.Cost(f.Schedule(), ir.MaxTurns) < 3e7 {
		evaluator := ir.NewEvaluator(f)
		evaluator.Tables = slices.Repeat([][]uint64{{1, 2}}, 1<<16)
		evaluator.Eval(make([]uint64, 1<<16)...)
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{
		"x * gain + 1.0", "let d = table[u + 1u] - x; select(d, f32(n >> 2u), d < count / 2)",
		"pow(sin(x), 3) % erf(x)",
		"(mat2x2f(x, 1, 2, 3) * vec2(x).yx)[u]", "bitcast<f32>(extractBits(u, 3u, 4u)) + frexp(x).fract",
		"array<f32, 2>(x, count)[n]",
		"f32(q.Price * sqrt(rate) + f64(wide / 1000 % count) - 1e-3lf)",
		"let p = &q[wide]; (*p).Where.At[arrayLength(&table)]",
		"select(q, Quote(rate, 1, Point()), bitcast<u64>(vec2u(u)) << u > 5lu).Where.At.x",
		"let v = vec2(rate, 2.0); (v * mat2x2(v, -v)).y",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Compile(text, Env{Names: testNames})
		if err == nil {
			evaluate(e.Func)
		} else if !errors.As(err, new(*Error)) {
			t.Errorf("%v is not a *wgsl.Error", err)
		}
	})
}

func FuzzDefine(f *testing.F) {
	for source := range badLibraries {
		f.Add(source)
	}
	for source := range badDeclarations {
		f.Add(source)
	}
	f.Add(recordLibrary + "fn f(d: Deal) -> i64 { return idOf(doubled(d).spot) / i64(d.price) >> 3u; }")
	const walker = "fn f(t: ptr<storage, Nodes>, x: f64) -> u64 { return walk(t, x) + u64(draw() * scale); }"
	f.Add(searchLibrary + walker + stateLibrary)
	f.Add(`struct S { v: vec2f, a: array<u32, N> } const N = 3; alias A = S;
		fn g(p: ptr<function, A>, k: u32) { (*p).a[k] += 1u; p.v.yx = p.v; }
		fn f(x: u32) -> f32 { var s: A; var n = 0u;
			loop { switch n % 3u { case 0u, 1u: { g(&s, n); continue; } default { if x > n { return 1.0; } } } ` +
		`continuing { n++; break if n > x; } }
			for (var k = 0; k < 4; k++) { while s.v.x < 2.0 { s.v += 1.0; } }
			return length(s.v); }`)
	f.Fuzz(func(t *testing.T, source string) {
		lib, err := Define(source)
		if err != nil && !errors.As(err, new(*Error)) {
			t.Errorf("%v is not a *wgsl.Error", err)
		}
		if err == nil {
			if program, err := lib.Func("f"); err == nil {
				evaluate(program)
			}
		}
	})
}
