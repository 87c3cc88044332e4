// The peak is the field of the largest exponent. The leading bit of such a term is bit 72
// of a sum of three words, which is thus within 2^-50 of the largest magnitude.
const BIAS = 1023;
const NOT_FINITE = 2047u;

fn is_special(x: f64) -> bool { return abs(x) > LARGEST || is_nan_f64(x); }

fn note_size(entry: u32, x: f64) {
  let field = select(0u, u32(exponent_of(x) + BIAS), abs(x) >= LEAST_NORMAL);
  raise_peak(entry, select(field, NOT_FINITE, is_special(x)));
}

fn negated(x: vec3u) -> vec3u { return ~x + vec3u(1u, u32(x.x == 0u), u32((x.x | x.y) == 0u)); }

fn add_term(entry: u32, x: f64) {
  let peak = peak_of(entry);
  if peak == NOT_FINITE {
    if is_special(x) { note_special(entry, bitcast<u32>(f32(x))); }
    return;
  }
  let high = scaled(abs(x), 72 - 64 + BIAS - i32(peak));
  let middle = pin_f64(high - floor(high)) * WORD_SPAN;
  let low = pin_f64(middle - floor(middle)) * WORD_SPAN;
  let size = vec3u(u32(low), u32(middle), u32(high));
  let term = select(size, negated(size), x < 0.0lf);

  let before = atomicAdd(&tables[entry * ENTRY_WORDS], term.x);
  let carried = term.y + u32(before + term.x < before);
  add_wide(entry * ENTRY_WORDS + 1u, carried, term.z + u32(carried < term.y));
}

fn cell_of(entry: u32, unused: u32) -> f64 {
  let peak = peak_of(entry);
  if peak == NOT_FINITE { return hidden(special_sum(entry)); }
  let sum = vec3u(word_of(entry, 0u), word_of(entry, 1u), word_of(entry, 2u));
  let size = select(sum, negated(sum), sum.z >= SIGN);
  let unscaled = (f64(size.z) * WORD_SPAN + f64(size.y)) * WORD_SPAN + f64(size.x);
  return scaled(select(unscaled, -unscaled, sum.z >= SIGN), i32(peak) - BIAS - 72);
}
