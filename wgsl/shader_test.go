package wgsl

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// withMain returns a shader with some declarations, a body for its entry point, and what those often need.
func withMain(declarations, body string) string {
	return declarations + `
		@compute @workgroup_size(64)
		fn main(@builtin(local_invocation_index) k: u32, @builtin(workgroup_id) group: vec3u) {
		` + body + `}
		@group(9) @binding(0) var<storage, read_write> out: array<u32>;
		@group(9) @binding(1) var<storage> in: array<u32>;
		var<workgroup> cell: u32;`
}

func checkShader(t *testing.T, source string) *Shader {
	t.Helper()
	s, err := CheckShader(source)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// expectError checks that a shader is refused with a message, and a caret under the text that follows a ‸.
func expectError(t *testing.T, marked, want string) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "‸")
	lines := strings.Split(before, "\n")
	place := fmt.Sprintf("%d:%d: ", len(lines), len(lines[len(lines)-1])+1)
	_, err := CheckShader(before + after)
	if got := message(err); !strings.HasPrefix(got, place) || !strings.Contains(got, want) {
		t.Errorf("%.300s\n got %s\nwant %s%s", marked, got, place, want)
	}
}

func TestShaderDeclarationErrors(t *testing.T) {
	const bound = "@group(0) @binding(0) "
	for declarations, want := range map[string]string{
		"enable ‸clip_distances;":                              "unknown extension",
		"enable ‸cooperative_matrices;":                        "cannot be kept in bounds",
		"var<private> x: ‸f16;":                                "needs `enable f16;`",
		"‸@fragment fn f() {}":                                 "only compute shaders",
		bound + "‸var image: texture_2d<f32>;":                 "textures and samplers are not supported",
		"var<storage> ‸data: array<f32>;":                      "needs a @group and a @binding",
		bound + "var<storage, ‸write> data: f32;":              "`read` or `read_write`",
		bound + "var<storage> data: ‸array<bool>;":             "a bool has no layout",
		bound + "var<uniform> data: ‸array<f32>;":              "only storage can hold an array without a size",
		bound + "var<uniform> data: ‸atomic<u32>;":             "atomics lie in storage or workgroup memory",
		bound + "var<storage> data: ‸atomic<f32>;":             "an atomic holds an integer",
		bound + "var<storage> ‸data: atomic<u64>;":             "an atomic holds a u32 or an i32",
		bound + "var<storage> ‸data: array<array<f32, 5000>>;": "at most 4096 scalars",

		bound + "var<storage> ‸s: S; struct S { n: u32, a: array<u32> }": "a binding of its own",

		"var<push_constant> ‸p: u32;":                "declare a var<uniform>",
		"var<workgroup> w: u32 = ‸1;":                "cannot be given a value",
		"var<workgroup> w: ‸array<f32, 1000000000>;": "at most 1073741824 bytes",
		"var<private> p: ‸atomic<u32>;":              "atomicLoad(&a)",
		"var<private> p = ‸cell;":                    "is a variable",
		"struct S { a: ‸array<f32>, n: u32 }":        "needs a fixed size",
		"struct S { ‸@align(2) a: f32 }":             "at least 4",
		"struct S { ‸@size(8) a: vec3f }":            "at least 12",
		"override ‸gain: f32;":                       "needs a default",
		"fn unused() { ‸missing(); }":                "unknown function `missing`",
		"fn f(p: ptr<storage, u32>) { *‸p = 1; }":    "`p` is read-only",
		"fn f() { ‸f(); }":                           "no recursion",
	} {
		expectError(t, withMain(declarations, ""), want)
	}
}

func TestShaderStatementErrors(t *testing.T) {
	const declarations = "var<workgroup> count: atomic<u32>; fn set(p: ptr<function, u32>) {}"
	for body, want := range map[string]string{
		"‸in[k] = 1;":                      "`in` is read-only",
		"out[k] = ‸count;":                 "atomicLoad(&a)",
		"count ‸= 1;":                      "atomicStore(&a, 0)",
		"atomicAdd(‸&cell, 1);":            "takes a pointer to an atomic",
		"atomicAdd(&count, ‸1.5);":         "expected u32",
		"‸atomicadd(&count, 1);":           "did you mean `atomicAdd`?",
		"out[k] = ‸subgroupAdd(k);":        "needs `enable subgroups;`",
		"‸set(&cell);":                     "expected ptr<function, u32>, found ptr<workgroup, u32>",
		"let all = ‸out;":                  "needs a fixed size",
		"out[k] = k ‸* 0.5;":               "cannot mix u32 and a float literal",
		"‸loop { workgroupBarrier(); }":    "never ends",
		"loop { continuing { ‸return; } }": "cannot return",
		"loop { if k > 0 { continue; } let n = k; continuing { break if ‸n > 0; } }": "skips the declaration of `n`",
	} {
		expectError(t, withMain(declarations, body), want)
	}
}

