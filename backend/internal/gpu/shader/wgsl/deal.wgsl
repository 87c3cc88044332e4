// A workgroup counts the points of each bucket, which gives each its place there, and then puts each in a slot.
const EACH_THREAD = COUNTERS / THREADS;

var<workgroup> slots: array<atomic<u32>, COUNTERS>;
var<workgroup> staged: array<u32, $ROOM>;

fn start_counting(thread: u32) {
  for (var bucket = thread; bucket < COUNTERS; bucket += THREADS) { atomicStore(&slots[bucket], 0u); }
  workgroupBarrier();
}

fn next_place(key: u32) -> u32 { return atomicAdd(&slots[bucket_of(key)], 1u) + 1u; }
fn end_of(key: u32) -> u32 { return atomicLoad(&slots[bucket_of(key)]); }

// place_buckets turns the counts into the slots at which the buckets end.
fn place_buckets(thread: u32) {
  workgroupBarrier();
  var sum = 0u;
  for (var n = 0u; n < EACH_THREAD; n++) { sum += atomicLoad(&slots[thread * EACH_THREAD + n]); }
  sum = block_scan(thread, sum).x;
  for (var n = 0u; n < EACH_THREAD; n++) { sum += atomicAdd(&slots[thread * EACH_THREAD + n], sum); }
  workgroupBarrier();
}

fn write_block(block: u32, thread: u32) {
  workgroupBarrier();
  for (var bucket = thread; bucket < u.pieces_across; bucket += THREADS) {
    dealt[ends_of(block) + bucket] = atomicLoad(&slots[bucket]);
  }
  let words = atomicLoad(&slots[COUNTERS - 1u]) * DEALT_WORDS;
  for (var word = thread; word < words; word += THREADS) { dealt[points_of(block) + word] = staged[word]; }
}
