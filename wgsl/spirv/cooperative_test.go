package spirv_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/millrace-go/millrace/internal/spirvtest"
	"github.com/millrace-go/millrace/wgsl"
	"github.com/millrace-go/millrace/wgsl/spirv"
)

// withMatrices returns a shader with some declarations, and a body that has a matrix of each role.
func withMatrices(declarations, body string) string {
	return `enable f16, subgroups, cooperative_matrices;
		alias L = matrix_left<f16, 16, 8>; alias R = matrix_right<f16, 8, 16>; alias S = matrix_result<f32, 16, 16>;
		@group(0) @binding(0) var<storage, read_write> out: array<f32>;
		@group(0) @binding(1) var<storage> in: array<u32>;
		var<workgroup> tile: array<f16, 128>;
		` + declarations + `
		@compute @workgroup_size(32) fn main() { var l: L; var r: R; var s: S;
		` + body + `}`
}

func everyMatrixForm(t testing.TB) string {
	source, err := os.ReadFile("testdata/matrices/every_form.wgsl")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// matrixMisuses holds the message for each shader. The caret belongs under the text that follows the ‸.
func matrixMisuses() map[string]string {
	const inFunctions = "lies in a function"
	misuses := map[string]string{
		withBody("f32", "var m: ‸matrix_left<f16, 8, 8>;"): "needs `enable cooperative_matrices;`",
		withBody("u32", "v[0] = ‸matrixLength(1);"):        "needs `enable cooperative_matrices;`",
	}
	for declarations, want := range map[string]string{
		"var<private> ‸p: S;":                              inFunctions,
		"var<workgroup> w: ‸array<S, 2>;":                  inFunctions,
		"@group(0) @binding(2) var<storage> b: ‸array<S>;": inFunctions,
		"struct Held { m: ‸L } var<private> p: Held;":      inFunctions,
		"const c = ‸S(); const_assert c[0] == 0;":          "a const is made of",
	} {
		misuses[withMatrices(declarations, "")] = want
	}
	for body, want := range map[string]string{
		"var m: ‸matrix_left<f32, 8, 8>;":          "write matrix_left<f16, rows, columns>",
		"var m: ‸matrix_result;":                   "write matrix_result<f32, rows, columns>",
		"var m: matrix_right<f16, ‸0, 8>;":         "from 1 to 256",
		"s = ‸S(1, 2);":                            "takes 1 argument",
		"s = ‸S(s);":                               "expected f32",
		"l = ‸r;":                                  "expected matrix_left<f16, 16, 8>, found matrix_right<f16, 8, 16>",
		"l = l ‸+ l;":                              "results can be added",
		"s ‸*= s;":                                 "matrixMultiplyAdd multiplies",
		"s = s ‸+ 1;":                              "cannot mix",
		"s = ‸select(s, s, in[0] > 0);":            "write an if",
		"out[0] = s[‸256];":                        "out of range",
		"out[0] = f32(matrixLength(‸1.5));":        "takes a cooperative matrix",
		"s = matrixMultiplyAdd(‸r, l, s);":         "takes a matrix_left here",
		"matrixLoad(‸l, &tile, 0, 8, false);":      "takes a pointer to a cooperative matrix",
		"matrixLoad(&l, ‸r, 0, 8, true);":          "must point to an array",
		"matrixLoad(&s, ‸&tile, 0, 8, true);":      "array of f32, u32, vec4u or vec4f, not of f16",
		"matrixLoad(&l, &tile, ‸128, 8, true);":    "out of range",
		"matrixLoad(&l, &tile, 0, ‸0.5, true);":    "expected u32",
		"matrixLoad(&l, &tile, 0, 8, in[0] ‸> 0);": "a constant bool",
		"matrixStore(‸&s, &out, 0, 16, false);":    "takes a cooperative matrix",
		"matrixStore(s, ‸&in, 0, 16, false);":      "`in` is read-only",
		"matrixStore(s, &out, 0, ‸0, false);":      "cannot be 0",
		"s = ‸matrixLoad(&s, &out, 0, 16, false);": "returns no value",

		"var own: array<f32, 256>; matrixStore(s, ‸&own, 0, 16, false);": "storage or workgroup memory",
		"s = ‸matrixMultiplyAdd(matrix_left<f16, 16, 16>(), r, s);":      "m × k, k × n and m × n",
	} {
		misuses[withMatrices("", body)] = want
	}
	return misuses
}

func matrixSeeds(t testing.TB) []string {
	seeds := []string{everyMatrixForm(t)}
	for marked := range matrixMisuses() {
		seeds = append(seeds, strings.Replace(marked, "‸", "", 1))
	}
	return seeds
}

func TestMatrixModulesAreValid(t *testing.T) {
	text := assembly(t, everyMatrixForm(t), preserveAll)
	for _, want := range []string{
		"OpMemoryModel Logical Vulkan", "RoundingModeRTE 16", "OpCooperativeMatrixMulAddKHR", "NonPrivatePointer",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the module has no %s", want)
		}
	}
	unused := strings.Replace(withMatrices("", "out[0] = 1;"), "var l: L; var r: R; var s: S;", "_ = S(1);", 1)
	if text := assembly(t, unused, spirv.Options{}); strings.Contains(text, "Vulkan") {
		t.Errorf("a module without matrices has Vulkan's memory model:\n%s", text)
	}
}

func TestMatrixMisuseHasACaret(t *testing.T) {
	for marked, want := range matrixMisuses() {
		before, after, _ := strings.Cut(marked, "‸")
		lines := strings.Split(before, "\n")
		place := fmt.Sprintf("%d:%d: ", len(lines), len(lines[len(lines)-1])+1)
		_, err := spirv.Compile(before+after, spirv.Options{})
		if got := fmt.Sprint(err); !strings.Contains(got, place) || !strings.Contains(got, want) {
			t.Errorf("‸%.40s\n got %s\nwant %s%s", after, got, place, want)
		}
	}
}

// Wherever a matrix, or what holds one, takes the place of another value, there is an error or a valid module.
func TestMatrixInAnyPlace(t *testing.T) {
	spirvtest.Need(t)
	places := strings.Fields(`-X !X ~X *X &X X.x X[0] X[in[0]] X[X] in[X] X+X X==X X<<1 1<<X X&&X X*mat2x2f() vec2f()*X
		f32(X) bool(X) vec2(X) vec2f(X,X) mat2x2(X) mat2x2(X,X) array(X,X)[in[0]] array(X,1)
		bitcast<u32>(X) bitcast<S>(X)
		abs(X) min(X,X) length(X) distance(1.0,X) dot(X,X) transpose(X) frexp(X) all(X) select(X,X,true) select(1,2,X)
		arrayLength(X) atomicLoad(X) workgroupUniformLoad(X) subgroupAdd(X) subgroupShuffle(1,X) subgroupAny(X)
		matrixLength(X) matrixMultiplyAdd(X,X,X) L(X) array<f32,X>() vec2<S>(X) atomic<S>(X)`)
	for _, place := range places {
		for _, held := range []string{"l", "s", "S()", "array(s,s)", "(&s)"} {
			body := "let x = " + strings.ReplaceAll(place, "X", held) + "; var kept = x;"
			module, err := spirv.Compile(withMatrices("", body), preserveAll)
			if err == nil {
				err = spirvtest.Validate(module)
			}
			if err != nil && !errors.As(err, new(*wgsl.Error)) {
				t.Errorf("%s: %v", body, err)
			}
		}
	}
}
