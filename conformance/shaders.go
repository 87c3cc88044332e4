package conformance

import (
	"errors"
	"slices"
	"strings"

	"github.com/millrace-go/millrace/flow"
)

var shaderTests = []test{
	{"ShaderInAChain", shaderInAChain}, {"ShaderLayouts", shaderLayouts}, {"ShaderWritesCopies", shaderWritesCopies},
	{"ShaderGrids", shaderGrids}, {"ShaderInLoops", shaderInLoops}, {"ShaderWideTypes", shaderWideTypes},
	{"ShaderFaults", shaderFaults}, {"ShaderMisuse", shaderMisuse}, {"ShaderOfRandomFunctions", randomShaders},
}

// shader skips the test on a backend that cannot run one.
func (s *suite) shader(source string) *flow.Shader {
	s.Helper()
	if !s.backend.Limits().Shaders {
		s.Skip("the backend runs no shaders")
	}
	shader, err := flow.DefineShader(source)
	s.check(err)
	return shader
}

func groupsOf64(n int) [3]int { return [3]int{(n + 63) / 64, 1, 1} }

// reversal scales xs, and reverses it through workgroup memory.
const reversal = `
@group(0) @binding(0) var<storage, read> xs: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> gain: f32;
var<workgroup> tile: array<f32, 64>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
	let n = arrayLength(&xs);
	if id.x < n { tile[63u - lane] = gain * xs[id.x]; }
	workgroupBarrier();
	if id.x < n { out[n - 1u - id.x] = tile[63u - lane]; }
}`

func reversed(xs []float32, gain float32) []float32 {
	return generate(len(xs), func(i int) float32 { return gain * xs[len(xs)-1-i] })
}

func shaderInAChain(s *suite) {
	shader := s.shader(reversal)
	reverse := func(n int, xs, gain any) flow.Flow[float32] {
		return flow.Dispatch[float32](shader, groupsOf64(n), n, flow.Vars{"xs": xs, "gain": gain}).On(s.backend)
	}
	for _, n := range []int{0, 1, 65, 20011} {
		xs := whole[float32](s, n, 1, 100)
		x := of(s, xs...)
		padded := of(s, append([]float32{-1}, xs...)...)
		for _, given := range []any{xs, x.Map("x + 0.0"), keep(s, x), padded.Skip(1), padded.Filter("x > 0.0")} {
			gives(s, reverse(n, given, 2), reversed(xs, 2)...)
		}
		once := reverse(n, x, 0.5)
		gives(s, reverse(n, once, x.Count()), reversed(reversed(xs, 0.5), float32(n))...)
		gives(s, keep(s, once).Map("4.0 * x"), reversed(xs, 2)...)
		total, _ := sum(widen(xs))
		is(s, once.Map("x + y", flow.Vars{"y": once}).Sum(), float32(total))
	}
	gives(s, reverse(3, [3]float32{1, 2, 3}, s.floats(5, 10).Max()), 30, 20, 10)
	gives(s, reverse(4, s.floats(1, 2, 3, 4).Rows(2).Transpose(), 1), 4, 2, 3, 1)
	gives(s, streamOf(s, []float32{10, 20}, 1).Map("x + r[0]", flow.Vars{"r": reverse(2, []float32{1, 2}, 1)}), 12, 22)
}

