// write_best ranks the candidates of each row, and writes the best for its first leaf. All other places are empty.
fn write_best(group: u32, thread: u32) {
  for (var entry = thread; entry < list_length(); entry += THREADS) {
    if entries[entry] == NONE { continue; }
    let team = entries[entry] >> 24u;
    let row = window_row(group, team);
    let own = item_of(row, entry);
    let end = starts[team] + atomicLoad(&counts[team]);
    var rank = 0u;
    for (var other = starts[team]; other < end && rank < u.items; other++) {
      rank += u32(precedes(item_of(row, other), own));
    }
    if rank < u.items { set_item(heap_of(row, 0u), rank, own); }
  }

  let team = thread >> u.team_shift;
  if starts[team] == NONE { return; }
  let first = min(atomicLoad(&counts[team]), u.items) + (thread & (team_size() - 1u));
  for (var place = first; place < u.leaves * u.items; place += team_size()) {
    set_item(heap_of(window_row(group, team), 0u), place, $ITEM(NONE));
  }
}
