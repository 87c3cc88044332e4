// Merges each u.count sorted runs of u.span columns. An item's place is the number of those that precede it,
// which it finds by bisecting the other runs.

fn item_at(at: u32) -> $ITEM {
  var item: $ITEM;
  EACH(k, $ITEM_WORDS) { item[k] = words[at * ITEM_WORDS + k]; }
  return item;
}

// Search is for the end of the items that go before one's own, in a run from some item up to another.
struct Search { found: u32, end: u32 }

fn advance(search: Search, step: u32, own: $ITEM, own_at: u32) -> u32 {
  let probe = min(search.found + step, search.end) - 1u;
  let other = item_at(probe);
  let goes_before = select(precedes(other, own), !precedes(own, other), probe < own_at);
  return select(search.found, probe + 1u, goes_before);
}

fn run(group: u32, thread: u32) {
  let at = group * THREADS + thread;
  if at >= u.rows * u.cols { return; }
  let own = item_at(at);
  let col = at % u.cols;
  let first = at - col % (u.count * u.span);
  let end = min(first + u.count * u.span, at - col + u.cols);
  var place = first;
  for (var start = first; start < end; start += 4u * u.span) { // four at a time, so that their loads overlap
    var searches: array<Search, 4>;
    EACH(k, 4u) { searches[k] = Search(min(start + k * u.span, end), min(start + (k + 1u) * u.span, end)); }
    for (var step = 1u << firstLeadingBit(u.span); step > 0u; step /= 2u) {
      EACH(k, 4u) { searches[k].found = advance(searches[k], step, own, at); }
    }
    EACH(k, 4u) { place += searches[k].found - min(start + k * u.span, end); }
  }
  write_item(place, own);
}