func TestEntryPointErrors(t *testing.T) {
	const head = "@compute @workgroup_size(1) "
	for source, want := range map[string]string{
		"‸fn main() {}":                                     "no entry point",
		head + "fn a() {}" + head + "fn ‸b() {}":            "one entry point, and that is `a`",
		"@compute fn ‸main() {}":                            "needs a @workgroup_size",
		"@compute @workgroup_size(8, ‸0) fn main() {}":      "from 1 to 1024",
		head + "fn ‸main() -> u32 { return 1; }":            "without a result",
		head + "fn main(‸n: u32) {}":                        "takes only builtins",
		head + "fn main(@builtin(‸position) p: vec4f) {}":   "no builtin `position`",
		head + "fn main(@builtin(workgroup_id) n: ‸u32) {}": "is vec3<u32>, not u32",

		head + "fn ‸main() { w[0] = 1; } var<workgroup> w: array<u32, 100000>;":    "400000 bytes",
		head + "fn ‸main() { w = g16(w); } var<workgroup> w: f32;" + doublings(16): "too large once",
		head + "fn ‸main() { w = g60(w); } var<workgroup> w: f32;" + doublings(60): "too large once",

		"‸" + strings.Repeat(" ", MaxLength+1): "the limit is 1048576",
	} {
		expectError(t, source, want)
	}
}

func TestBarriersMustBeReachedTogether(t *testing.T) {
	const functions = `var<private> own: u32;
		fn twice(n: u32) -> u32 { return 2 * n; }
		fn set(p: ptr<function, u32>, n: u32) { *p = n; }
		fn first(n: u32) -> u32 { if n > 0 { return 1; } return 0; }`
	for _, body := range []string{
		"if k > 0 { ‸workgroupBarrier(); }",
		"if k > 0 { return; } ‸storageBarrier();",
		"if out[0] > 0 { ‸workgroupBarrier(); }",
		"if in[k] > 0 { ‸workgroupBarrier(); }",
		"if cell + own > 0 { ‸workgroupBarrier(); }",
		"if first(k) > 0 { ‸workgroupBarrier(); }",
		"switch k { case 1: {} default: { ‸workgroupBarrier(); } }",
		"loop { ‸workgroupBarrier(); if k > 0 { break; } }",
		"loop { ‸workgroupBarrier(); continuing { break if k > 0; } }",
		"for (var n = 0; n < 4; n++) { if k > 0 { continue; } ‸workgroupBarrier(); }",
		"for (var n = 0; n < 4; n++) { if k > 0 { return; } } ‸workgroupBarrier();",
		"var n = 0u; while n < k { n++; } if n > 0 { ‸workgroupBarrier(); }",
		"var n = 0u; set(&n, k); if n > 0 { ‸workgroupBarrier(); }",
		"_ = k > 0 && ‸workgroupUniformLoad(&cell) > 0;",
	} {
		expectError(t, withMain(functions, body), "together, or the device can hang")
	}
	for _, body := range []string{
		"if group.x > in[arrayLength(&out)] { return; } workgroupBarrier();",
		"if k > 0 { out[k] = 1; } workgroupBarrier();",
		"for (var n = 0u; n < k; n++) { if n > 2 { break; } } workgroupBarrier();",
		"switch k { case 1: { break; } default: {} } workgroupBarrier();",
		"out[0] = twice(k) + first(k); if twice(group.x) > 0 { workgroupBarrier(); }",
		"cell = k; while workgroupUniformLoad(&cell) > 0 { workgroupBarrier(); }",
	} {
		checkShader(t, withMain(functions, body))
	}
}

