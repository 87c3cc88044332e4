// words_of returns the low and the high word.
fn words_of(x: f64) -> vec2u { return bitcast<vec2u>(x); }
fn join(low: u32, high: u32) -> f64 { return bitcast<f64>(vec2u(low, high)); }

fn is_nan_f64(x: f64) -> bool { return ((words_of(x).y & 0x7fffffffu) | min(words_of(x).x, 1u)) > 0x7ff00000u; }

fn power(n: i32) -> f64 { return join(0u, bitcast<u32>(n + 1023) << 20u); }
fn exponent_of(x: f64) -> i32 { return i32((words_of(x).y >> 20u) & 0x7ffu) - 1023; }
