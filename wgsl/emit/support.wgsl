// Compilers assume that no value is NaN, so only the bits can tell.
fn is_nan(x: f32) -> bool { return (bitcast<u32>(x) << 1u) > 0xff000000u; }
fn is_finite(x: f32) -> bool { return (bitcast<u32>(x) << 1u) < 0xff000000u; }

// Adding, unlike xor, does not cancel when a value is pinned twice.
fn pin(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + zero()); }

fn lesser(a: f32, b: f32) -> f32 { return select(select(min(a, b), b, is_nan(b)), a, is_nan(a)); }
fn greater(a: f32, b: f32) -> f32 { return select(select(max(a, b), b, is_nan(b)), a, is_nan(a)); }

// Hardware multiplies by an estimate of 1 / b. Scaling keeps that and the residual
// in range, and one step on the residual makes an exact quotient exact.
fn divide(a: f32, b: f32) -> f32 {
  let scale = select(select(1f, 0x1p40f, abs(a) < 1e-25f && abs(b) < 1e20f), 0.25f, abs(b) > 1e37f);
  let top = pin(a * scale);
  let bottom = pin(b * scale);
  let guess = pin(top / bottom);
  let better = fma(fma(-guess, bottom, top), 1f / bottom, guess);
  return select(guess, better, is_finite(better) && guess != 0f);
}

fn root(x: f32) -> f32 {
  let tiny = x < 1e-25f;
  let square = pin(x * select(1f, 0x1p48f, tiny));
  let guess = pin(sqrt(square));
  let better = fma(fma(-guess, guess, square), 0.5f / guess, guess);
  return select(guess, better, is_finite(better)) * select(1f, 0x1p-24f, tiny);
}

// The error of log2 is absolute, so near 1 a minimax fit, good to 1.3e-7, takes its place.
fn logarithm(x: f32) -> f32 {
  let f = pin(x) - 1f;
  let tail = -0.360000822f + f * (0.287707781f + f * (-0.261521055f + f * 0.227331571f));
  let near = f * (1.44269502f + f * (-0.721352835f + f * (0.480908515f + f * tail)));
  return select(log2(x), near, abs(f) < 0.25f);
}
