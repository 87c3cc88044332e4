// Signs, rounding and blending. A call of op_name is the primitive of that name.
// In a function for a family of types, T is the type of the call, and isDouble says whether that is f64.

const signBit = 0x80000000u;
const largest = 0x1.fffffep127f;

fn notANumber() -> f32 { return op_frombits(0x7fc00000u); }

// flipBy negates x if the sign bit of by is set.
fn flipBy(x: f32, by: f32) -> f32 { return op_frombits(op_bits(x) ^ (op_bits(by) & signBit)); }

fn isNan_float(x: T) -> bool { return op_isnan(x); }
fn isInf_f32(x: f32) -> bool { return (op_bits(x) & ~signBit) == 0x7f800000u; }
fn isInf_f64(x: f64) -> bool { return abs(x) > 0x1.fffffffffffffp1023; }

fn abs_float(x: T) -> T { return op_fabs(x); }
fn min_float(a: T, b: T) -> T { return op_fmin(a, b); }
fn max_float(a: T, b: T) -> T { return op_fmax(a, b); }
fn clamp_number(x: T, lo: T, hi: T) -> T { return min(max(x, lo), hi); }
fn saturate_float(x: T) -> T { return clamp(x, 0.0, 1.0); }
fn sign_float(x: T) -> T { return select(select(x, -1.0, x < 0.0), 1.0, x > 0.0); }
fn step_float(edge: T, x: T) -> T { return T(edge <= x); }

fn floor_float(x: T) -> T { return op_floor(x); }
fn round_float(x: T) -> T { return op_round(x); }
fn ceil_float(x: T) -> T { return -floor(-x); }
fn trunc_f32(x: f32) -> f32 { return flipBy(floor(abs(x)), x); }
fn trunc_f64(x: f64) -> f64 { return select(floor(x), ceil(x), x < 0.0); }
fn fract_float(x: T) -> T { return x - floor(x); }

// rounded is x, rounded to its type: no backend fuses, regroups or cancels across it.
fn rounded_float(x: T) -> T { return op_pin(x); }

fn sqrt_float(x: T) -> T { return op_fsqrt(x); }
fn inverseSqrt_float(x: T) -> T { return 1.0 / sqrt(x); }
fn fma_float(a: T, b: T, c: T) -> T { return a * b + c; }
fn mix_float(a: T, b: T, t: T) -> T { return a * (1.0 - t) + b * t; }
fn degrees_float(x: T) -> T { return x * (180.0 / pi); }
fn radians_float(x: T) -> T { return x * (pi / 180.0); }

fn smoothstep_float(lo: T, hi: T, x: T) -> T {
    let t = saturate((x - lo) / (hi - lo));
    return t * t * (3.0 - 2.0 * t);
}

fn modfWholeF32(x: f32) -> f32 { return trunc(x); }
fn modfFractF32(x: f32) -> f32 { return x - trunc(x); }

fn exponentField(x: f32) -> u32 { return (op_bits(x) >> 23u) & 0xffu; }
fn isNormal(x: f32) -> bool { return exponentField(x) - 1u < 254u; }

fn frexpExpF32(x: f32) -> i32 { return select(0, i32(exponentField(x)) - 126, isNormal(x)); }
fn frexpFractF32(x: f32) -> f32 {
    return select(x, op_frombits((op_bits(x) & 0x807fffffu) | 0x3f000000u), isNormal(x));
}

fn powerOfTwo(n: i32) -> f32 { return op_frombits(u32(n + 127) << 23u); }

fn ldexp_f32(x: f32, n: i32) -> f32 {
    let first = clamp(n, -126, 127);
    let second = clamp(n - first, -126, 127);
    let third = clamp(n - first - second, -126, 127);
    return op_pin(op_pin(x * powerOfTwo(first)) * powerOfTwo(second)) * powerOfTwo(third);
}

// leadingHalf keeps 12 significant bits, so that a product of two such is exact.
fn leadingHalf(x: f32) -> f32 { return op_frombits(op_bits(x) & 0xfffff000u); }

// remainderF32 is exact, and has the sign of x.
fn remainderF32(x: f32, y: f32) -> f32 {
    let a = op_pin(abs(x));
    let b = op_pin(abs(y));
    let q = round(a / b);
    var r: f32;
    if q < 2048.0 && a < 1e37 && b > 1e-25 {
        let near = op_pin(op_pin(a - q * leadingHalf(b)) - q * op_pin(b - leadingHalf(b)));
        r = select(near, near + b, near < 0.0);
    } else {
        r = longRemainder(a, b);
    }
    let undefined = isNan(b) || exponentField(a) == 255u || exponentField(b) == 0u;
    return select(flipBy(select(abs(r), a, a < b), x), notANumber(), undefined);
}

fn significand(x: f32) -> u32 { return (op_bits(x) & 0x7fffffu) | 0x800000u; }

// longRemainder does long division, eight bits at a time.
fn longRemainder(a: f32, b: f32) -> f32 {
    var left = max(i32(exponentField(a)) - i32(exponentField(b)), 0);
    var r = significand(a) % significand(b);
    for (var turn = 0; turn < 32; turn++) {
        if left == 0 { break; }
        r = (r << u32(min(left, 8))) % significand(b);
        left -= min(left, 8);
    }
    return ldexp(f32(r), i32(exponentField(b)) - 150);
}
