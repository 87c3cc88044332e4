package spirv_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/internal/spirvtest"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/spirv"
)

var preserveAll = spirv.Options{PreserveF16: true, PreserveF32: true, PreserveF64: true, RoundF16: true}

func corpus(t testing.TB) map[string]string {
	paths, _ := filepath.Glob("testdata/*.wgsl")
	sources := map[string]string{}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources[filepath.Base(path)] = string(source)
	}
	return sources
}

func compileValid(t *testing.T, source string, options spirv.Options) []uint32 {
	t.Helper()
	spirvtest.Need(t)
	module, err := spirv.Compile(source, options)
	if err == nil {
		err = spirvtest.Validate(module)
	}
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func assembly(t *testing.T, source string, options spirv.Options) string {
	t.Helper()
	text, err := spirvtest.Disassemble(compileValid(t, source, options))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// matches returns the first group of each match of a pattern.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// withBody returns a shader that has an array of some type, called v.
func withBody(element, body string) string {
	return fmt.Sprintf(`enable f16; @group(0) @binding(0) var<storage, read_write> v: array<%s>;
		@compute @workgroup_size(1) fn main() { %s }`, element, body)
}

func TestCorpusIsValid(t *testing.T) {
	for name, source := range corpus(t) {
		t.Run(name, func(t *testing.T) { compileValid(t, source, preserveAll) })
	}
}

// calls returns a statement for each function, with the given arguments.
func calls(functions, arguments string) (body string) {
	for _, name := range strings.Fields(functions) {
		body += fmt.Sprintf("v[0] = %s(%s);\n", name, arguments)
	}
	return body
}

// operations returns statements that apply some operators, and each comparison, to elements of v.
func operations(element, operators string) (body string) {
	for _, op := range strings.Fields(operators) {
		body += fmt.Sprintf("v[0] %s= v[1]; v[0] %[1]s= %s(3);\n", op, element)
	}
	for _, op := range strings.Fields("== != < <= > >=") {
		body += fmt.Sprintf("v[0] = select(v[1], v[2], (v[0] %s v[1]) == (v[2] %[1]s v[3]));\n", op)
	}
	return body + "v[0] = vec3(dot(v[1], v[2]));" + calls("abs", "v[1]") + calls("min max", "v[1], v[2]") +
		calls("clamp", "v[1], v[2], v[3]")
}

// everyOperation returns shaders that, between them, apply each operator and builtin to each type.
func everyOperation() map[string]string {
	sources := map[string]string{}
	for _, float := range []string{"vec3<f16>", "vec3<f32>", "vec3<f64>"} {
		body := operations(float, "+ - * / %") +
			calls(`- sign floor ceil round trunc fract saturate sqrt inverseSqrt rounded degrees radians normalize
				exp exp2 expm1 log log2 log10 log1p erf erfc sin cos tan asin acos atan
				sinh cosh tanh asinh acosh atanh`, "v[1]") +
			calls("pow atan2 step cross reflect", "v[1], v[2]") +
			calls("fma mix smoothstep faceForward", "v[1], v[2], v[3]") + `
			v[0] = refract(v[1], v[2], distance(v[1], v[3])) * length(v[1]) * length(v[1].x);
			v[0] = ldexp(frexp(v[1]).fract, frexp(v[2]).exp) + modf(v[1]).fract + modf(v[2]).whole;
			v[0] = select(v[1], v[2], isNan(v[1]) | isInf(v[2]));
			v[0] *= transpose(mat3x3(v[1], v[2], v[3])) * determinant(mat3x3(v[1], v[2], v[3]));`
		sources[float] = withBody(float, body)
	}
	for _, integer := range []string{"vec3<u32>", "vec3<i32>", "vec3<u64>", "vec3<i64>"} {
		body := operations(integer, "+ - * / % & | ^") +
			calls("~ countOneBits reverseBits countLeadingZeros countTrailingZeros", "v[1]") +
			calls("firstLeadingBit firstTrailingBit", "v[1]") +
			`let n = vec3u(v[3]);
			v[0] = extractBits(v[1] << n, n.x, n.y) + insertBits(v[1] >> n, v[2] >> vec3(5), n.x, n.y);`
		if strings.Contains(integer, "<i") {
			body += calls("- sign", "v[1]")
		}
		sources[integer] = withBody(integer, body)
	}
	packing := calls("dot4U8Packed", "v[1], u32(dot4I8Packed(v[2], v[3]))") +
		"v[0] = bitcast<u32>(quantizeToF16(f32(v[1])));"
	for _, format := range strings.Fields("4x8unorm 4x8snorm 2x16unorm 2x16snorm 2x16float 4xU8 4xI8") {
		packing += calls("pack"+format, "unpack"+format+"(v[1])")
	}
	sources["packing"] = withBody("u32", packing)
	sources["conversions"] = withBody("u32", conversions("bool u32 i32 u64 i64 f16 f32 f64"))
	sources["standard conversions"] = withBody("u32", conversions("bool u32 i32 f32"))
	return sources
}

func conversions(types string) (body string) {
	for _, from := range strings.Fields(types) {
		for _, to := range strings.Fields(types) {
			body += fmt.Sprintf("v[0] = u32(%s(%s(v[1])));\n", to, from)
		}
	}
	return body
}

func TestEveryOperationIsValid(t *testing.T) {
	for name, source := range everyOperation() {
		t.Run(name, func(t *testing.T) { compileValid(t, source, preserveAll) })
	}
}

func TestOnlyWhatIsUsedIsDeclared(t *testing.T) {
	const unused = `@group(0) @binding(1) var<storage> doubles: array<f64>; fn never() -> i64 { return 1; }`
	for _, c := range []struct {
		element, body string
		options       spirv.Options
		want          string
	}{
		{"u32", "let unread = doubles[0] * 2; v[0] = 1;", preserveAll, "Shader"},
		{"f32", "v[0] *= v[1];", spirv.Options{PreserveF64: true}, "Shader"},
		{"f32", "v[0] *= v[1];", preserveAll, "Shader SignedZeroInfNanPreserve"},
		{"f32", "v[0] = f32(doubles[0]);", spirv.Options{}, "Float64 Shader"},
		{"u32", "v[0] = u32(u64(v[1]) >> 40);", spirv.Options{}, "Int64 Shader"},
		{"f16", "v[0] = 1;", spirv.Options{}, "Float16 Shader StorageBuffer16BitAccess"},
	} {
		got := matches(`OpCapability (\w+)`, assembly(t, withBody(c.element, c.body)+unused, c.options))
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%s: got the capabilities %v, want %s", c.body, got, c.want)
		}
	}
}

// The struct and its offsets are the example of layout in WGSL's specification.
func TestLayout(t *testing.T) {
	text := assembly(t, withBody("B", "v[0].h = 1;")+`
		struct A { u: f32, v: f32, w: vec2<f32>, x: f32 }
		struct B { a: vec2<f32>, b: vec3<f32>, c: f32, d: f32, e: A, f: vec3<f32>, g: array<A, 3>, h: i32 }`,
		spirv.Options{})
	const wantOffsets = "0 4 8 16 0 16 28 32 40 64 80 152 0"
	if got, want := strings.Join(matches(`Offset (\d+)`, text), " "), wantOffsets; got != want {
		t.Errorf("got the offsets %s, want %s", got, want)
	}
	if got, want := strings.Join(matches(`ArrayStride (\d+)`, text), " "), "24 160"; got != want {
		t.Errorf("got the strides %s, want %s", got, want)
	}
}

func TestHalfConstants(t *testing.T) {
	for literal, want := range map[string]string{
		"1": "0x1p+0", "-1h / 3h": "-0x1.554p-2", "65519.0": "0x1.ffcp+15", "2049": "0x1p+11", "2051": "0x1.008p+11",
		"0x1.8p-24": "0x1p-23", "f16(0x1p-14f)": "0x1p-14",
	} {
		text := assembly(t, withBody("f16", "v[0] = "+literal+";"), spirv.Options{})
		if got := matches(`OpConstant %half (\S+)`, text); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %v, want %s", literal, got, want)
		}
	}
}

