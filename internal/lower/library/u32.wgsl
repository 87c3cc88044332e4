// For uint32 elements.

fn highest() -> u32 { return none; }
fn lowest() -> u32 { return 0u; }
fn keyOf(x: u32) -> u32 { return x; }
fn ofKey(key: u32) -> u32 { return key; }
fn widened(x: u32) -> Wide { return Wide(x, 0u); }
