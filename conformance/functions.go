package conformance

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/millrace-go/millrace/flow"
)

var functionTests = []test{
	{"ControlFlow", controlFlow}, {"Composites", composites}, {"VectorBuiltins", vectorBuiltins},
	{"ShaderIdioms", shaderIdioms}, {"LoopsThatDoNotEnd", endlessLoops}, {"FaultsInFunctions", faultsInFunctions},
	{"CodeThatDoesNotRun", codeThatDoesNotRun}, {"OrderOfEvaluation", orderOfEvaluation},
	{"DeepBranches", deepBranches}, {"LoopsThatDiverge", loopsThatDiverge},
	{"BinarySearch", binarySearch}, {"TreeWalk", treeWalk}, {"SparseRows", sparseRows},
	{"RowsAsArrays", rowsAsArrays}, {"FaultsInArrays", faultsInArrays},
	{"PrivateVariables", privateVariables}, {"Overrides", overrides},
}

func (s *suite) define(source string) *flow.Lib {
	s.Helper()
	lib, err := flow.Define(source)
	s.check(err)
	return lib
}

// agrees checks a function f(x: u32) -> u32 against its twin in Go.
func (s *suite) agrees(source string, twin func(x uint32) uint32) {
	s.Helper()
	const n = 700
	gives(s, s.count(n).Map("f(x)", s.define(source)), generate(n, func(i int) uint32 { return twin(uint32(i)) })...)
}

const collatz = `fn f(start: u32) -> u32 {
	if start == 0u { return 0u; }
	var n = start;
	var steps = 0u;
	while n != 1u {
		if n % 2u == 0u { n /= 2u; } else { n = 3u * n + 1u; }
		steps++;
	}
	return steps;
}`

func controlFlow(s *suite) {
	s.agrees(collatz, func(n uint32) (steps uint32) {
		for ; n > 1; steps++ {
			n = []uint32{n / 2, 3*n + 1}[n%2]
		}
		return steps
	})
	s.agrees(`fn f(x: u32) -> u32 {
		var total = 0u;
		for (var a = 0u; a < x % 9u; a++) {
			if a == 2u { continue; }
			for (var b = 0u; ; b += 1u) {
				if b > a { break; }
				if a * b == 30u && x > 300u { return total + 1000u; }
				total += a * b;
			}
		}
		return total;
	}`, func(x uint32) (total uint32) {
		for a := range x % 9 {
			for b := uint32(0); b <= a && a != 2; b++ {
				if a*b == 30 && x > 300 {
					return total + 1000
				}
				total += a * b
			}
		}
		return total
	})
	s.agrees(`fn f(x: u32) -> u32 {
		var a = 0u; var b = 1u; var n = 0u;
		loop {
			let old = a;
			switch (x + n) % 5u {
				case 0u, 3u: { continue; }
				case 1u { if x > 100u { break; } b += 7u; }
				default { a = b; b = old; }
			}
			a += 1u;
			continuing { n++; b += old; break if n > x % 6u; }
		}
		return a * 1000u + b;
	}`, func(x uint32) uint32 {
		a, b := uint32(0), uint32(1)
		for n := range x%6 + 1 {
			old := a
			switch (x + n) % 5 {
			case 0, 3:
			case 1:
				a, b = a+1, b+7*flag(x <= 100)
			default:
				a, b = b+1, old
			}
			b += old
		}
		return a*1000 + b
	})
	s.agrees(`fn f(x: u32) -> u32 {
		var a = x; var b = 5u; var c = 9u;
		for (var n = 0u; n < x % 4u; n++) { let t = a; a = b; b = c; c = t; }
		return a + 1000u * b;
	}`, func(x uint32) uint32 {
		values := []uint32{x, 5, 9}
		return values[x%4%3] + 1000*values[(x%4+1)%3]
	})
}