func TestRoundedMarksItsNeighbours(t *testing.T) {
	const functions = `fn pin(x: f32) -> u32 { return bitcast<u32>(rounded(x)); }
		fn less(p: ptr<function, f32>) -> f32 { return *p - v[1]; }`
	for body, want := range map[string]string{
		"v[0] = (v[1] * v[2] + v[3] - v[1]) / v[4];":                               "",
		"v[0] = (rounded(v[1] * v[2] + v[3]) - v[1]) / v[4];":                      "OpFAdd OpFSub",
		"var x = -bitcast<f32>(pin(v[1] * v[2] + v[3])); v[0] = less(&x) / v[4]; ": "OpFAdd OpFSub",
	} {
		text := assembly(t, withBody("f32", body)+functions, spirv.Options{})
		var got []string
		for _, result := range matches(`OpDecorate (\S+) NoContraction`, text) {
			got = append(got, matches(result+` = (\w+)`, text)...)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s: %v are exact, want %s", body, got, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	spirvtest.Need(f)
	for _, source := range corpus(f) {
		f.Add(source)
	}
	for _, source := range matrixSeeds(f) {
		f.Add(source)
	}
	f.Add(withBody("vec3<i64>", operations("vec3<i64>", "% ^")))
	f.Add(withBody("f32", "var a = array(1.0, v[0]); for (var k = 0; k < 2 && a[k] > 0; k++) { v[k] = erf(a[k]); }"))
	f.Fuzz(func(t *testing.T, source string) {
		module, err := spirv.Compile(source, preserveAll)
		if err == nil {
			err = spirvtest.Validate(module)
		}
		if err != nil && !errors.As(err, new(*wgsl.Error)) {
			t.Error(err)
		}
	})
}
