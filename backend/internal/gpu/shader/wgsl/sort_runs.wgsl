// Sorts each run of u.span columns. A workgroup takes as many as fit, and fills up those that are short.

// An item is the values of a point, with its column as one more word if COLUMN_WORD is among them.
const COLUMN_WORD = $COLUMN_WORD;
const VALUE_WORDS = ITEM_WORDS - u32(COLUMN_WORD < ITEM_WORDS);

fn item_word(at: u32, col: u32, word: u32) -> u32 {
  if word == COLUMN_WORD { return col; }
  return words[at * VALUE_WORDS + word - u32(word > COLUMN_WORD)];
}

struct Point { at: u32, col: u32, exists: bool }

fn point_of(group: u32, slot: u32) -> Point {
  let shift = firstTrailingBit(u.span);
  let number = group * (ROOM >> shift) + (slot >> shift);
  let row = number / u.blocks_per_row;
  let col = (number - row * u.blocks_per_row) * u.span + (slot & (u.span - 1u));
  return Point(row * u.cols + col, col, row < u.rows && col < u.cols);
}

fn load_item(group: u32, slot: u32) -> $ITEM {
  let point = point_of(group, slot);
  let at = select(0u, point.at, point.exists);
  var item: $ITEM;
  EACH(k, $ITEM_WORDS) { item[k] = select(NONE, item_word(at, point.col, k), point.exists); }
  return item;
}

fn run(group: u32, thread: u32) {
  for (var slot = thread; slot < ROOM; slot += 4u * THREADS) {
    var items: array<$ITEM, 4>;
    EACH(k, 4u) { items[k] = load_item(group, slot + k * THREADS); }
    EACH(k, 4u) { put_item(slot + k * THREADS, items[k]); }
  }
  sort_runs(thread, ROOM, u.span);
  for (var slot = thread; slot < ROOM; slot += THREADS) {
    let point = point_of(group, slot);
    if point.exists { write_item(point.at, get_item(slot)); }
  }
}
