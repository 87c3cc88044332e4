var<workgroup> thread_sums: array<u32, 272>; // 16 lines of 16, padded against bank conflicts
var<workgroup> line_sums: array<u32, 16>;

// block_scan returns the sum of value over the threads before this one, and over all.
// There must be a barrier between two calls.
fn block_scan(thread: u32, value: u32) -> vec2u {
  let own = thread + thread / 16u;
  thread_sums[own] = value;
  workgroupBarrier();
  if thread < 16u {
    var sum = 0u;
    var line: array<u32, 16>;
    EACH(k, 16u) { line[k] = thread_sums[thread * 17u + k]; }
    EACH(k, 16u) { thread_sums[thread * 17u + k] = sum; sum += line[k]; }
    line_sums[thread] = sum;
  }
  workgroupBarrier();
  var sums = vec2u(thread_sums[own], 0u);
  EACH(k, 16u) { sums += vec2u(select(0u, line_sums[k], k < thread / 16u), line_sums[k]); }
  return sums;
}