func shaderLayouts(s *suite) {
	type body struct {
		Kind uint8
		At   [3]float32
		Age  int16
	}
	type moved struct {
		Score int32
		At    [3]float32
	}
	type settings struct {
		Gain  int32
		Shift [3]float32
	}
	shader := s.shader(`struct Body { kind: u32, at: vec3f, age: i32 }
		struct Moved { score: i32, at: vec3f }
		struct Settings { gain: i32, shift: vec3f }
		@group(0) @binding(0) var<storage> bodies: array<Body>;
		@group(0) @binding(1) var<uniform> settings: Settings;
		@group(1) @binding(0) var<storage> bonus: array<i32, 3>;
		@group(1) @binding(1) var<storage, read_write> out: array<Moved>;
		@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
			if id.x >= arrayLength(&out) { return; }
			let b = bodies[id.x];
			out[id.x] = Moved(b.age * settings.gain + bonus[b.kind], b.at + settings.shift);
		}`)
	bodies := generate(1001, func(i int) body {
		return body{uint8(i % 3), [3]float32{float32(i), 1, -2}, int16(7 - i)}
	})
	want := generate(len(bodies), func(i int) moved {
		return moved{int32(3*(7-i) + 100*(i%3)), [3]float32{float32(i) + 0.5, 3, 2}}
	})
	given := settings{3, [3]float32{0.5, 2, 4}}
	for _, vars := range []flow.Vars{
		{"bodies": bodies, "settings": given, "bonus": [3]int32{0, 100, 200}},
		{
			"bodies": keep(s, of(s, bodies...)), "settings": of(s, given).Max(),
			"bonus": of[int16](s, 0, 1, 2).Map("100 * x"),
		},
	} {
		result := flow.Dispatch[moved](shader, groupsOf64(len(bodies)), len(bodies), vars).On(s.backend)
		s.equal("records", collect(s, result), want)
		s.equal("kept records", collect(s, keep(s, result)), want)
		is(s, flow.MapTo[float32](result, "x.At.y").Sum(), 3003)
		is(s, result.Count(), len(bodies))
	}
}

func shaderWritesCopies(s *suite) {
	shader := s.shader(`@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
		@group(0) @binding(1) var<storage> same: array<u32>;
		@group(0) @binding(2) var<storage, read_write> out: array<atomic<u32>>;
		@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
			keys[id.x] += 1u;
			atomicAdd(&out[keys[id.x]], 1u + same[id.x]);
		}`)
	keys, start := []uint32{0, 2, 2, 1}, []uint32{10, 10, 10, 10}
	for _, given := range []flow.Flow[uint32]{of(s, keys...), keep(s, of(s, keys...)), of(s, keys...).Map("x + 0u")} {
		vars := flow.Vars{"keys": given, "same": given}
		counts := flow.Dispatch[uint32](shader, [3]int{4, 1, 1}, 4, vars)
		gives(s, counts.Concat(given), 0, 1, 2, 6, 0, 2, 2, 1)
		gives(s, counts, 0, 1, 2, 6)
		vars["out"] = start
		gives(s, flow.Dispatch[uint32](shader, [3]int{4, 1, 1}, 4, vars), 10, 11, 12, 16)
		vars["out"] = counts
		gives(s, flow.Dispatch[uint32](shader, [3]int{4, 1, 1}, 4, vars).Concat(counts), 0, 2, 4, 12, 0, 1, 2, 6)
	}
	s.equal("the slices", slices.Concat(keys, start), []uint32{0, 2, 2, 1, 10, 10, 10, 10})
}

func shaderGrids(s *suite) {
	shader := s.shader(`@group(0) @binding(0) var<storage, read_write> out: array<u32>;
		@compute @workgroup_size(2, 1, 2)
		fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
			let at = (id.z * groups.y + id.y) * 2u * groups.x + id.x;
			out[at] += at + 1u;
		}`)
	for _, grid := range [][3]int{{1, 1, 1}, {3, 5, 7}, {70000, 2, 1}, {1, 70000, 1}, {1, 2, 70000}} {
		n := 4 * grid[0] * grid[1] * grid[2]
		is(s, flow.Dispatch[uint32](shader, grid, n, nil).On(s.backend).Filter("x == i + 1u").Count(), n)
	}
	gives(s, flow.Dispatch[uint32](shader, [3]int{0, 1, 1}, 2, nil).On(s.backend), 0, 0)
}

