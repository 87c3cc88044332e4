// Turns the counts of a family of blocks into the starts of their runs, so that each block need not climb the tree.
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;

fn set_start(blocks: Level, block: u32, digit: u32, start: u32) {
  if block < blocks.nodes { counts[count_at(blocks, block, digit)] = start; }
}

fn run(group: u32, thread: u32) {
  let families = (u.blocks_per_row + FAMILY - 1u) / FAMILY;
  let row = group / families;
  let eldest = group % families * FAMILY;
  var start = start_of_run(thread, row, eldest);
  if thread >= DIGITS { return; }
  let blocks = level_of_blocks(row, eldest);
  var family: array<u32, FAMILY>;
  EACH(k, 16u) { family[k] = counts[count_at(blocks, min(eldest + k, blocks.nodes - 1u), thread)]; }
  EACH(k, 16u) { set_start(blocks, eldest + k, thread, start); start += family[k]; }
}
