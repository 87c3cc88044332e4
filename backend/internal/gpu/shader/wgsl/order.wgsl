// An item is a key of one or two words and its payload, which breaks ties.
const ITEM_WORDS = $ITEM_WORDS;
const LAST = ITEM_WORDS - 1u;

fn precedes(a: $ITEM, b: $ITEM) -> bool {
  var is_less = false;
  EACH(k, $ITEM_WORDS) { is_less = a[LAST - k] < b[LAST - k] || (a[LAST - k] == b[LAST - k] && is_less); }
  return is_less;
}
