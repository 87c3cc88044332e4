// Each value is moved into the frame, and rounded to a half. The note of a row is its squared length, and
// that of a column is what its scores start from.

// halve stages a value, and returns its square. One that does not fit counts as 0, and makes the line wild.
fn halve(s: Share, first: u32, k: u32, value: f32) -> f32 {
  var moved = value;
  if IS_DISTANCE { moved = pin_f32(value) - frame[CENTRE + depth_of(s, first, k)]; }
  moved = pin_f32(pin_f32(moved) * frame[select(COL_SCALE, ROW_SCALE, IS_ROWS)]);
  let fits = exponent_of(moved) < 15;
  let half = nearest_half(select(0.0, moved, fits && !is_padding(s, first, k)));
  stage(s, 0u, k, half);
  return select(WILD, half * half, fits);
}

fn note_of(s: Share, norm: f32) -> f32 {
  if s.top + s.line >= line_count() { return ABSENT; }
  if is_wild(norm) || frame[ROW_SCALE] == 0.0 { return WILD; }
  if IS_ROWS { return norm; }
  if IS_DISTANCE { return 0.5 * norm; }
  if bitcast<u32>(norm) > atomicLoad(&largest_norm[0]) { atomicMax(&largest_norm[0], bitcast<u32>(norm)); }
  return 0.0;
}

fn pack(s: Share, subgroup: u32, lane: u32) {
  var norm = 0.0;
  for (var first = 0u; first < s.end; first += STAGED) {
    var values: array<f32, 8>;
    EACH(k, 8u) { values[k] = value_of(s, first, k); }
    EACH(k, 8u) { norm += halve(s, first, k, values[k]); }
    write_staged(s, first, subgroup, lane);
  }
  publish(s, bitcast<u32>(norm));
  if s.place == 0u && s.top + s.line < fragment_count() * SIDE { notes[s.top + s.line] = note_of(s, sum_of_shares(s)); }
}
