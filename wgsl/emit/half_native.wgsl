// Compilers would cancel the conversion against the way back.
fn to_half(x: f32) -> u32 { return bitcast<u32>(vec2<f16>(f16(x), 0h)) ^ zero(); }
