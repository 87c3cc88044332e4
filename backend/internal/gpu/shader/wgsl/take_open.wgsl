// Only points that were left open are stored, and only rows that have one are summarised.
var<workgroup> open_in_tile: array<vec4u, HEIGHT>;
var<workgroup> open_rows: atomic<u32>;
var<workgroup> has_open_rows: bool;

// take_open returns false if the piece has nothing to do. Where all pieces of a row are alike, the stride is 0.
fn take_open(thread: u32, top: u32, piece: u32) -> bool {
  var bits = vec4u();
  if thread < HEIGHT && top + thread < u.rows { bits = open_points[piece * u.row_stride + top + thread]; }
  if thread < HEIGHT { open_in_tile[thread] = bits; }
  if thread == 0u { atomicStore(&open_rows, 0u); }
  workgroupBarrier();
  if any(bits != vec4u()) { atomicAdd(&open_rows, 1u); }
  workgroupBarrier();
  if thread == 0u { has_open_rows = atomicLoad(&open_rows) != 0u; }
  return workgroupUniformLoad(&has_open_rows);
}

fn is_open(row: u32) -> bool { return any(open_in_tile[row % HEIGHT] != vec4u()); }

fn is_open_at(row: u32, col: u32) -> bool {
  return ((open_in_tile[row % HEIGHT][col % WIDTH / 32u] >> (col % 32u)) & 1u) != 0u;
}
