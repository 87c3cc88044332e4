// Sorts short rows: the place of a key is the number of keys that precede it.
@group(0) @binding(2) var<storage, read_write> sorted: array<u32>;

fn run(group: u32, thread: u32) {
  let at = group * THREADS + thread;
  if at >= u.rows * u.cols { return; }
  let col = at % u.cols;
  let key = key_at(at);
  var rank = 0u;
  for (var k = 0u; k < u.cols; k++) {
    let other = key_at(at - col + k);
    rank += u32(other < key || (other == key && k < col));
  }
  var rider = col;
  if FROM == IN_PAIRS { rider = keys[2u * at + 1u]; }
  write_sorted(at - col + rank, key, rider);
}
