// Replaces each of the first u.count words by the sum of those before it, given that for each block.
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(2) var<storage, read> starts: array<u32>;

fn run(group: u32, thread: u32) {
  let first = (group * THREADS + thread) * 8u;
  let end = min(first + 8u, u.count);
  var sum = 0u;
  for (var at = first; at < end; at++) { sum += words[at]; }
  sum = block_scan(thread, sum).x;
  if group > 0u { sum += starts[group]; }
  for (var at = first; at < end; at++) {
    let next = words[at];
    words[at] = sum;
    sum += next;
  }
}
