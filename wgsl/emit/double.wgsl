// The arithmetic of f64. What needs its bits is in double_bits.wgsl.

fn hidden(bits: u32) -> f64 { return f64(bitcast<f32>(bits ^ zero())); }

// x * 1 + -0 is x, and no compiler regroups a call of fma.
fn pin_f64(x: f64) -> f64 { return fma(x, hidden(0x3f800000u), hidden(0x80000000u)); }

// scaled is x * 2^n, for an n of up to twice the range of power.
fn scaled(x: f64, n: i32) -> f64 { return pin_f64(pin_f64(x * power(n >> 1u)) * power(n - (n >> 1u))); }

const WORD_SPAN = 4294967296.0lf;
const LEAST_NORMAL = 2.2250738585072014e-308lf;
const LARGEST = 1.7976931348623157e308lf;

fn lesser_f64(a: f64, b: f64) -> f64 { return select(a, pin_f64(b), (b < a) | is_nan_f64(b)); }
fn greater_f64(a: f64, b: f64) -> f64 { return select(a, pin_f64(b), (b > a) | is_nan_f64(b)); }

// Compilers would multiply by the reciprocal of a constant.
fn divide_f64(a: f64, b: f64) -> f64 { return a / pin_f64(b); }
fn root_f64(x: f64) -> f64 { return sqrt(x); }

// Compilers would cancel one conversion against the other.
fn widen(x: f32) -> f64 { return f64(pin_f32(x)); }
fn narrow(x: f64) -> f32 { return f32(x); }
