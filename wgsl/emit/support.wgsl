// Compilers assume that no value is NaN, so only the bits can tell.
fn is_nan_f32(x: f32) -> bool { return (bitcast<u32>(x) << 1u) > 0xff000000u; }
fn is_finite(x: f32) -> bool { return (bitcast<u32>(x) << 1u) < 0xff000000u; }

// Adding, unlike xor, does not cancel when a value is pinned twice.
fn pin_f32(x: f32) -> f32 { return bitcast<f32>(bitcast<u32>(x) + zero()); }

// Unlike ||, | makes no branch.
fn lesser_f32(a: f32, b: f32) -> f32 { return select(a, pin_f32(b), (b < a) | is_nan_f32(b)); }
fn greater_f32(a: f32, b: f32) -> f32 { return select(a, pin_f32(b), (b > a) | is_nan_f32(b)); }

// Hardware multiplies by an estimate of 1 / b. One step on the residual makes an exact quotient exact.
// The step starts from 12 bits, so that fma need not be fused: where the quotient is exact, either b has
// at most 12 bits too, or the quotient has and is the head. Both ways head * b is a float32.
fn refined_quotient(a: f32, b: f32) -> f32 {
  let inverse = 1f / b;
  let head = bitcast<f32>((bitcast<u32>(a * inverse) + 0x800u) & 0xfffff000u);
  return fma(pin_f32(fma(-head, b, a)), inverse, head);
}

fn power_of_two(n: i32) -> f32 { return bitcast<f32>((n + 127) << 23u); }

// Dividing x twice by two to this power brings it within 2^44 of 1.
fn half_excess(x: f32) -> i32 { return select(select(0, -42, abs(x) < 0x1p-42f), 42, abs(x) > 0x1p42f); }

fn divide_f32(a: f32, b: f32) -> f32 {
  let quotient = refined_quotient(a, b);
  if (abs(a) > 1e-25f) & (abs(quotient) > 1e-25f) & is_finite(quotient) { return quotient; }
  // Scaling keeps the estimate, the residual and the step in range.
  let top = pin_f32(a * power_of_two(-2 * half_excess(a)));
  let bottom = pin_f32(b * power_of_two(-2 * half_excess(b)));
  let guess = pin_f32(top / bottom);
  let better = refined_quotient(top, bottom);
  let scale = power_of_two(half_excess(a) - half_excess(b));
  return pin_f32(select(guess, better, is_finite(better) && guess != 0f) * scale) * scale;
}

// The square of an estimate rounds by too little to move an exact root, so here too fma need not be fused.
fn root_f32(x: f32) -> f32 {
  let tiny = x < 1e-25f;
  let square = select(x, x * 0x1p48f, tiny);
  let guess = pin_f32(sqrt(square));
  let better = fma(fma(-guess, guess, square), 0.5f * inverseSqrt(square), guess);
  return select(guess, better, is_finite(better)) * select(1f, 0x1p-24f, tiny);
}

// The error of log2 is absolute, so near 1 a minimax fit, good to 1.3e-7, takes its place.
fn logarithm(x: f32) -> f32 {
  let f = pin_f32(x) - 1f;
  let tail = -0.360000822f + f * (0.287707781f + f * (-0.261521055f + f * 0.227331571f));
  let near = f * (1.44269502f + f * (-0.721352835f + f * (0.480908515f + f * tail)));
  return select(log2(x), near, abs(f) < 0.25f);
}
