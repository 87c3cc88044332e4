// Counts the digits in each block. The counts are laid out by row, digit
// and block, so that their scan is where each run goes.
const PER_THREAD = $KEYS_PER_THREAD;

@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

var<workgroup> seen: array<atomic<u32>, 256>;

fn run(group: u32, thread: u32) {
  atomicStore(&seen[thread], 0u);
  workgroupBarrier();
  let row = group / u.blocks_per_row;
  let block = group % u.blocks_per_row;
  let first = block * PER_THREAD * THREADS + thread;
  for (var k = 0u; k < PER_THREAD; k += 4u) {
    let cols = first + (k + vec4u(0, 1, 2, 3)) * THREADS;
    let at = row * u.cols + min(cols, vec4u(u.cols - 1u));
    let four = vec4u(key_at(at.x), key_at(at.y), key_at(at.z), key_at(at.w));
    let digits = (four >> vec4u(u.digit_shift)) & vec4u(255);
    if cols.x < u.cols { atomicAdd(&seen[digits.x], 1u); }
    if cols.y < u.cols { atomicAdd(&seen[digits.y], 1u); }
    if cols.z < u.cols { atomicAdd(&seen[digits.z], 1u); }
    if cols.w < u.cols { atomicAdd(&seen[digits.w], 1u); }
  }
  workgroupBarrier();
  counts[(row * 256u + thread) * u.blocks_per_row + block] = atomicLoad(&seen[thread]);
}
