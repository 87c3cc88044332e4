// Counts the digits in each block, and adds those to the tree.
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> seen: array<atomic<u32>, DIGITS>;

fn see(key: u32) { atomicAdd(&seen[digit_of(key)], 1u); }

// count_block returns how many keys of a block have the thread's digit.
fn count_block(thread: u32, row: u32, block: u32) -> u32 {
  if thread < DIGITS { atomicStore(&seen[thread], 0u); }
  workgroupBarrier();
  let first = block * PER_THREAD * THREADS + thread;
  if (block + 1u) * PER_THREAD * THREADS <= u.cols {
    var own_keys: array<u32, PER_THREAD>;
    EACH(k, $KEYS_PER_THREAD) { own_keys[k] = key_at(row * u.cols + first + k * THREADS); }
    EACH(k, $KEYS_PER_THREAD) { see(own_keys[k]); }
  } else {
    for (var col = first; col < u.cols; col += THREADS) { see(key_at(row * u.cols + col)); }
  }
  workgroupBarrier();
  if thread >= DIGITS { return 0u; }
  return atomicLoad(&seen[thread]);
}

// A workgroup takes u.pieces_across blocks of one family, so that fewer contend for the nodes above.
fn run(group: u32, thread: u32) {
  let groups_per_row = (u.blocks_per_row + u.pieces_across - 1u) / u.pieces_across;
  let row = group / groups_per_row;
  let first = group % groups_per_row * u.pieces_across;
  var total = 0u;
  for (var block = first; block < min(first + u.pieces_across, u.blocks_per_row); block++) {
    let count = count_block(thread, row, block);
    if count > 0u { atomicStore(&counts[count_at(level_of_blocks(row, block), block, thread)], count); }
    total += count;
  }
  var level = level_of_blocks(row, first);
  for (var height = 1u; height < u.levels && total > 0u; height++) {
    level = level_above(level);
    atomicAdd(&counts[count_at(level, level.own, thread)], total);
  }
}
