@group(0) @binding(1) var<storage, read_write> vectors: array<vec4u>;

fn run(group: u32, thread: u32) {
  let at = group * THREADS + thread;
  if at < u.count { vectors[at] = vec4u(); }
}
