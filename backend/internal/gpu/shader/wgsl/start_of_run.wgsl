// start_of_run returns where the block's keys go that have the thread's digit.
fn start_of_run(thread: u32, row: u32, block: u32) -> u32 {
  let digit = min(thread, DIGITS - 1u);
  var level = level_of_blocks(row, block);
  var in_earlier_blocks = 0u;
  var total = 0u;
  for (var height = 0u; height < u.levels; height++) {
    let eldest = level.own & ~(FAMILY - 1u);
    var family: array<u32, FAMILY>;
    total = 0u;
    EACH(k, 16u) { family[k] = counts[count_at(level, min(eldest + k, level.nodes - 1u), digit)]; }
    EACH(k, 16u) { total += select(0u, family[k], eldest + k < level.nodes); }
    EACH(k, 16u) { in_earlier_blocks += select(0u, family[k], eldest + k < level.own); }
    level = level_above(level);
  }
  return row * u.cols + block_scan(thread, total).x + in_earlier_blocks;
}
