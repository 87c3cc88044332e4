// Each value is scaled with its line, and split into PIECES halves that add up to it. The line's note holds the
// factor that undoes the scale, and its doubt. A sum is good if it is no smaller than the doubts of its two lines.

// Nothing is lost beside a line of zeros, unless the other line is wild.
const DOUBT_OF_ZEROS = -0x1p80f;
const DOUBT_OF_WILD = 0x1p100f;

// largest_exponent returns that of the line's values. It is 128 with Inf or NaN, and -127 for zeros.
fn largest_exponent(s: Share) -> i32 {
  var largest = -127;
  // It goes backwards, so that what is split first is still in the cache.
  for (var turns = (s.end - s.start - 1u) / (2u * STAGED) + 1u; turns > 0u; turns--) {
    let first = s.start + (turns - 1u) * 2u * STAGED;
    EACH(k, 16u) { largest = max(largest, exponent_of(value_of(s, first, k))); }
  }
  publish(s, u32(largest + 127));
  EACH(k, $MATRIX_SIZE) { largest = max(largest, i32(shares[s.line][k]) - 127); }
  return largest;
}

// A matrix unit may align its terms as if a subnormal half were 2^-14, and so cut off more of the others. That is
// nothing beside a value above SMALL, and for a smaller one it does no more harm than to lose MISALIGNMENT.
const SMALL = 0x1p-8f;
const MISALIGNMENT = 0x1p-32f;

// split stages a value, and returns what that loses, unless it is no more than rounding.
fn split(s: Share, k: u32, value: f32, scale: f32) -> f32 {
  let scaled = pin_f32(value * scale);
  var rest = scaled;
  for (var piece = 0u; piece < PIECES; piece++) {
    let half = nearest_half(rest);
    stage(s, piece, k, half);
    rest = pin_f32(rest - half);
  }
  let is_kept = value == 0.0 || (abs(scaled) > SMALL && abs(rest) <= 0x1p-22f * abs(scaled));
  return select(abs(rest) + MISALIGNMENT, 0.0, is_kept);
}

fn pack(s: Share, subgroup: u32, lane: u32) {
  let exponent = largest_exponent(s);
  // Within this range no step of undoing two scales and a factor overflows or underflows before the last.
  let is_tame = exponent >= -63 && exponent <= 97;
  let shift = select(0, 14 - exponent, is_tame);

  var lost = 0.0;
  for (var first = s.start; first < s.end; first += STAGED) {
    var values: array<f32, 8>;
    EACH(k, 8u) { values[k] = select(0.0, value_of(s, first, k), is_tame && !is_padding(s, first, k)); }
    EACH(k, 8u) { lost += split(s, k, values[k], power_of_two(shift)); }
    write_staged(s, first, subgroup, lane);
  }

  publish(s, bitcast<u32>(lost));
  if s.place == 0u && s.top + s.line < line_count() {
    let allowance = f32(clamp(s.end - s.start, LEAST_DEPTH, 4096u)) * 0x1p-26f;
    var doubt = select(DOUBT_OF_WILD, sum_of_shares(s) * 0x1p15f / allowance, is_tame);
    if exponent == -127 { doubt = DOUBT_OF_ZEROS; }
    if side_factor() == 0.0 { doubt = DOUBT_OF_WILD; }
    notes[s.part * line_count() + s.top + s.line] = vec2f(power_of_two(-shift) * side_factor(), doubt);
  }
}
