// An entry is the item itself.

fn add_count(entry: u32, unused: u32) { atomicAdd(&tables[entry], 1u); }
fn add_unsigned(entry: u32, value: u32) { add_wide(entry * KIND, value, 0u); }
fn add_signed(entry: u32, value: u32) { add_wide(entry * KIND, value, 0u - (value >> 31u)); }

fn cell_of(entry: u32, cell: u32) -> u32 { return word_of(entry, cell); }
