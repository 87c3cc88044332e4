// Adds up the parts of each section as a tree, and writes the items. A share has u.span columns.
@group(0) @binding(1) var<storage, read> starts: array<u32>;
@group(0) @binding(2) var<storage, read> parts: array<$SUM>;
@group(0) @binding(3) var<storage, read_write> items: array<$TALLY_CELL>;

// Parts are adjacent down the rows and items along them, so neighbouring threads take a few of each.
const ABREAST = 8u;

// sum_of_eight leaves out the parts from end on.
fn sum_of_eight(row: u32, first: u32, end: u32) -> $SUM {
  var sums: array<$SUM, 8>;
  EACH(k, 8u) { sums[k] = select(NOTHING, parts[min(first + k, end - 1u) * u.rows + row], first + k < end); }
  EACH(k, 4u) { sums[k] = add(sums[k], sums[k + 4u]); }
  return add(add(sums[0], sums[1]), add(sums[2], sums[3]));
}

// sum_of_many merges as a binary counter carries.
fn sum_of_many(row: u32, first: u32, end: u32) -> $SUM {
  var levels: array<$SUM, 16>;
  var count = 0u;
  for (var at = first; at < end; at += 8u) {
    var sum = sum_of_eight(row, at, end);
    count++;
    let top = firstTrailingBit(count);
    for (var level = 0u; level < top; level++) { sum = add(levels[level], sum); }
    levels[top] = sum;
  }
  var total = NOTHING;
  for (; count != 0u; count &= count - 1u) { total = add(levels[firstTrailingBit(count)], total); }
  return total;
}

fn sum_of_section(row: u32, section: u32) -> $SUM {
  if starts[section] == starts[section + 1u] { return NOTHING; }
  let first = section + starts[section] / u.span;
  let end = section + (starts[section + 1u] - 1u) / u.span + 1u;
  if end - first > 8u { return sum_of_many(row, first, end); }
  return sum_of_eight(row, first, end);
}

fn run(group: u32, thread: u32) {
  let line = (group * THREADS + thread) / ABREAST;
  let row = line % u.rows;
  let item = line / u.rows * ABREAST + thread % ABREAST;
  if item >= u.leaves * u.items { return; }
  let sum = sum_of_section(row, item + item / u.items);
  for (var cell = 0u; cell < ITEM_CELLS; cell++) {
    items[u.start + row * u.row_stride + item * ITEM_CELLS + cell] = cell_of(sum, cell);
  }
}
