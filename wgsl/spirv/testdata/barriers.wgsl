// Barriers in loops and in functions, beside loops that invocations leave apart.
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(0) @binding(1) var<uniform> rounds: u32;

var<workgroup> tile: array<f32, 64>;
var<workgroup> found: u32;

fn bits(n: u32) -> u32 {
  var count = 0u;
  while (n >> count) > 1u { count++; }
  return count;
}

fn search(x: f32) -> u32 {
  for (var k = 0u; k < 64u; k++) { if tile[k] > x { return k; } }
  return 0u;
}

fn scan(thread: u32, steps: ptr<function, u32>) {
  for (var step = 0u; step < bits(rounds); step++) {
    let before = tile[thread - min(thread, 1u << step)];
    workgroupBarrier();
    tile[thread] += before;
    *steps += 1u;
    workgroupBarrier();
  }
  if thread == 0u { return; }
  data[bits(thread)] = 1.0;
}

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
  if group.x * 64u >= arrayLength(&data) { return; }
  var steps = 0u;
  loop {
    tile[thread] = data[group.x * 64u + thread];
    scan(thread, &steps);
    found = search(data[thread]);
    if workgroupUniformLoad(&found) > 3u { break; }
    for (var k = 0; k < 4; k++) { storageBarrier(); }
    continuing { break if steps > 100u; }
  }
}
