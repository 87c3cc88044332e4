// Sorts short rows: the place of a key is the number of keys that precede it.
@group(0) @binding(2) var<storage, read_write> sorted: array<u32>;

fn precedes(key: u32, col: u32, later_key: u32, later_col: u32) -> u32 {
  return u32((key < later_key) | ((key == later_key) & (col < later_col)));
}

fn run(group: u32, thread: u32) {
  let at = group * THREADS + thread;
  if at >= u.rows * u.cols { return; }
  let col = at % u.cols;
  let key = key_at(at);
  var rank = 0u;
  var other = 0u;
  for (; other + 16u <= u.cols; other += 16u) { // so that loads overlap
    var others: array<u32, 16>;
    EACH(k, 16u) { others[k] = key_at(at - col + other + k); }
    EACH(k, 16u) { rank += precedes(others[k], other + k, key, col); }
  }
  for (; other < u.cols; other++) { rank += precedes(key_at(at - col + other), other, key, col); }
  var rider = col;
  if FROM == IN_PAIRS { rider = keys[2u * at + 1u]; }
  write_sorted(at - col + rank, key, rider);
}
