// One thread keeps the best items of a leaf where they are to be written, as a heap with the worst on top.

fn heap_of(row: u32, leaf: u32) -> u32 { return row0(row) + leaf * u.items * ITEM_WORDS; }

fn item(heap: u32, n: u32) -> $ITEM {
  var value: $ITEM;
  EACH(k, $ITEM_WORDS) { value[k] = output0[heap + ITEM_WORDS * n + k]; }
  return value;
}

fn set_item(heap: u32, n: u32, value: $ITEM) {
  EACH(k, $ITEM_WORDS) { output0[heap + ITEM_WORDS * n + k] = value[k]; }
}

// start_heap and offer return the bar: the item that a new one must precede.
fn start_heap(heap: u32) -> $ITEM {
  for (var k = 0u; k < u.items; k++) { set_item(heap, k, $ITEM(NONE)); }
  return $ITEM(NONE);
}

// replace_top returns the new top.
fn replace_top(heap: u32, size: u32, value: $ITEM) -> $ITEM {
  var top = value;
  var hole = 0u;
  while 2u * hole + 1u < size {
    let left = item(heap, 2u * hole + 1u);
    let right = item(heap, min(2u * hole + 2u, size - 1u));
    let worse = select(left, right, precedes(left, right));
    if !precedes(value, worse) { break; }
    set_item(heap, hole, worse);
    top = select(top, worse, hole == 0u);
    hole = 2u * hole + 1u + u32(precedes(left, right));
  }
  set_item(heap, hole, value);
  return top;
}

fn offer(heap: u32, bar: $ITEM, value: $ITEM) -> $ITEM {
  if precedes(value, bar) { return replace_top(heap, u.items, value); }
  return bar;
}

fn sort_heap(heap: u32) {
  for (var size = u.items - 1u; size > 0u; size--) {
    let last = item(heap, size);
    set_item(heap, size, item(heap, 0u));
    _ = replace_top(heap, size, last);
  }
}
