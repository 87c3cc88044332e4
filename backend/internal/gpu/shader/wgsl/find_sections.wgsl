// Finds where each of u.count sections starts among the sorted columns.
@group(0) @binding(1) var<storage, read> sorted: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> starts: array<u32>;

fn run(group: u32, thread: u32) {
  let section = group * THREADS + thread;
  if section >= u.count { return; }
  var low = 0u;
  var high = u.cols;
  while low < high {
    let middle = (low + high) / 2u;
    if sorted[middle].x < section { low = middle + 1u; } else { high = middle; }
  }
  starts[section] = low;
}
