package gputest

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"testing"
)

// evaluate returns the bits of each expression, in which x, y and z are the given numbers of some type.
func (r rig) evaluate(expressions []string, scalar string, xyz []uint32) []uint32 {
	body := "let x = v[0]; let y = v[1]; let z = v[2]; let a = vec3(x, y, z);"
	for k, e := range expressions {
		body += fmt.Sprintf("v[%d] = %s(%s);\n", 3+k, scalar, e)
	}
	words := slices.Concat(xyz, make([]uint32, len(expressions)))
	if faults := r.run(onArray(scalar, 1, body), 1, words); faults != 0 {
		r.Errorf("got the faults %d", faults)
	}
	return words[3:]
}

// The bound is loose, since drivers' builtins are. This finds an instruction that is taken for another.
func TestGuardedFloatBuiltins(t *testing.T) {
	const x, y, z = 0.375, -2.5, 1.75
	length := math.Sqrt(x*x + y*y + z*z)
	wants := map[string]float64{
		"abs(y)": -y, "sign(y)": -1, "floor(y)": -3, "ceil(z)": 2, "round(y)": -2, "round(z)": 2, "trunc(y)": -2,
		"trunc(z)": 1, "fract(y - x)": 0.125, "min(x, y)": y, "max(x, y)": x, "clamp(z, y, x)": x, "y % z": -0.75,
		"fma(x, y, z)": x*y + z, "mix(y, z, x)": y + (z-y)*x, "ldexp(x, 3)": 8 * x, "step(x, z)": 1,
		"sqrt(z)": math.Sqrt(z), "inverseSqrt(z)": 1 / math.Sqrt(z), "pow(z, y)": math.Pow(z, y),
		"exp(y)": math.Exp(y), "exp2(y)": math.Exp2(y), "log(z)": math.Log(z), "log2(z)": math.Log2(z),
		"sin(x)": math.Sin(x), "cos(x)": math.Cos(x), "tan(x)": math.Tan(x), "atan2(z, y)": math.Atan2(z, y),
		"asin(x)": math.Asin(x), "acos(x)": math.Acos(x), "atan(x)": math.Atan(x), "erf(x)": math.Erf(x),
		"sinh(z)": math.Sinh(z), "cosh(z)": math.Cosh(z), "tanh(z)": math.Tanh(z), "log1p(x)": math.Log1p(x),
		"asinh(z)": math.Asinh(z), "acosh(z)": math.Acosh(z), "atanh(x)": math.Atanh(x),
		"frexp(y).fract": -0.625, "modf(y).fract": -0.5, "isNan(x)": 0, "x < z && y <= y && z > x && x != y": 1,

		"length(a)": length, "distance(a, -a)": 2 * length, "normalize(a).y": y / length,
		"cross(a, vec3(1, 0, 0)).y": z, "reflect(a, vec3(0, 1, 0)).y": -y, "faceForward(a, a, a).x": -x,
		"refract(vec2(0.6, -0.8), vec2(0, 1), x).x": 0.6 * x,

		"pack4x8unorm(a.xyzz) & 0xffff": 96, "pack4x8snorm(a.xyzz) & 0xffff": 0x8130,
		"pack2x16unorm(a.xy)": 24576, "pack2x16snorm(a.yx) & 0xffff": 0x8001, "pack2x16float(a.zx) & 0xffff": 0x3f00,
		"unpack4x8unorm(u32(z) * 0xcc).x": 0.8, "unpack4x8snorm(u32(z) * 0x81).x": -1,
		"unpack2x16unorm(u32(z) * 0xcccc).x": 0.8, "unpack2x16snorm(u32(z) * 0x8001).x": -1,
		"unpack2x16float(u32(z) * 0x3f00).x": z,

		"rounded(x + z * 1e8) - z * 1e8": 0,
	}
	expressions := slices.Sorted(maps.Keys(wants))
	onEachRig(t, func(r rig) {
		for k, word := range r.evaluate(expressions, "f32", floatWords(x, y, z)) {
			if got, want := float64(math.Float32frombits(word)), wants[expressions[k]]; !(math.Abs(got-want) < 1e-3) {
				r.Errorf("%s is %v, want %v", expressions[k], got, want)
			}
		}
	})
}

func TestGuardedIntegerBuiltins(t *testing.T) {
	const x, y, z = 0x2c0, -100, 3
	wants := map[string]int32{
		"abs(y)": -y, "sign(y)": -1, "min(x, y)": y, "max(x, y)": x, "min(u32(x), u32(y))": x, "max(u32(x), u32(y))": y,
		"y < x && y <= x && x > y && x >= y": 1, "u32(x) < u32(y) && u32(y) >= u32(x)": 1,
		"u32(y) / u32(z)": (1<<32 + y) / z, "u32(y) % 7": (1<<32 + y) % 7, "u32(y) >> u32(z)": (1<<32 + y) >> z,
		"countOneBits(x)": 3, "reverseBits(x)": int32(bits.Reverse32(x)), "firstTrailingBit(x)": 6,
		"firstLeadingBit(y)": 6, "firstLeadingBit(u32(y))": 31, "countLeadingZeros(x)": 22, "countTrailingZeros(x)": 6,
		"extractBits(x, 6, 4)": -5, "insertBits(x, z, 1, 2)": x | z<<1, "dot(a, a)": x*x + y*y + z*z,
		"f32(y) * 0.5": y / 2, "f32(u32(y)) * 0x1p-20": 1 << 12, "~x ^ y": ^x ^ y,
	}
	expressions := slices.Sorted(maps.Keys(wants))
	onEachRig(t, func(r rig) {
		for k, word := range r.evaluate(expressions, "i32", signed(x, y, z)) {
			if want := wants[expressions[k]]; int32(word) != want {
				r.Errorf("%s is %d, want %d", expressions[k], int32(word), want)
			}
		}
	})
}
