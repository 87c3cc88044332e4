fn high_product(a: u32, b: u32) -> u32 {
  let lower = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let upper = (a & 0xffffu) * (b >> 16u) + (lower & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (lower >> 16u) + (upper >> 16u);
}
