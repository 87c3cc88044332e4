// For elements of 64 bits.

alias K = u64;
alias Signed = i64;
const topBit = 63u;

// Low is the low end of a histogram.
struct Low { near: T, rest: f32 }

fn past(x: T, low: Low) -> f32 { return rounded(f32(offset(x, low.near))) - low.rest; }
