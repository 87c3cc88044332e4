// What op_name means in a whole shader. The other primitives lie behind builtins that drivers have.

fn pinPrimitive(x: T) -> T { return rounded(x); }
fn isnanPrimitive(x: T) -> bool { return (bitcast<u32>(f32(x)) << 1u) > 0xff000000u; }
fn bitsPrimitive(x: f32) -> u32 { return bitcast<u32>(x); }
fn frombitsPrimitive(x: T) -> f32 { return bitcast<f32>(x); }
fn ftosPrimitive(x: T) -> u32 { return u32(i32(x)); }
fn mulhighPrimitive(a: u32, b: u32) -> u32 { return (u64(a) * u64(b)).high; }
fn powerPrimitive(n: T) -> f64 { return bitcast<f64>(vec2u(0u, u32(n + 1023) << 20u)); }
fn exponentPrimitive(x: f64) -> u32 { return ((bitcast<vec2u>(x).y >> 20u) & 0x7ffu) - 1023u; }
fn fromhalfPrimitive(half: u32) -> f32 { return unpack2x16float(half).x; }

// pack2x16float may round either way, and gives anything past the largest half.
fn tohalfPrimitive(x: f32) -> u32 {
    let bits = op_bits(abs(x));
    let normal = (bits - (112u << 23u) + 0xfffu + ((bits >> 13u) & 1u)) >> 13u;
    let size = select(min(normal, 0x7c00u), op_ftos(round(abs(x) * 0x1p24)), abs(x) < 0x1p-14);
    return select(size, 0x7e00u, isNan(x)) | ((op_bits(x) >> 16u) & 0x8000u);
}
