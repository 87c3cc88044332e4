// Only a sum of integers has two cells.
fn item_cells() -> u32 { return 1u + u32(KIND == 2u); }

fn write_entry(at: u32, entry: u32) {
  write0(at, cell_of(entry, 0u));
  if item_cells() == 2u { write0(at + 1u, cell_of(entry, 1u)); }
}
