// An entry is the greatest word so far. The load spares most atomics, which contend.

fn raise_word(entry: u32, word: u32) {
  if word > atomicLoad(&tables[entry]) { atomicMax(&tables[entry], word); }
}

fn cell_of(entry: u32, unused: u32) -> u32 { return word_of(entry, 0u); }
