// What op_name means in a whole shader. The other primitives lie behind builtins that drivers have.

fn pinPrimitive(x: T) -> T { return rounded(x); }
fn isnanPrimitive(x: T) -> bool { return (bitcast<u32>(f32(x)) << 1u) > 0xff000000u; }
fn bitsPrimitive(x: f32) -> u32 { return bitcast<u32>(x); }
fn frombitsPrimitive(x: T) -> f32 { return bitcast<f32>(x); }
fn ftosPrimitive(x: T) -> u32 { return u32(i32(x)); }
fn mulhighPrimitive(a: u32, b: u32) -> u32 { return (u64(a) * u64(b)).high; }
fn powerPrimitive(n: T) -> f64 { return bitcast<f64>(vec2u(0u, u32(n + 1023) << 20u)); }
fn exponentPrimitive(x: f64) -> u32 { return ((bitcast<vec2u>(x).y >> 20u) & 0x7ffu) - 1023u; }
