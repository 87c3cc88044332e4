// Each row of a tile has a short queue of candidates for its heap. The rows then drain theirs side by side.
var<workgroup> queues: array<array<$ITEM, HEIGHT>, QUEUE>;
var<workgroup> queued: array<atomic<u32>, HEIGHT>;
var<workgroup> bars: array<$ITEM, HEIGHT>;
var<workgroup> overflows: atomic<u32>;
var<workgroup> verdict: u32;

// A barrier must follow.
fn start_queue(line: u32, bar: $ITEM) {
  atomicStore(&queued[line], 0u);
  bars[line] = bar;
  if line == 0u { atomicStore(&overflows, 0u); }
}

// enqueue returns false if the item has to wait for room. One that ties with the bar and comes later needs none.
fn enqueue(line: u32, item: $ITEM) -> bool {
  if !precedes(item, bars[line]) { return true; }
  let slot = atomicAdd(&queued[line], 1u);
  if slot < QUEUE { queues[slot][line] = item; }
  if slot == QUEUE { atomicAdd(&overflows, 1u); }
  return slot < QUEUE;
}

fn overflows_so_far(thread: u32) -> u32 {
  workgroupBarrier();
  if thread == 0u { verdict = atomicLoad(&overflows); }
  return workgroupUniformLoad(&verdict);
}

// drain returns the new bar. A row past the last keeps no heap.
fn drain(line: u32, heap: u32, old_bar: $ITEM, keeps: bool) -> $ITEM {
  var bar = old_bar;
  let count = select(0u, min(atomicExchange(&queued[line], 0u), QUEUE), keeps);
  for (var slot = 0u; slot < count; slot++) { bar = offer(heap, bar, queues[slot][line]); }
  bars[line] = bar;
  return bar;
}
