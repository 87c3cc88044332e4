// For int32 elements.

fn highest() -> i32 { return 2147483647; }
fn lowest() -> i32 { return -2147483648; }
fn keyOf(x: i32) -> u32 { return u32(x) ^ 0x80000000u; }
fn ofKey(key: u32) -> i32 { return i32(key ^ 0x80000000u); }
fn widened(x: i32) -> Wide { return Wide(u32(x), signOf(u32(x))); }
