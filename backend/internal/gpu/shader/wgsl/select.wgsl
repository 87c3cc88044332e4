// A workgroup gathers the items that beat the bar. When they overflow it finds a lower bar
// digit by digit, and drops the items above it, so that few later ones get in.
var<workgroup> offered: atomic<u32>;
var<workgroup> verdict: u32;
var<workgroup> digit_counts: array<atomic<u32>, THREADS>;
var<workgroup> crossing: Crossing;

// Crossing is the digit of the last item that is wanted, with the number of items below it, and up to it.
struct Crossing { digit: u32, below: u32, up_to: u32 }

fn start_gathering(thread: u32) {
  if thread == 0u { atomicStore(&offered, 0u); }
  workgroupBarrier();
}

// admit returns false if the item has to wait for room.
fn admit(item: $ITEM, bar: $ITEM) -> bool {
  if !precedes(item, bar) { return true; }
  let slot = atomicAdd(&offered, 1u);
  if slot < ROOM { put_item(slot, item); }
  return slot < ROOM;
}

fn offered_so_far(thread: u32) -> u32 {
  workgroupBarrier();
  if thread == 0u { verdict = atomicLoad(&offered); }
  return workgroupUniformLoad(&verdict);
}

fn overflowed(thread: u32) -> bool { return offered_so_far(thread) > ROOM; }

// bar_for returns one that as many of the first count items reach as are wanted, and at most u.span.
fn bar_for(thread: u32, count: u32) -> $ITEM {
  var bar = $ITEM(NONE);
  var known = $ITEM(0u); // its bits that are settled
  var last = Crossing(0u, 0u, count);
  for (var place = 0u; last.up_to > u.span && place < 4u * ITEM_WORDS; place++) {
    let word = place / 4u;
    let shift = 24u - place % 4u * 8u;
    atomicStore(&digit_counts[thread], 0u);
    workgroupBarrier();
    for (var slot = thread; slot < count; slot += THREADS) {
      let item = get_item(slot);
      if all(((item ^ bar) & known) == $ITEM(0u)) { atomicAdd(&digit_counts[(item[word] >> shift) & 255u], 1u); }
    }
    workgroupBarrier();
    let own = atomicLoad(&digit_counts[thread]);
    let below = last.below + block_scan(thread, own).x;
    if below < u.items && u.items <= below + own { crossing = Crossing(thread, below, below + own); }
    last = workgroupUniformLoad(&crossing);
    bar[word] ^= (255u - last.digit) << shift;
    known[word] |= 255u << shift;
  }
  return bar;
}

// trim leaves at most u.span items, and returns the new bar.
fn trim(thread: u32) -> $ITEM {
  let count = min(offered_so_far(thread), ROOM);
  let bar = bar_for(thread, count);
  start_gathering(thread);
  for (var first = 0u; first < count; first += THREADS) { // items move only to slots that have been read
    let item = get_item(first + thread);
    workgroupBarrier();
    if first + thread < count && !precedes(bar, item) { put_item(atomicAdd(&offered, 1u), item); }
  }
  workgroupBarrier();
  return bar;
}

fn write_best(thread: u32, first: u32) {
  _ = trim(thread);
  for (var slot = offered_so_far(thread) + thread; slot < u.span; slot += THREADS) { put_item(slot, $ITEM(NONE)); }
  sort_runs(thread, u.span, u.span);
  for (var slot = thread; slot < u.items; slot += THREADS) {
    let item = get_item(slot);
    EACH(k, $ITEM_WORDS) { write0(first + ITEM_WORDS * slot + k, item[k]); }
  }
}
