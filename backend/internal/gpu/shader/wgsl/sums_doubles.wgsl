const NOTHING = 0.0lf;
const ITEM_CELLS = 1u;

fn sum_of(value: f64, is_signed: bool) -> f64 { return value; }
fn add(a: f64, b: f64) -> f64 { return a + b; }
fn cell_of(sum: f64, cell: u32) -> f64 { return sum; }
