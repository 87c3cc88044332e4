// An entry of tables has ENTRY_WORDS. For floats of either width that is a sum with its low word first, and
// then the peak, which sets the scale of the sum. A leaf has at most 2^22 terms, which leaves the sum room.
// Where the peak is not finite, the first word says which specials have been seen.
const INFINITY = 0x7f800000u;
const SIGN = 0x80000000u;
const SEEN_PLUS = 1u;
const SEEN_MINUS = 2u;

fn word_of(entry: u32, word: u32) -> u32 { return atomicLoad(&tables[entry * ENTRY_WORDS + word]); }

// add_wide adds to the two words from first on.
fn add_wide(first: u32, low: u32, high: u32) {
  let before = atomicAdd(&tables[first], low);
  let carried = high + u32(before + low < before);
  if carried != 0u { atomicAdd(&tables[first + 1u], carried); }
}

fn peak_of(entry: u32) -> u32 { return word_of(entry, ENTRY_WORDS - 1u); }

fn raise_peak(entry: u32, size: u32) {
  if size > peak_of(entry) { atomicMax(&tables[entry * ENTRY_WORDS + ENTRY_WORDS - 1u], size); }
}

// note_special takes the bits of an f32 that is not finite, and special_sum returns some.
fn note_special(entry: u32, bits: u32) {
  let seen = select(select(SEEN_PLUS, SEEN_MINUS, bits >= SIGN), SEEN_PLUS | SEEN_MINUS, (bits & ~SIGN) > INFINITY);
  atomicOr(&tables[entry * ENTRY_WORDS], seen);
}

fn special_sum(entry: u32) -> u32 {
  let seen = word_of(entry, 0u);
  return select(select(0x7fc00000u, INFINITY, seen == SEEN_PLUS), INFINITY | SIGN, seen == SEEN_MINUS);
}
