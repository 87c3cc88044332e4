// Adds up each block of the first u.count words.
@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> sums: array<u32>;

fn run(group: u32, thread: u32) {
  var sum = 0u;
  for (var k = 0u; k < 8u; k++) {
    let at = (group * 8u + k) * THREADS + thread;
    if at < u.count { sum += words[at]; }
  }
  let total = block_scan(thread, sum).y;
  if thread == 0u { sums[group] = total; }
}