func TestWhatAShaderExposes(t *testing.T) {
	s := checkShader(t, `enable f16;
		struct Body { at: vec3f, mass: f16, id: i64, hits: atomic<i32> }
		struct Wrapped { all: array<f64> }
		override side = 4;
		@group(2) @binding(5) var<storage, read_write> bodies: array<Body>;
		@group(0) @binding(1) var<uniform> turn: mat2x3f;
		@group(0) @binding(0) var<storage, read_write> fixed: array<vec3u, 2 * side>;
		@group(1) @binding(0) var<storage> unused: Wrapped;
		var<workgroup> tile: array<f32, 5>;
		var<workgroup> idle: array<f32, 50>;
		@compute @workgroup_size(side, 2) fn main() { bodies[fixed[0].x].at = turn[1] * tile[0]; }`)
	if s.WorkgroupSize != [3]int{4, 2, 1} || s.WorkgroupBytes != 32 || s.Needs != (Features{F16: true, I64: true}) {
		t.Errorf("got the size %v, %d bytes and the needs %+v", s.WorkgroupSize, s.WorkgroupBytes, s.Needs)
	}
	at := func(offsets ...int) (parts []Placement) {
		for _, offset := range offsets {
			parts = append(parts, Placement{Offset: offset})
		}
		return parts
	}
	bodyParts := at(0, 4, 8, 12, 16, 20, 24)
	bodyParts[3].IsHalf = true
	want := []Binding{
		{Name: "bodies", Declared: "array<Body>", IsWritten: true, IsArray: true, Stride: 32, Parts: bodyParts},
		{Name: "turn", Declared: "mat2x3<f32>", IsUniform: true, Count: 1, Stride: 32, Parts: at(0, 4, 8, 16, 20, 24)},
		{Name: "fixed", Declared: "array<vec3<u32>, 8>", IsArray: true, Count: 8, Stride: 16, Parts: at(0, 4, 8)},
		{Name: "unused", Declared: "Wrapped", IsArray: true, Stride: 8, Parts: at(0)},
	}
	if diff := cmp.Diff(want, s.Bindings, cmpopts.IgnoreFields(Binding{}, "Type", "variable")); diff != "" {
		t.Error(diff)
	}
	body := StructOf("Star", []Field{
		{Name: "At", Type: ArrayOf(F32, 3)}, {Name: "M", Type: F32}, {Name: "N", Type: I64}, {Name: "H", Type: I32},
	})
	for k, element := range []Type{body, ArrayOf(ArrayOf(F32, 3), 2), ArrayOf(U32, 3), F64} {
		for n, b := range s.Bindings {
			if got := b.Matches(element); got != (n == k) {
				t.Errorf("%s matches %s: %v", b.Name, element, got)
			}
		}
	}
}

func TestUsersNamesAreNotPrinted(t *testing.T) {
	const declarations = `struct Secret { secretField: u32 } var<private> secretVariable: Secret; // a secret
		fn secretFunction(secretParameter: u32) -> u32 { let secretLet = secretParameter; return secretLet; }`
	text := checkShader(t, withMain(declarations, "out[k] = secretFunction(secretVariable.secretField);")).WGSL(Frame{})
	if strings.Contains(strings.ToLower(text), "secret") {
		t.Error(text)
	}
}

// A builtin that drivers lack is a function of the prelude, whose primitives prelude/shader.wgsl must have.
func TestEveryBuiltinServesShaders(t *testing.T) {
	for name, forms := range overloads() {
		for _, o := range forms {
			var args []string
			for _, p := range o.Params {
				args = append(args, o.resolve(p.Type).name+"(k)")
			}
			call := fmt.Sprintf("out[k] = u32(%s(%s));", name, strings.Join(args, ", "))
			if _, err := CheckShader(withMain("", call)); err != nil {
				t.Errorf("%s: %v", call, err)
			}
		}
	}
}

func TestOperationsFollowTheLoops(t *testing.T) {
	const step = "{ out[k] += in[j]; }"
	for body, turns := range map[string]float64{
		"let j = k; " + step:                                    1,
		"for (var j = 0; j < 500; j++)" + step:                  500,
		"for (var j = 128u; j > 0u; j /= 2u)" + step:            32,
		"for (var j = 0u; j < arrayLength(&in); j++)" + step:    30000,
		"for (var a = 0; a < 10; a++) { sum(in[a], k); }":       300000,
		"while out[0] < 9u { for (var j = 0; j < 99; j++) {} }": 30000 * 100,
	} {
		s := checkShader(t, withMain("fn sum(n: u32, k: u32) { for (var j = 0u; j < n; j++)"+step+"}", body))
		if got := s.Operations([]View{{Count: 7}, {Count: 30000}}); got < 3*turns || got > 30*turns {
			t.Errorf("%s: got %v operations for %v turns", body, got, turns)
		}
	}
}
