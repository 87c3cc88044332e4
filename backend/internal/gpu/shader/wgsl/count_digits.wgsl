// Counts the digits in each block, and adds those to the tree.
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> seen: array<atomic<u32>, DIGITS>;

fn see(key: u32) { atomicAdd(&seen[digit_of(key)], 1u); }

fn run(group: u32, thread: u32) {
  if thread < DIGITS { atomicStore(&seen[thread], 0u); }
  workgroupBarrier();
  let row = group / u.blocks_per_row;
  let block = group % u.blocks_per_row;
  let first = block * PER_THREAD * THREADS + thread;
  if (block + 1u) * PER_THREAD * THREADS <= u.cols {
    var own_keys: array<u32, PER_THREAD>;
    EACH(k, $KEYS_PER_THREAD) { own_keys[k] = key_at(row * u.cols + first + k * THREADS); }
    EACH(k, $KEYS_PER_THREAD) { see(own_keys[k]); }
  } else {
    for (var col = first; col < u.cols; col += THREADS) { see(key_at(row * u.cols + col)); }
  }
  workgroupBarrier();
  if thread >= DIGITS { return; }
  let count = atomicLoad(&seen[thread]);
  var level = level_of_blocks(row, block);
  for (var height = 0u; height < u.levels && count > 0u; height++) {
    atomicAdd(&counts[count_at(level, level.own, thread)], count);
    level = level_above(level);
  }
}
