// An entry is a count, or a sum as signed digits of 32 bits. Small terms of either sign then seldom carry.

fn add_count(entry: u32) { atomicAdd(&tables[entry], 1u); }

fn sign_of(word: u32) -> u32 { return 0u - (word >> 31u); }
fn above(word: u32) -> u32 { return select(0u, sign_of(word), IS_SIGNED); }

// add_digit adds an unsigned word, and returns the carry.
fn add_digit(at: u32, word: u32) -> u32 {
  if word == 0u { return 0u; }
  let before = atomicAdd(&tables[at], word) ^ SIGN;
  return u32(before + word < before);
}

fn add_integer(entry: u32, value: u32) {
  let first = entry * ENTRY_WORDS;
  _ = add_digit(first + 1u, above(value) + add_digit(first, value));
}

fn add_long(entry: u32, low: u32, high: u32) {
  let first = entry * ENTRY_WORDS;
  let middle = high + add_digit(first, low);
  _ = add_digit(first + 2u, above(high) + u32(middle < high) + add_digit(first + 1u, middle));
}

// The last two digits make a 64-bit number of the item. One before them makes another by itself.
fn cell_of(entry: u32, cell: u32) -> u32 {
  let low = word_of(entry, cell / 2u);
  if cell % 2u == 0u { return low; }
  return sign_of(low) + select(0u, word_of(entry, ENTRY_WORDS - 1u), cell / 2u + 2u == ENTRY_WORDS);
}
