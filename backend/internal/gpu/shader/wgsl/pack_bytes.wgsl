// Each byte is a half as it is.
fn pack(s: Share, subgroup: u32, lane: u32) {
  for (var first = s.start; first < s.end; first += STAGED) {
    var values: array<f32, 8>;
    EACH(k, 8u) { values[k] = select(value_of(s, first, k), 0.0, is_padding(s, first, k)); }
    EACH(k, 8u) { stage(s, 0u, k, values[k]); }
    write_staged(s, first, subgroup, lane);
  }
}
