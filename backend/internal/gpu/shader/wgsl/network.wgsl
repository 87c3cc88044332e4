// Batcher's bitonic network, on items in workgroup memory. Each word of theirs lies in a plane.
const ROOM = $ROOM;

var<workgroup> planes: array<array<u32, ROOM>, ITEM_WORDS>;

// shuffled spreads slots that lie a power of two apart over the banks of memory.
fn shuffled(slot: u32) -> u32 { return slot ^ ((((slot >> 5u) & 3u) * 21u) & 31u); }

fn get_item(slot: u32) -> $ITEM {
  var item: $ITEM;
  EACH(k, $ITEM_WORDS) { item[k] = planes[k][shuffled(slot)]; }
  return item;
}

fn put_item(slot: u32, item: $ITEM) {
  EACH(k, $ITEM_WORDS) { planes[k][shuffled(slot)] = item[k]; }
}

struct Ordered { first: $ITEM, second: $ITEM }

fn ordered(a: $ITEM, b: $ITEM, swaps: bool) -> Ordered {
  var pair: Ordered;
  EACH(k, $ITEM_WORDS) { pair.first[k] = select(a[k], b[k], swaps); pair.second[k] = select(b[k], a[k], swaps); }
  return pair;
}

// order_four does two steps on four items that lie gap apart, or only the second. They descend where
// their slot has the bit `falls`.
fn order_four(first: u32, gap: u32, falls: u32, does_both: bool) {
  var items: array<$ITEM, 4>;
  EACH(k, 4u) { items[k] = get_item(first + k * gap); }
  let rises = (first & falls) == 0u;
  let even = ordered(items[0], items[2], does_both & (precedes(items[2], items[0]) == rises));
  let odd = ordered(items[1], items[3], does_both & (precedes(items[3], items[1]) == rises));
  let low = ordered(even.first, odd.first, precedes(odd.first, even.first) == rises);
  let high = ordered(even.second, odd.second, precedes(odd.second, even.second) == (rises & (falls != 2u)));
  put_item(first, low.first);
  put_item(first + gap, low.second);
  put_item(first + 2u * gap, high.first);
  put_item(first + 3u * gap, high.second);
}

// sort_runs sorts each run of the first count items. Both are whole runs of four, and a run is a power of two.
fn sort_runs(thread: u32, count: u32, run: u32) {
  workgroupBarrier();
  for (var size = 2u; size <= run; size *= 2u) {
    for (var reach = size; reach > 1u; reach /= 4u) {
      let gap = max(reach / 4u, 1u);
      for (var four = thread; 4u * four < count; four += THREADS) {
        order_four(4u * four - 3u * (four & (gap - 1u)), gap, size & (run - 1u), reach > 2u);
      }
      workgroupBarrier();
    }
  }
}
