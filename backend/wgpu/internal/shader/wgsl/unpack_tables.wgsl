// Writes the args.x entries of tables as items: from word args.y on, in rows args.z apart.
const KIND = OPTION_2;

@group(0) @binding(1) var<storage, read_write> tables: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> items: array<u32>;

fn run(group: u32, thread: u32) {
  let entry = group * THREADS + thread;
  if entry >= u.args.x { return; }
  let per_row = u.leaves * u.items;
  let at = u.args.y + entry / per_row * u.args.z + entry % per_row * (2u - KIND % 2u);
  let item = item_of(entry);
  items[at] = item.x;
  if KIND == 2u { items[at + 1u] = item.y; }
}
