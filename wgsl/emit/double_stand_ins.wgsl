// The functions of double_bits.wgsl, for a shader compiler that has no bitcast of an f64.

// An f32 keeps the sign of an f64, and whether it is NaN.
fn is_nan_f64(x: f64) -> bool { return is_nan_f32(f32(x)); }

fn power(n: i32) -> f64 {
  if abs(n) < 127 { return f64(power_of_two(n)); } // which is faster
  return ldexp(1.0lf, n);
}

// The compiler has no frexp of an f64 either. An f32 has the exponent, unless it is out of range or was rounded up.
fn exponent_of(x: f64) -> i32 {
  let bits = bitcast<u32>(f32(abs(x)));
  if bits > 0x800000u && (bits & 0x7fffffu) != 0u { return i32(bits >> 23u) - 127; }
  let coarse = select(select(0, -682, abs(x) < 1e-103lf), 682, abs(x) > 1e103lf);
  let nearer = pin_f64(abs(x) * power(-coarse));
  let fine = select(select(0, -228, nearer < 1e-35lf), 228, nearer > 1e35lf);
  let near = pin_f64(nearer * power(-fine));
  let guess = i32(bitcast<u32>(f32(near)) >> 23u) - 127;
  return coarse + fine + guess - i32(near < power(guess));
}

// words_of returns the low and the high word.
fn words_of(x: f64) -> vec2u {
  let sign = bitcast<u32>(f32(x)) & 0x80000000u;
  let size = abs(x);
  let exponent = select(-1022, exponent_of(size), size >= LEAST_NORMAL);
  let significand = scaled(size, 20 - exponent); // its leading bit adds one to the exponent's field
  let top = u32(significand);
  let low = u32(pin_f64(significand - f64(top)) * WORD_SPAN);
  let finite = vec2u(low, top + (u32(exponent + 1022) << 20u));
  let special = vec2u(0u, select(0x7ff00000u, 0x7ff80000u, is_nan_f64(x)));
  return select(finite, special, size > LARGEST || is_nan_f64(x)) | vec2u(0u, sign);
}

fn join(low: u32, high: u32) -> f64 {
  let sign = high & 0x80000000u;
  let field = (high >> 20u) & 0x7ffu;
  let top = high & 0xfffffu;
  let significand = pin_f64(f64(top | (min(field, 1u) << 20u)) * WORD_SPAN + f64(low));
  let finite = scaled(significand * hidden(sign | 0x3f800000u), i32(max(field, 1u)) - 1075);
  let special = hidden(sign | select(0x7fc00000u, 0x7f800000u, (top | low) == 0u));
  return select(finite, special, field == 0x7ffu);
}
