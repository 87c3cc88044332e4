@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var<storage, read_write> sorted: array<u32>;

const WRITTEN = $WRITTEN_WORDS;

// write_item writes those words of an item that have a bit in WRITTEN, from word u.start on.
fn write_item(at: u32, item: $ITEM) {
  var next = u.start + at * countOneBits(WRITTEN);
  EACH(k, $ITEM_WORDS) { if (WRITTEN & (1u << k)) != 0u { sorted[next] = item[k]; next++; } }
}
