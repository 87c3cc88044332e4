// An entry of tables has KIND words: a count; the halves of a 64-bit sum; or those and
// the bits of the largest magnitude, whose leading bit is bit 40 of the sum. A leaf has at
// most 2^22 terms, so the sum cannot overflow and is within 2^-19 of that magnitude.
// Where the largest is not finite, the low word says which specials have been seen.
const KIND = $TALLY_KIND;
const INFINITY = 0x7f800000u;
const SEEN_PLUS = 1u;
const SEEN_MINUS = 2u;

fn add_count(entry: u32, unused: u32) { atomicAdd(&tables[entry], 1u); }

fn add_wide(entry: u32, low: u32, high: u32) {
  let before = atomicAdd(&tables[entry * KIND], low);
  let carried = high + u32(before + low < before);
  if carried != 0u { atomicAdd(&tables[entry * KIND + 1u], carried); }
}

fn add_unsigned(entry: u32, value: u32) { add_wide(entry, value, 0u); }
fn add_signed(entry: u32, value: u32) { add_wide(entry, value, 0u - (value >> 31u)); }

fn raise_peak(entry: u32, bits: u32) {
  let size = bits & 0x7fffffffu;
  if size > atomicLoad(&tables[entry * KIND + 2u]) { atomicMax(&tables[entry * KIND + 2u], size); }
}

fn negated(x: vec2u) -> vec2u { return vec2u(0u - x.x, ~x.y + u32(x.x == 0u)); }

fn add_float(entry: u32, bits: u32) {
  let peak = atomicLoad(&tables[entry * KIND + 2u]);
  let size = bits & 0x7fffffffu;
  if peak >= INFINITY {
    let seen = select(select(SEEN_PLUS, SEEN_MINUS, bits != size), SEEN_PLUS | SEEN_MINUS, size > INFINITY);
    if size >= INFINITY { atomicOr(&tables[entry * KIND], seen); }
    return;
  }
  let below = (peak >> 23u) - (size >> 23u);
  if size < 0x800000u || below > 41u { return; }
  let significand = (size & 0x7fffffu) | 0x800000u;
  var term = vec2u(significand << ((17u - below) & 31u), significand >> min(15u + below, 31u));
  if below > 17u { term = vec2u(((significand >> (below - 18u)) + 1u) >> 1u, 0u); }
  if bits != size { term = negated(term); }
  add_wide(entry, term.x, term.y);
}

fn float_of(sum: vec2u, peak: u32) -> u32 {
  if peak >= INFINITY {
    return select(select(0x7fc00000u, INFINITY, sum.x == SEEN_PLUS), INFINITY | 0x80000000u, sum.x == SEEN_MINUS);
  }
  let sign = sum.y & 0x80000000u;
  let size = select(sum, negated(sum), sign != 0u);
  let unscaled = bitcast<u32>(f32(size.y) * 0x1p32f + f32(size.x));
  let exponent = i32(unscaled >> 23u) + i32(peak >> 23u) - 127 - 40;
  if unscaled == 0u || exponent <= 0 { return 0u; }
  return sign | select((u32(exponent) << 23u) | (unscaled & 0x7fffffu), INFINITY, exponent >= 255);
}

// item_of returns the words that the sink writes for an entry.
fn item_of(entry: u32) -> vec2u {
  let first = entry * KIND;
  let sum = vec2u(atomicLoad(&tables[first]), atomicLoad(&tables[first + min(KIND - 1u, 1u)]));
  if KIND == 3u { return vec2u(float_of(sum, atomicLoad(&tables[first + KIND - 1u]))); }
  return sum;
}
