// For elements of 32 bits.

alias K = u32;
alias Signed = i32;
const topBit = 31u;

// Low is the low end of a histogram.
alias Low = f32;

fn past(x: T, low: Low) -> f32 { return f32(x) - low; }
