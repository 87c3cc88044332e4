const NOTHING = 0.0f;
const ITEM_CELLS = 1u;

fn sum_of(bits: u32, is_signed: bool) -> f32 { return bitcast<f32>(bits); }
fn add(a: f32, b: f32) -> f32 { return a + b; }
fn cell_of(sum: f32, cell: u32) -> u32 { return bitcast<u32>(sum); }