func shaderInLoops(s *suite) {
	shader := s.shader(reversal)
	xs := whole[float32](s, 100, 0, 100)
	reverse := func(x flow.Flow[float32]) flow.Flow[float32] {
		return flow.Dispatch[float32](shader, groupsOf64(100), 100, flow.Vars{"xs": x, "gain": 2})
	}
	gives(s, flow.Iterate(of(s, xs...), 11, reverse), reversed(xs, 1<<11)...)

	fixed := reverse(of(s, xs...))
	adds := func(x flow.Flow[float32]) flow.Flow[float32] { return x.Map("x + y", flow.Vars{"y": fixed}) }
	gives(s, flow.Iterate(fixed, 9, adds), reversed(xs, 20)...)

	counter := s.shader(`@group(0) @binding(0) var<storage, read_write> out: array<f32>;
		@group(0) @binding(1) var<storage> xs: array<f32>;
		@compute @workgroup_size(1) fn main() { out[0] += xs[0] + 1.0; }`)
	counts := func(x flow.Flow[float32]) flow.Flow[float32] { // each turn must start from zeros
		return flow.Dispatch[float32](counter, [3]int{1, 1, 1}, 100, flow.Vars{"xs": x})
	}
	is(s, flow.Iterate(of(s, make([]float32, 100)...), 5, counts).Sum(), 5)
}

// doubles checks a shader that doubles elements of a type which a GPU may lack.
func doubles[T any](s *suite, enable, scalar string, xs []T, factor any, want []T) {
	s.Helper()
	shader := s.shader(enable + strings.ReplaceAll(`@group(0) @binding(0) var<storage> xs: array<T>;
		@group(0) @binding(1) var<storage, read_write> out: array<T>;
		@group(0) @binding(2) var<uniform> factor: T;
		@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
			out[arrayLength(&out) - 1u - id.x] = factor * xs[arrayLength(&xs) - 1u - id.x];
		}`, "T", scalar))
	vars := flow.Vars{"xs": xs, "factor": factor}
	got, err := flow.Dispatch[T](shader, [3]int{len(xs), 1, 1}, len(xs), vars).On(s.backend).Collect(s.Context())
	if errors.Is(err, errors.ErrUnsupported) && strings.Contains(err.Error(), scalar) {
		s.Log(err)
		return
	}
	s.check(err)
	s.equal(scalar, got, want)
}

func shaderWideTypes(s *suite) {
	if s.backend.Limits().Float64 {
		doubles(s, "", "f64", []float64{0.1, -3e200, 7}, 2.0, []float64{0.2, -6e200, 14})
	}
	doubles(s, "", "i64", []int64{-1 << 40, 5, 1<<32 - 1}, 2, []int64{-1 << 41, 10, 1<<33 - 2})
	doubles(s, "enable f16;", "f16", []flow.Float16{0x3c00, 0x4200, 0xc400}, 2, []flow.Float16{0x4000, 0x4600, 0xc800})
}

func shaderFaults(s *suite) {
	shader := s.shader(reversal)
	for _, outLen := range []int{0, 3} {
		short := flow.Dispatch[float32](shader, groupsOf64(4), outLen, flow.Vars{"xs": s.floats(1, 2, 3, 4), "gain": 1})
		_, err := short.Collect(s.Context())
		if !errors.Is(err, flow.ErrIndex) || !strings.Contains(err.Error(), "Dispatch") {
			s.Errorf("got the error %v for a write past the end", err)
		}
	}
	few := s.floats(1, 2, 3).Filter("x > 1.0")
	withOut := flow.Vars{"xs": few, "gain": 1, "out": few}
	fails(s, flow.Dispatch[float32](shader, groupsOf64(2), 3, withOut), flow.ErrShape)

	fails(s, flow.Dispatch[float32](shader, groupsOf64(2), 1<<30, flow.Vars{"xs": few, "gain": 1}), flow.ErrMemory)

	const header = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;"
	endless := s.shader(header + "@compute @workgroup_size(1) fn main() { var n = out[0]; while n != 1u { n *= 2u; } }")
	fails(s, flow.Dispatch[uint32](endless, [3]int{1, 1, 1}, 1, nil).On(s.backend), flow.ErrLoop)
	deep := s.shader(header + "@compute @workgroup_size(1, 1, 128) fn main() { out[0] = 1u; }")
	fails(s, flow.Dispatch[uint32](deep, [3]int{1, 1, 1}, 1, nil).On(s.backend), errors.ErrUnsupported)
}

