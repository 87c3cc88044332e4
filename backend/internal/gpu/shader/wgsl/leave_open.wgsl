// A point whose sum is in doubt is left open. A row of a piece has a bit for each column of a tile.
var<workgroup> doubted: array<array<atomic<u32>, 4>, HEIGHT>;

// A barrier must follow.
fn start_doubting(thread: u32) {
  if thread < HEIGHT {
    EACH(k, 4u) { atomicStore(&doubted[thread][k], 0u); }
  }
}

// doubt takes four points from col on.
fn doubt(line: u32, col: u32, end: u32, is_in_doubt: vec4<bool>) {
  var bits = 0u;
  EACH(k, 4u) { bits |= u32(is_in_doubt[k] && col + k < end) << k; }
  atomicOr(&doubted[line][col % WIDTH / 32u], bits << (col % 32u));
}

fn leave_open(thread: u32, top: u32, piece: u32) {
  workgroupBarrier();
  if thread < HEIGHT && top + thread < u.rows {
    var bits: vec4u;
    EACH(k, 4u) { bits[k] = atomicLoad(&doubted[thread][k]); }
    open_points[piece * u.rows + top + thread] = bits;
  }
}

fn pin_four(x: vec4f) -> vec4f { return bitcast<vec4f>(bitcast<vec4u>(x) + zero()); }

// The notes of the rows of a tile, and then of its columns: see split.wgsl.
var<workgroup> tile_notes: array<vec2f, HEIGHT + WIDTH>;

// A barrier must follow.
fn take_notes(thread: u32, part: u32, top: u32, left: u32) {
  if thread < HEIGHT {
    tile_notes[thread] = row_notes[part * u.rows + min(top + thread, u.rows - 1u)];
  } else if thread < HEIGHT + WIDTH {
    tile_notes[thread] = col_notes[part * u.cols + min(left + thread - HEIGHT, u.cols - 1u)];
  }
}
