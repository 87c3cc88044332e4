// Writes the u.count entries of tables as items.
@group(0) @binding(1) var<storage, read_write> tables: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> items: array<u32>;

fn run(group: u32, thread: u32) {
  let entry = group * THREADS + thread;
  if entry >= u.count { return; }
  let per_row = u.leaves * u.items;
  let at = u.start + entry / per_row * u.row_stride + entry % per_row * (2u - KIND % 2u);
  let item = item_of(entry);
  items[at] = item.x;
  if KIND == 2u { items[at + 1u] = item.y; }
}