func shaderMisuse(s *suite) {
	_, err := flow.DefineShader(strings.Replace(reversal, "gain * xs", "gain * ys", 1))
	if err == nil || !strings.Contains(err.Error(), "^") {
		s.Errorf("got the error %v for an unknown name", err)
	}
	_, noResult := flow.DefineShader(strings.ReplaceAll(reversal, "out", "ys"))
	shader, err := flow.DefineShader(reversal)
	s.check(err)
	xs, one := []float32{1}, [3]int{1, 1, 1}
	valid := flow.Vars{"xs": xs, "gain": 1}
	with := func(vars flow.Vars) error { return flow.Dispatch[float32](shader, one, 1, vars).Err() }
	errs := map[string]error{
		"no storage binding named out":                noResult,
		"gain: f32, which is not in Vars":             with(flow.Vars{"xs": xs}),
		"xs is array<f32>, and Vars has a []int32":    with(flow.Vars{"xs": []int32{1}, "gain": 1}),
		"xs is array<f32>, and Vars has a float64":    with(flow.Vars{"xs": 1.0, "gain": 1}),
		"gain is f32, and Vars has a []float32":       with(flow.Vars{"xs": xs, "gain": xs}),
		"gain is f32, and Vars has a bool":            with(flow.Vars{"xs": xs, "gain": true}),
		"has 2 elements, and outLen is 1":             with(flow.Vars{"xs": xs, "gain": 1, "out": []float32{1, 2}}),
		"a shader needs all of its input":             with(flow.Vars{"xs": streamOf(s, xs, 1), "gain": 1}),
		"out is array<f32>, whose elements are not u": flow.Dispatch[uint32](shader, one, 1, valid).Err(),
		"whose elements are not Float16":              flow.Dispatch[flow.Float16](shader, one, 1, valid).Err(),
		"an axis that is not used has 1":              flow.Dispatch[float32](shader, [3]int{1}, 1, valid).Err(),
		"2^40 in all": flow.Dispatch[float32](
			shader, [3]int{1 << 20, 1 << 20, 1}, 1, valid).Err(),
		"an outLen of -1":           flow.Dispatch[float32](shader, one, -1, valid).Err(),
		"make it with DefineShader": flow.Dispatch[float32](nil, one, 1, valid).Err(),
	}
	sized, err := flow.DefineShader(`struct Size { width: u32, height: u32 }
		@group(0) @binding(0) var<uniform> size: Size;
		@group(0) @binding(1) var<storage, read_write> out: array<u32>;
		@compute @workgroup_size(1) fn main() { out[0] = size.width; }`)
	s.check(err)
	for says, size := range map[string]any{
		"has 3 numbers, and the shader's element 2": struct{ W, H, D uint32 }{},
		".H is float32, where the shader has uint32": struct {
			W uint32
			H float32
		}{},
		"a name that both have stands in another pos": struct{ Height, Width uint32 }{},
	} {
		errs[says] = flow.Dispatch[uint32](sized, one, 1, flow.Vars{"size": size}).Err()
	}
	s.check(with(flow.Vars{"xs": [5000]float32{}, "gain": 1}))
	_, errs["Dispatch needs a GPU"] = flow.Dispatch[float32](shader, one, 1, valid).Collect(s.Context())
	for says, err := range errs {
		if err == nil || !strings.Contains(err.Error(), says) {
			s.Errorf("got the error %v, want %q", err, says)
		}
	}
}
