// Compilers assume that no value is NaN, so only the bits can tell.
fn is_nan(x: f32) -> bool { return (bitcast<u32>(x) << 1u) > 0xff000000u; }
fn is_finite(x: f32) -> bool { return (bitcast<u32>(x) << 1u) < 0xff000000u; }

// Adding, unlike xor, does not cancel when a value is pinned twice.
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + zero()); }

fn lesser(a: f32, b: f32) -> f32 { return select(a, pin(b), b < a || is_nan(b)); }
fn greater(a: f32, b: f32) -> f32 { return select(a, pin(b), b > a || is_nan(b)); }

// Hardware multiplies by an estimate of 1 / b. One step on the residual makes an exact quotient exact.
fn refined(guess: f32, a: f32, b: f32) -> f32 { return fma(fma(-guess, b, a), 1f / b, guess); }

fn divide(a: f32, b: f32) -> f32 {
  let quotient = refined(pin(a / b), a, b);
  if abs(a) > 1e-25f && abs(quotient) > 1e-25f && is_finite(quotient) { return quotient; }
  // Scaling keeps the estimate and the residual in range.
  let scale = select(select(1f, 0x1p40f, abs(a) < 1e-25f && abs(b) < 1e20f), 0.25f, abs(b) > 1e37f);
  let top = pin(a * scale);
  let bottom = pin(b * scale);
  let guess = pin(top / bottom);
  let better = refined(guess, top, bottom);
  return select(guess, better, is_finite(better) && guess != 0f);
}

fn root(x: f32) -> f32 {
  let tiny = x < 1e-25f;
  let square = select(x, x * 0x1p48f, tiny);
  let guess = pin(sqrt(square));
  let better = fma(fma(-guess, guess, square), 0.5f * inverseSqrt(square), guess);
  return select(guess, better, is_finite(better)) * select(1f, 0x1p-24f, tiny);
}

// The error of log2 is absolute, so near 1 a minimax fit, good to 1.3e-7, takes its place.
fn logarithm(x: f32) -> f32 {
  let f = pin(x) - 1f;
  let tail = -0.360000822f + f * (0.287707781f + f * (-0.261521055f + f * 0.227331571f));
  let near = f * (1.44269502f + f * (-0.721352835f + f * (0.480908515f + f * tail)));
  return select(log2(x), near, abs(f) < 0.25f);
}
