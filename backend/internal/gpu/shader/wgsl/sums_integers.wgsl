// A sum has its low word first.
const NOTHING = vec2u(0u);
const ITEM_CELLS = 2u;

fn sum_of(word: u32, is_signed: bool) -> vec2u { return vec2u(word, select(0u, 0u - (word >> 31u), is_signed)); }
fn add(a: vec2u, b: vec2u) -> vec2u { return a + b + vec2u(0u, u32(a.x + b.x < a.x)); }
fn cell_of(sum: vec2u, cell: u32) -> u32 { return sum[cell]; }
