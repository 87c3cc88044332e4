// The peak is the bits of the largest magnitude. Its leading bit is bit 40 of
// a sum of two words, which is thus within 2^-19 of that magnitude.

fn note_size(entry: u32, bits: u32) { raise_peak(entry, bits & ~SIGN); }

fn negated(x: vec2u) -> vec2u { return vec2u(0u - x.x, ~x.y + u32(x.x == 0u)); }

fn add_term(entry: u32, bits: u32) {
  let peak = peak_of(entry);
  let size = bits & ~SIGN;
  if peak >= INFINITY {
    if size >= INFINITY { note_special(entry, bits); }
    return;
  }
  let below = (peak >> 23u) - (size >> 23u);
  if size < 0x800000u || below > 41u { return; }
  let significand = (size & 0x7fffffu) | 0x800000u;
  var term = vec2u(significand << ((17u - below) & 31u), significand >> min(15u + below, 31u));
  if below > 17u { term = vec2u(((significand >> (below - 18u)) + 1u) >> 1u, 0u); }
  if bits != size { term = negated(term); }
  add_wide(entry * ENTRY_WORDS, term.x, term.y);
}

fn cell_of(entry: u32, unused: u32) -> u32 {
  let peak = peak_of(entry);
  if peak >= INFINITY { return special_sum(entry); }
  let sum = vec2u(word_of(entry, 0u), word_of(entry, 1u));
  let sign = sum.y & SIGN;
  let size = select(sum, negated(sum), sign != 0u);
  let unscaled = bitcast<u32>(f32(size.y) * 0x1p32f + f32(size.x));
  let exponent = i32(unscaled >> 23u) + i32(peak >> 23u) - 127 - 40;
  if unscaled == 0u || exponent <= 0 { return 0u; }
  return sign | select((u32(exponent) << 23u) | (unscaled & 0x7fffffu), INFINITY, exponent >= 255);
}
