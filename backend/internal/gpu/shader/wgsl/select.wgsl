// A workgroup gathers the items that beat the bar. When they overflow it sorts
// them, keeps the best and lowers the bar, so that few later items get in.
const ROOM = $ROOM;

var<workgroup> gathered: array<$ITEM, ROOM>;
var<workgroup> offered: atomic<u32>;
var<workgroup> verdict: u32;

fn start_gathering(thread: u32) {
  if thread == 0u { atomicStore(&offered, 0u); }
  workgroupBarrier();
}

// admit returns false if the item has to wait for room.
fn admit(item: $ITEM, bar: $ITEM) -> bool {
  if !precedes(item, bar) { return true; }
  let slot = atomicAdd(&offered, 1u);
  if slot < ROOM { gathered[slot] = item; }
  return slot < ROOM;
}

fn offered_so_far(thread: u32) -> u32 {
  workgroupBarrier();
  if thread == 0u { verdict = atomicLoad(&offered); }
  return workgroupUniformLoad(&verdict);
}

fn overflowed(thread: u32) -> bool { return offered_so_far(thread) > ROOM; }

// trim sorts with Batcher's bitonic network, and returns the new bar.
fn trim(thread: u32) -> $ITEM {
  for (var slot = offered_so_far(thread) + thread; slot < ROOM; slot += THREADS) { gathered[slot] = $ITEM(NONE); }
  workgroupBarrier();
  for (var size = 2u; size <= ROOM; size *= 2u) {
    for (var gap = size / 2u; gap > 0u; gap /= 2u) {
      order_pair(thread, size, gap);
      if ROOM > 2u * THREADS { order_pair(thread + THREADS, size, gap); }
      workgroupBarrier();
    }
  }
  let bar = gathered[u.items - 1u];
  if thread == 0u { atomicStore(&offered, u.items); }
  workgroupBarrier();
  return bar;
}

fn order_pair(pair: u32, size: u32, gap: u32) {
  let low = 2u * pair - (pair & (gap - 1u));
  let a = gathered[low];
  let b = gathered[low + gap];
  if precedes(b, a) == ((low & size) == 0u) {
    gathered[low] = b;
    gathered[low + gap] = a;
  }
}

fn write_best(thread: u32, first: u32) {
  if thread < u.items {
    EACH(k, $ITEM_WORDS) { write0(first + ITEM_WORDS * thread + k, gathered[thread][k]); }
  }
}
