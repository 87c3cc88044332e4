package vulkan

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/millrace-go/millrace/backend/internal/gpu/driver"
)

// openMatrixUnits skips the test on a device without them. With MILLRACE_MATRIX_UNITS set, that is a failure.
func openMatrixUnits(t *testing.T) (d *device, side int) {
	d = open(t)
	if side = d.limits.Shaders.MatrixSize; side == 0 && os.Getenv("MILLRACE_MATRIX_UNITS") == "" {
		t.Skip("the device has no matrix units")
	} else if side == 0 {
		t.Fatal("the device has no matrix units")
	}
	return d, side
}

// inOneSubgroup runs a body on some floats, which it has as `in` and as `quads`. It returns as many, from `out`.
func inOneSubgroup(t *testing.T, d *device, in []float32, body string) []float32 {
	l, err := d.LayoutOf(4, []bool{false, false, true})
	must(t, err)
	p, err := l.NewPipeline(fmt.Sprintf(`enable f16, cooperative_matrices;
		const side = %d; const area = side * side; const lanes = %d;
		alias Left = matrix_left<f16, side, side>;
		alias Right = matrix_right<f16, side, side>;
		alias Result = matrix_result<f32, side, side>;
		@group(0) @binding(1) var<storage> in: array<f32>;
		@group(0) @binding(2) var<storage> quads: array<vec4f>;
		@group(0) @binding(3) var<storage, read_write> out: array<f32>;
		var<workgroup> halves: array<f16, 2 * area>;
		var<workgroup> words: array<u32, area>;
		fn product(a: Left, b: Right) -> Result { return matrixMultiplyAdd(a, b, Result()); }
		@compute @workgroup_size(lanes) fn main(@builtin(local_invocation_index) lane: u32) {
			for (var k = lane; k < area; k += lanes) {
				let pair = vec2h(vec2(in[2 * k], in[2 * k + 1]));
				halves[2 * k] = pair.x;
				halves[2 * k + 1] = pair.y;
				words[k] = bitcast<u32>(pair);
			}
			workgroupBarrier();
			var a: Left; var b: Right; var c: Result;
			%s
		}`, d.limits.Shaders.MatrixSize, d.limits.Shaders.SubgroupSize, body))
	must(t, err)
	t.Cleanup(p.Release)
	from, to := newBuffer(t, d, len(in)), newBuffer(t, d, len(in))
	for k, x := range in {
		contents(from)[k] = math.Float32bits(x)
	}
	run(t, d, driver.Command{
		Pipeline: p, Workgroups: [3]uint32{1, 1, 1}, Uniforms: make([]uint32, 4),
		Bindings: []driver.Range{from, from, to},
	})
	out := make([]float32, len(in))
	for k := range out {
		out[k] = math.Float32frombits(contents(to)[k])
	}
	return out
}

func TestMatrixProducts(t *testing.T) {
	d, side := openMatrixUnits(t)
	in, random := make([]float32, 3*side*side), rand.New(rand.NewPCG(1, 2))
	for k := range in {
		in[k] = float32(random.IntN(64) - 32) // so that all sums are exact
	}
	at := func(matrix, row, column int) float32 { return in[(matrix*side+row)*side+column] }
	ab := func(i, j int) (sum float32) {
		for k := range side {
			sum += at(0, i, k) * at(1, k, j)
		}
		return sum
	}
	const load = "matrixLoad(&a, &halves, 0, side, false); matrixLoad(&b, &halves, area, side, false);"
	for name, c := range map[string]struct {
		body string
		want func(i, j int) float32
	}{
		"by rows": {
			load + "matrixLoad(&c, &in, 2 * area, side, false); c = matrixMultiplyAdd(a, b, c);",
			func(i, j int) float32 { return ab(i, j) + at(2, i, j) },
		},
		"by columns, from words": {
			`matrixLoad(&a, &words, area / 2, side / 2, true); matrixLoad(&b, &words, 0, side / 2, true);
			matrixLoad(&c, &quads, area / 2, side / 4, true); c += product(a, b);`,
			func(i, j int) float32 { return ab(j, i) + at(2, j, i) },
		},
		"one row for all": {
			"matrixLoad(&c, &in, side, 0, false); c += Result(0.5);",
			func(_, j int) float32 { return at(0, 1, j) + 0.5 },
		},
		"element by element": {
			load + `var copies: array<Left, 2>;
			for (var k = 0u; k < matrixLength(a); k += 2) {
				let pair = bitcast<vec2h>(bitcast<u32>(vec2(a[k], a[k + 1])) ^ 0x80008000);
				copies[1][k] = pair.x;
				copies[1][k + 1] = pair.y;
			}
			let negative = product(copies[1], b) + product(copies[0], b);
			for (var k = 0; k < 8; k++) { c[k] = min(negative[k], f32(matrixLength(c))); }`,
			func(i, j int) float32 { return min(-ab(i, j), 8) },
		},
	} {
		got := inOneSubgroup(t, d, in, c.body+"matrixStore(c, &out, 0, side, false);")
		for k := range side * side {
			if want := c.want(k/side, k%side); got[k] != want {
				t.Errorf("%s: element %d is %v, want %v", name, k, got[k], want)
				break
			}
		}
	}
}

func TestMatrixHalvesAreRoundedToEven(t *testing.T) {
	d, side := openMatrixUnits(t)
	cases := []struct{ x, want float32 }{
		{2049, 2048}, {2051, 2052}, {2049.01, 2050}, {-2051, -2052}, {4095.5, 4096}, {65519, 65504},
		{65520, float32(math.Inf(1))}, {1 + 0x1p-11, 1}, {1 + 0x1.8p-11, 1 + 0x1p-10},
	}
	in := make([]float32, 2*side*side)
	for k, c := range cases {
		in[k] = c.x
	}
	got := inOneSubgroup(t, d, in, "for (var k = lane; k < area; k += lanes) { out[k] = f32(halves[k]); }")
	for k, c := range cases {
		if got[k] != c.want {
			t.Errorf("f16(%v) is %v, want %v", c.x, got[k], c.want)
		}
	}
}
