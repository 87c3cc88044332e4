package conformance

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

var shaderLanguageTests = []test{
	{"ShaderOverrides", shaderOverrides}, {"ShaderComparesNaN", shaderComparesNaN},
	{"ShaderPaysForTurnsTaken", shaderPaysForTurnsTaken}, {"FunctionPaysForTurnsTaken", functionPaysForTurnsTaken},
	{"ShaderWorkgroupSizes", shaderWorkgroupSizes},
}

// floatShader has the bindings xs and out, and the body of an entry point that knows its lane.
func (s *suite) floatShader(declarations, workgroupSize, body string) *flow.Shader {
	s.Helper()
	return s.shader(declarations + `
		@group(0) @binding(0) var<storage> xs: array<f32>;
		@group(0) @binding(1) var<storage, read_write> out: array<f32>;
		@compute @workgroup_size(` + workgroupSize + `)
		fn main(@builtin(local_invocation_index) lane: u32) {` + body + "}")
}

func (s *suite) oneWorkgroup(shader *flow.Shader, outLen int, vars flow.Vars) flow.Flow[float32] {
	return flow.Dispatch[float32](shader, [3]int{1, 1, 1}, outLen, vars).On(s.backend)
}

func shaderOverrides(s *suite) {
	shader := s.floatShader(`override width = 2u; override last = width - 1u;
		override gain: f32 = 1; override negates = false; var<workgroup> tile: array<f32, width>;`, "width", `
		tile[last - lane] = gain * xs[lane];
		workgroupBarrier();
		out[lane] = select(tile[lane], -tile[lane], negates);`)
	with := func(vars flow.Vars) flow.Flow[float32] {
		vars["xs"] = []float32{1, 2, 3, 4}
		return s.oneWorkgroup(shader, 4, vars)
	}
	for range 2 {
		gives(s, with(flow.Vars{}), 2, 1, 0, 0)
		gives(s, with(flow.Vars{"gain": 10}), 20, 10, 0, 0)
		gives(s, with(flow.Vars{"gain": float32(0.5), "width": uint32(3)}), 1.5, 1, 0.5, 0)
		gives(s, with(flow.Vars{"width": 4, "negates": true}), -4, -3, -2, -1)
	}
	for want, vars := range map[string]flow.Vars{
		"`width` is u32, but Vars gives it the float64 2.5": {"width": 2.5},
		"`negates` is bool":      {"negates": 1},
		"-1":                     {"width": -1},
		"declare a var<uniform>": {"gain": s.floats(1).Sum()},
		"spells it Gain":         {"Gain": 1},
		"spells it Out":          {"Out": []float32{1, 2, 3, 4}},
	} {
		if err := with(vars).Err(); err == nil || !strings.Contains(err.Error(), want) {
			s.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func shaderComparesNaN(s *suite) {
	holds := []string{"x != x", "x != xs[1]", "x != 1.0", "!(x == x)", "copied != copied", "all(vec2(x) != vec2(x))"}
	never := []string{"x == x", "x <= x", "x >= x", "x < x", "x > xs[1]", "x <= 1.0", "xs[1] != xs[1]"}
	body, want := "let x = xs[0]; var copied = x;", make([]float32, len(holds)+len(never))
	for k, comparison := range append(holds, never...) {
		body += fmt.Sprintf("out[%d] = f32(%s);", k, comparison)
		if k < len(holds) {
			want[k] = 1
		}
	}
	vars := flow.Vars{"xs": []float32{float32(math.NaN()), 1}}
	gives(s, s.oneWorkgroup(s.floatShader("", "1", body), len(want), vars), want...)
}

// shortTurns holds functions that give 200 for an x of 1. The bounds of their loops multiply to more than the budget.
func shortTurns() (sources []string) {
	for _, inner := range []string{
		"for (var k = 0; k < 10000; k++) { if f32(k) >= x { break; } n += 1.0; }",
		"n += first(x);",
		"n += 1.0; if x > 1.0 { for (var k = 0; k < 10000; k++) { n = n * x + 1.0; } }",
	} {
		for _, outer := range []string{"for (var a = 0; a < 200; a++)", "while n < 200.0"} {
			sources = append(sources, `fn first(x: f32) -> f32 {
				for (var k = 0; k < 10000; k++) { if f32(k) >= x { return f32(k); } }
				return 0.0;
			}
			fn f(x: f32) -> f32 { var n = 0.0; `+outer+" {"+inner+"} return n; }")
		}
	}
	return sources
}

func shaderPaysForTurnsTaken(s *suite) {
	for _, source := range shortTurns() {
		shader := s.floatShader(source, "1", "out[0] = f(xs[0]);")
		gives(s, s.oneWorkgroup(shader, 1, flow.Vars{"xs": []float32{1}}), 200)
	}
}

func functionPaysForTurnsTaken(s *suite) {
	sources := shortTurns()
	for _, source := range sources {
		gives(s, s.floats(1).Map("f(x)", flow.MustDefine(source)), 200)
	}
	for _, source := range []string{sources[0], sources[4]} { // which now take all their turns
		fails(s, s.floats(1e6).Map("f(x)", flow.MustDefine(source)), flow.ErrLoop)
	}
}

func shaderWorkgroupSizes(s *suite) {
	const search = `var k = 0; while xs[k] <= 2.0 { k++; }
		if lane == 0u { found = xs[k]; }
		while workgroupUniformLoad(&found) == 0.0 {}
		if lane < 2u { out[0] = found + select(0.0, xs[lane - 2u], lane >= 2u); }`
	for _, size := range []string{"1", "4", "12", "10, 10", "1, 3, 5", "64", "1, 1024"} {
		shader := s.floatShader("var<workgroup> found: f32;", size, search)
		got, err := s.oneWorkgroup(shader, 1, flow.Vars{"xs": []float32{0, 1, 2, 3}}).Collect(s.Context())
		if size == "1, 1024" && errors.Is(err, errors.ErrUnsupported) {
			continue
		}
		s.check(err)
		s.equal("workgroups of "+size, got, []float32{3})
	}
}