func composites(s *suite) {
	s.agrees(`
		fn f(x: u32) -> u32 {
			var bag: Bag;
			for (var n = 0u; n < SIZE; n++) { push(&bag, (x * PRIMES[n]) % 17u); }
			sort(&bag.items);
			let p = &bag.items[x % SIZE];
			*p += 100u;
			return bag.items[0] + bag.items[2] * 20u + bag.count * 10000u;
		}
		fn push(bag: ptr<function, Bag>, item: u32) { (*bag).items[bag.count] = item; bag.count++; }
		fn sort(items: ptr<function, Items>) {
			for (var a = 1; a < SIZE; a++) {
				for (var b = a; b > 0 && (*items)[b - 1] > (*items)[b]; b--) {
					let t = items[b]; items[b] = items[b - 1]; items[b - 1] = t;
				}
			}
		}
		struct Bag { items: Items, count: u32, }
		alias Items = array<u32, SIZE>;
		const PRIMES = array(2u, 3u, 5u, 7u, 11u);
		const SIZE = 5;
		const_assert SIZE > 2;`,
		func(x uint32) uint32 {
			items := sorted([]uint32{x * 2 % 17, x * 3 % 17, x * 5 % 17, x * 7 % 17, x * 11 % 17})
			items[x%5] += 100
			return items[0] + items[2]*20 + 50000
		})
	s.agrees(`fn f(x: u32) -> u32 {
		var v = vec4u(vec2(x, 1), 2, 3).wzyx;
		v.y *= 5u;
		v[x % 2u] += 1u;
		v = select(v, v * 2u, v > vec4u(3u));
		return dot(v.rgb, vec3(1, 100, 10000)) + v.a + u32(all(v.xy < vec2u(21u))) + u32(any(v == vec4u()));
	}`, func(x uint32) uint32 {
		v := []uint32{3, 10, 1, x}
		v[x%2]++
		for k := range v {
			v[k] *= 1 + flag(v[k] > 3)
		}
		return v[0] + 100*v[1] + 10000*v[2] + v[3] + flag(v[1] < 21) + flag(x == 0)
	})
}

func vectorBuiltins(s *suite) {
	lib := s.define(`fn m(x: f32) -> mat3x3f { return mat3x3(x, 0, 1, 2, 1, 0, 0, 3, 1); }`)
	for expr, want := range map[string]float64{
		"length(vec3(x, 3, 6))":                                                  7,
		"length(vec2(x * 1.5e30, 4e30))":                                         5e30,
		"distance(vec2f(x, 5), vec2f(-1, 1))":                                    5,
		"normalize(vec2(x * 1.5, 4)).y":                                          0.8,
		"dot(cross(vec3(x, 0, 0), vec3(0, 3, 1)), vec3(1, 5, 7))":                32,
		"reflect(vec2(x, -1), vec2f(0, 1)).y":                                    1,
		"refract(vec2(0.3 * x, -0.8), vec2f(0, 1), 0.5).x":                       0.3,
		"faceForward(vec2(x), vec2f(1), vec2f(1)).x":                             -2,
		"determinant(m(x))":                                                      8,
		"(m(x) * vec3f(1, 2, 3)).y":                                              11,
		"(vec3f(1, 2, 3) * m(x)).x":                                              5,
		"(m(x) * transpose(m(x)) * 2.0 - m(x))[1][0]":                            2,
		"(mat2x3f(1, 2, 3, 4, 5, x) * mat3x2f(1, 0, 0, 1, 1, 1))[2].z":           5,
		"f32(pack4x8unorm(vec4(x / 4, 1.5, 0, 0)))":                              128 + 255*256,
		"unpack4x8snorm(pack4x8snorm(vec4(-x / 4))).z":                           -63.0 / 127,
		"unpack2x16unorm(pack2x16unorm(vec2(0, x / 8))).y":                       16384.0 / 65535,
		"unpack2x16snorm(pack2x16snorm(vec2(-x))).x":                             -1,
		"f32(pack2x16float(vec2(x, 0)))":                                         0x4000,
		"unpack2x16float(pack2x16float(vec2(0, -x / 6))).y":                      -0.333251953125,
		"quantizeToF16(x * 0x1p-21)":                                             0x1p-20,
		"f32(dot4I8Packed(pack4xI8(vec4(i32(x), -1, 0, 5)), 0x01020304u))":       10,
		"mix(vec2(x), vec2f(4, 6), 0.5).y + bitcast<vec2f>(vec2u(0x3f800000)).x": 5,
	} {
		s.near(expr, collect(s, s.floats(2).Map(expr, lib))[0], want, 1e-6*math.Abs(want))
	}
}

