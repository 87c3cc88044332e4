// Geometry and packing.

// Scaling by a power of two keeps the squares from overflowing or vanishing.
fn length_any(v: any) -> T {
    const up = select(0x1p90, 0x1p600, isDouble);
    const down = select(0x1p-70, 0x1p-600, isDouble);
    let squares = dot(v, v);
    if squares > select(1e-30, 1e-290, isDouble) && squares < select(1e37, 1e300, isDouble) {
        return sqrt(squares);
    }
    let scaled = op_pin(v * select(T(up), T(down), squares > 1.0));
    return sqrt(dot(scaled, scaled)) * select(T(1.0 / up), T(1.0 / down), squares > 1.0);
}

fn distance_any(a: any, b: any) -> T { return length(a - b); }
fn normalize_any(v: any) -> any { return v / length(v); }
fn cross_any(a: vec3<T>, b: vec3<T>) -> vec3<T> { return a.yzx * b.zxy - a.zxy * b.yzx; }
fn reflect_any(v: any, normal: any) -> any { return v - 2.0 * dot(normal, v) * normal; }
fn faceForward_any(v: any, a: any, b: any) -> any { return select(-v, v, dot(a, b) < 0.0); }

fn refract_any(v: any, normal: any, ratio: T) -> any {
    let along = dot(normal, v);
    let k = 1.0 - ratio * ratio * (1.0 - along * along);
    return select(ratio * v - (ratio * along + sqrt(k)) * normal, 0.0, k < 0.0);
}

fn pack4xU8_any(v: vec4u) -> u32 { return dot(v & vec4u(0xff), vec4u(1, 1 << 8, 1 << 16, 1 << 24)); }
fn pack4xI8_any(v: vec4i) -> u32 { return pack4xU8(vec4u(v)); }
fn pack4xU8Clamp_any(v: vec4u) -> u32 { return pack4xU8(min(v, vec4u(255))); }
fn pack4xI8Clamp_any(v: vec4i) -> u32 { return pack4xI8(clamp(v, vec4i(-128), vec4i(127))); }
fn unpack4xU8_any(x: u32) -> vec4u { return (vec4u(x) >> vec4u(0, 8, 16, 24)) & vec4u(0xff); }
fn unpack4xI8_any(x: u32) -> vec4i { return vec4i(vec4u(x) << vec4u(24, 16, 8, 0)) >> vec4u(24); }
fn dot4U8Packed_any(a: u32, b: u32) -> u32 { return dot(unpack4xU8(a), unpack4xU8(b)); }
fn dot4I8Packed_any(a: u32, b: u32) -> i32 { return dot(unpack4xI8(a), unpack4xI8(b)); }

fn quantized(v: any, lowest: f32, steps: f32) -> any { return floor(0.5 + steps * clamp(v, lowest, 1.0)); }
fn joinHalves(v: vec2u) -> u32 { return (v.x & 0xffffu) | (v.y << 16u); }
fn halves(x: u32) -> vec2u { return vec2u(x & 0xffffu, x >> 16u); }

fn pack4x8unorm_any(v: vec4f) -> u32 { return pack4xI8(vec4i(quantized(v, 0.0, 255.0))); }
fn pack4x8snorm_any(v: vec4f) -> u32 { return pack4xI8(vec4i(quantized(v, -1.0, 127.0))); }
fn pack2x16unorm_any(v: vec2f) -> u32 { return joinHalves(vec2u(vec2i(quantized(v, 0.0, 65535.0)))); }
fn pack2x16snorm_any(v: vec2f) -> u32 { return joinHalves(vec2u(vec2i(quantized(v, -1.0, 32767.0)))); }
fn pack2x16float_any(v: vec2f) -> u32 { return joinHalves(vec2u(op_tohalf(v.x), op_tohalf(v.y))); }

fn unpack4x8unorm_any(x: u32) -> vec4f { return vec4f(unpack4xU8(x)) / 255.0; }
fn unpack4x8snorm_any(x: u32) -> vec4f { return max(vec4f(unpack4xI8(x)) / 127.0, vec4f(-1.0)); }
fn unpack2x16unorm_any(x: u32) -> vec2f { return vec2f(halves(x)) / 65535.0; }
fn unpack2x16float_any(x: u32) -> vec2f { return vec2f(op_fromhalf(x & 0xffffu), op_fromhalf(x >> 16u)); }

fn unpack2x16snorm_any(x: u32) -> vec2f {
    return max(vec2f(vec2i(i32(x << 16u), i32(x)) >> vec2u(16)) / 32767.0, vec2f(-1.0));
}

fn quantizeToF16_f32(x: f32) -> f32 { return op_fromhalf(op_tohalf(x)); }
