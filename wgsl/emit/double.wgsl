// The arithmetic of f64. What stands in for its bits is in double_bits.wgsl.

fn lesser_f64(a: f64, b: f64) -> f64 { return select(a, pin_f64(b), b < a || is_nan_f64(b)); }
fn greater_f64(a: f64, b: f64) -> f64 { return select(a, pin_f64(b), b > a || is_nan_f64(b)); }

// Compilers would multiply by the reciprocal of a constant.
fn divide_f64(a: f64, b: f64) -> f64 { return a / pin_f64(b); }
fn root_f64(x: f64) -> f64 { return sqrt(x); }

// Compilers would cancel one conversion against the other.
fn widen(x: f32) -> f64 { return f64(pin_f32(x)); }
fn narrow(x: f64) -> f32 { return f32(x); }
