// An entry has a code for each value, and then a mark. That is set for an element which may leave all codes 0.

fn is_met(entry: u32) -> bool {
  var bits = 0u;
  for (var word = 0u; word < ENTRY_WORDS; word++) { bits |= word_of(entry, word); }
  return bits != 0u;
}

// This turns every least or greatest integer into the greatest code, and `and` into `or`. It undoes itself.
fn integer_code(value: u32, identity: u32) -> u32 { return value ^ identity; }

// The identity of a float is an infinity, and its code is how far it lies from that. NaN has the greatest.
fn float_code(bits: u32, identity: u32) -> u32 {
  let size = bits & ~SIGN;
  return select(select(INFINITY - size, INFINITY + size + 1u, (bits ^ identity) >= SIGN), NONE, size > INFINITY);
}

fn float_of_code(code: u32, identity: u32) -> u32 {
  let bits = select(identity - code, (identity ^ SIGN ^ INFINITY) + (code - INFINITY - 1u), code > INFINITY);
  return select(bits, 0x7fc00000u, code == NONE);
}

// Each update returns whether the word is sure to end up other than 0. Loads spare most atomics, which contend.
fn raise_code(at: u32, code: u32) -> bool {
  if code > atomicLoad(&tables[at]) { atomicMax(&tables[at], code); }
  return code != 0u;
}

fn join_code(at: u32, code: u32) -> bool {
  if (code & ~atomicLoad(&tables[at])) != 0u { atomicOr(&tables[at], code); }
  return code != 0u;
}

fn add_code(at: u32, code: u32) -> bool {
  atomicAdd(&tables[at], code);
  return false;
}

fn flip_code(at: u32, code: u32) -> bool {
  atomicXor(&tables[at], code);
  return false;
}
