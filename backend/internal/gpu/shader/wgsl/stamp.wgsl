// Adds u.count to a word, to show that the dispatches around it have run.
@group(0) @binding(1) var<storage, read_write> stamps: array<u32>;

fn run(group: u32, thread: u32) {
  if thread == 0u { stamps[0] += u.count; }
}
