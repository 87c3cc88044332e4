// A ledger holds totals. Level 0 has an entry for each leaf, and each later level one for each THREADS entries of
// the one before: a family. Families lie at fixed places in the whole row, so a level starts with the entries
// that earlier windows have made in its first family.
//
// Each word of a state lies in two words of the ledger, half in each, and each says itself that it has been
// written. So no order among writes is needed.
const TICKETS = 0u;
const FIRST_ENTRY = 64u;
const WRITTEN = 0x10000u;

// inherited returns how many entries of a level come from earlier windows.
fn inherited(level: u32) -> u32 {
  return (select(u.before_low, u.before_high, level >= 4u) >> (level % 4u * 8u)) % THREADS;
}

// entry_at returns where the first half of an entry is. The others follow u.span apart. Level 0 is the
// longest, and comes last.
fn entry_at(level: u32, place: u32) -> u32 { return FIRST_ENTRY + (u.levels - 1u - level) * u.row_stride + place; }

fn enter_word(entry: u32, k: u32, word: u32) {
  let at = entry + 2u * k * u.span;
  atomicStore(&ledger[at], WRITTEN | (word & 0xffffu));
  atomicStore(&ledger[at + u.span], WRITTEN | (word >> 16u));
}

fn halves_of(entry: u32, k: u32) -> vec2u {
  let at = entry + 2u * k * u.span;
  return vec2u(atomicLoad(&ledger[at]), atomicLoad(&ledger[at + u.span]));
}

fn word_from(halves: vec2u) -> u32 { return (halves.x & 0xffffu) | (halves.y << 16u); }
