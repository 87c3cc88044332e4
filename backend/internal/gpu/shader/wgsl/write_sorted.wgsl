// write_sorted writes what goes to the array of the keys, from word u.start on.
fn write_sorted(at: u32, key: u32, rider: u32) {
  let first = u.start + (at << u32(TO == IN_PAIRS));
  sorted[first] = select(key, rider, TO == RIDERS_ALONE);
  if TO == IN_PAIRS { sorted[first + 1u] = rider; }
}
