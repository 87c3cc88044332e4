// The low and the high words are added up apart. Each sum has its own low word first.
const NOTHING = vec4u(0u);
const ITEM_CELLS = 4u;

fn sum_of(low: u32, high: u32, is_signed: bool) -> vec4u {
  return vec4u(low, 0u, high, select(0u, 0u - (high >> 31u), is_signed));
}

fn add(a: vec4u, b: vec4u) -> vec4u { return a + b + vec4u(0u, u32(a.x + b.x < a.x), 0u, u32(a.z + b.z < a.z)); }
fn cell_of(sum: vec4u, cell: u32) -> u32 { return sum[cell]; }
