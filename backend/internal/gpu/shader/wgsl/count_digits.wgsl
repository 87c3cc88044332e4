// Counts the digits in each block. The counts are laid out by row, digit
// and block, so that their scan is where each run goes.
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

var<workgroup> seen: array<atomic<u32>, DIGITS>;

fn run(group: u32, thread: u32) {
  if thread < DIGITS { atomicStore(&seen[thread], 0u); }
  workgroupBarrier();
  let row = group / u.blocks_per_row;
  let block = group % u.blocks_per_row;
  let first = block * PER_THREAD * THREADS + thread;
  var own_keys: array<u32, PER_THREAD>;
  EACH(k, $KEYS_PER_THREAD) { own_keys[k] = key_at(row * u.cols + min(first + k * THREADS, u.cols - 1u)); }
  EACH(k, $KEYS_PER_THREAD) { if first + k * THREADS < u.cols { atomicAdd(&seen[digit_of(own_keys[k])], 1u); } }
  workgroupBarrier();
  if thread < DIGITS { counts[(row * DIGITS + thread) * u.blocks_per_row + block] = atomicLoad(&seen[thread]); }
}
