// An item is a key of one or two words and its payload, which breaks ties.
const ITEM_WORDS = $ITEM_WORDS;

fn precedes(a: $ITEM, b: $ITEM) -> bool {
  var is_less = false;
  EACH(k, $ITEM_WORDS) { let n = ITEM_WORDS - 1u - k; is_less = a[n] < b[n] || (a[n] == b[n] && is_less); }
  return is_less;
}