func shaderIdioms(s *suite) {
	lib := s.define(`
		@must_use fn pcg(v: u32) -> u32 {
			let state = v * 747796405u + 2891336453u;
			let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
			return (word >> 22u) ^ word;
		}
		/* a comment /* in a comment */ */
		fn hsv2rgb(c: vec3<f32>) -> vec3<f32> {
			let K = vec4<f32>(1., 2. / 3., 1. / 3., 3.);
			let p = abs(fract(c.xxx + K.xyz) * 6. - K.www);
			return c.z * mix(K.xxx, clamp(p - K.xxx, vec3(0.), vec3(1.)), c.y);
		}
		fn rotate(angle: f32) -> mat2x2<f32> { let s = sin(angle); let c = cos(angle); ` +
		`return mat2x2<f32>(c, s, -s, c); }
		fn fbm(at: vec2f) -> f32 {
			var p = at; var value = 0.0; var amplitude: f32 = .5;
			for (var i: i32 = 0; i < 4; i = i + 1) { ` +
		`value += amplitude * sin(p.x); p *= rotate(pi) * 2.; amplitude *= .5; }
			return value;
		}
		fn escape(c: vec2f) -> u32 {
			var z = vec2f(0);
			for (var n = 0u; n < 256u; n++) {
				if (dot(z, z) > 4.0) { return n; }
				z = vec2f(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
			}
			return 256u;
		}
		fn bigger(a: u32, b: u32) -> u32 { if a > b { return a; } return b; }`)
	hashes := generate(5000, func(i int) uint32 {
		state := uint32(i)*747796405 + 2891336453
		word := (state>>(state>>28+4) ^ state) * 277803737
		return word>>22 ^ word
	})
	gives(s, s.count(5000).Map("pcg(x)", lib), hashes...)
	highest := running(hashes, func(a, b uint32) uint32 { return max(a, b) })
	gives(s, s.count(5000).Map("pcg(x)", lib).Scan("bigger(a, b)", lib), highest...)
	colours := s.floats(0, 1.0/12, 0.5).Map("dot(hsv2rgb(vec3(x, 1, 1)), vec3(1, 10, 100))", lib)
	s.nearAll(colours, []float64{1, 6, 110}, 1e-5, 0)
	octaves := math.Sin(0.3)/2 - math.Sin(0.6)/4 + math.Sin(1.2)/8 - math.Sin(2.4)/16
	s.nearAll(s.floats(0.3).Map("fbm(vec2(x, 0))", lib), []float64{octaves}, 1e-5, 0)
	gives(s, flow.MapTo[uint32](s.floats(-1, 0, 0.5, 1, 3), "escape(vec2(x, 0))", lib), 256, 256, 5, 3, 1)
}

func endlessLoops(s *suite) {
	lib := s.define(`
		fn spin(x: u32) -> u32 { var n = x; while n % 2u == 1u { n += 2u; } return n; }
		fn nested(x: u32) -> u32 { var n = 0u; ` +
		`for (var a = 0; a < 60000; a++) { for (var b = 0; b < 60000; b++) { n = n * 3u + x; } } return n; }
		fn walk(x: u32) -> u32 { var n = 0u; for (var k = 0u; k < x; k++) { n = n * 3u + k; } return n; }`)
	x := s.count(100)
	fails(s, x.Map("spin(x)", lib), flow.ErrLoop)
	fails(s, x.Map("nested(x)", lib).Max(), flow.ErrLoop)
	is(s, x.Filter("x % 2u == 0u").Map("spin(x)", lib).Max(), 98)
	is(s, x.Map("select(0u, spin(x), x % 2u == 0u)", lib).Max(), 98)

	// An adapter that cuts long loops short must say so.
	want := uint32(0)
	for k := range uint32(200000) {
		want = want*3 + k
	}
	longWalk := of[uint32](s, 200000).Map("walk(x)", lib).Max()
	if got, err := longWalk.Get(s.Context()); got != want && !errors.Is(err, flow.ErrLoop) {
		s.Errorf("200000 turns gave %d and the error %v, want %d", got, err, want)
	}

	ctx, cancel := context.WithTimeout(s.Context(), 50*time.Millisecond)
	defer cancel()
	slow := s.count(1<<30).Map("walk(x % 2u + 5000u)", lib).Max()
	if _, err := slow.Get(ctx); !errors.Is(err, context.DeadlineExceeded) {
		s.Errorf("a run of hours ended with %v", err)
	}
	is(s, x.Max(), 99)
}

func faultsInFunctions(s *suite) {
	lib := s.define(`
		fn read(k: u32) -> u32 { return array(5u, 6u, 7u)[k]; }
		fn safe(k: u32) -> u32 { if k >= 3u { return 0u; } return read(k); }
		fn write(k: u32) -> u32 { var a: array<u32, 3>; a[k] = 1u; return a[0]; }
		fn total(n: u32) -> u32 { var t = 0u; for (var k = 0u; k < n; k++) { t += read(k); } return t; }`)
	gives(s, s.count(5).Map("safe(x)", lib), 5, 6, 7, 0, 0)
	gives(s, s.count(4).Map("total(x)", lib), 0, 5, 11, 18)
	fails(s, s.count(5).Map("total(x)", lib), flow.ErrIndex)
	fails(s, s.count(4).Map("read(x)", lib), flow.ErrIndex)
	fails(s, s.count(4).Map("write(x)", lib), flow.ErrIndex)
}
