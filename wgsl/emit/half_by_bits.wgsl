// pack2x16float may round either way, and gives anything past the largest half.
fn to_half(x: f32) -> u32 {
  let bits = bitcast<u32>(x) & 0x7fffffffu;
  let normal = min((bits - (112u << 23u) + 0xfffu + ((bits >> 13u) & 1u)) >> 13u, 0x7c00u);
  let size = select(normal, u32(round(bitcast<f32>(bits) * 0x1p24f)), bits < (113u << 23u));
  return select(size, 0x7e00u, is_nan_f32(x)) | ((bitcast<u32>(x) >> 16u) & 0x8000u);
}
