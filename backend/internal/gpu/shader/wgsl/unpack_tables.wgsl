// Writes the u.count entries of tables as items.
@group(0) @binding(1) var<storage, read_write> tables: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> items: array<$TALLY_CELL>;

fn write0(at: u32, value: $TALLY_CELL) { items[at] = value; }

fn run(group: u32, thread: u32) {
  let entry = group * THREADS + thread;
  if entry >= u.count { return; }
  let per_row = u.leaves * u.items;
  write_entry(u.start + entry / per_row * u.row_stride + entry % per_row * item_cells(), entry);
}
