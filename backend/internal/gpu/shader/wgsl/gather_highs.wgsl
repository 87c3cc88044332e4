// Gives each place the high word of the key in the column that stands there.
@group(0) @binding(1) var<storage, read> keys: array<vec2u>;
@group(0) @binding(2) var<storage, read> columns: array<u32>;
@group(0) @binding(3) var<storage, read_write> highs: array<u32>;

fn run(group: u32, thread: u32) {
  let at = group * THREADS + thread;
  if at < u.rows * u.cols { highs[at] = keys[at - at % u.cols + columns[at]].x; }
}
