// Sorts a block by a digit in workgroup memory, four bits at a time, and
// writes each run to its place, from word u.start on. An entry is a digit above a place in the block.
const PER_THREAD = $KEYS_PER_THREAD;
const READS_ORDER = $READS_ORDER;
const WRITES_KEYS = $WRITES_KEYS;
const WRITES_ORDER = $WRITES_ORDER;
const BLOCK = PER_THREAD * THREADS;
const PADDED_BLOCK = BLOCK + BLOCK / 32u;

@group(0) @binding(1) var<storage, read> starts: array<u32>;
@group(0) @binding(2) var<storage, read> keys: array<u32>;
@group(0) @binding(3) var<storage, read> order: array<u32>;
@group(0) @binding(4) var<storage, read_write> new_keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> new_order: array<u32>;

// shared_words holds the entries, and while those are in registers it holds counters:
// eight words for each thread, with nibble n in the low half of one and n + 8 in its high half.
var<workgroup> shared_words: array<u32, PADDED_BLOCK>;
var<workgroup> shifts: array<u32, 256>;

fn padded(at: u32) -> u32 { return at + at / 32u; }
fn counter_of(nibble: u32, thread: u32) -> u32 { return padded((nibble & 7u) * THREADS + thread); }
fn half_of(nibble: u32) -> u32 { return (nibble & 8u) * 2u; }

fn sort_by_nibble(thread: u32, shift: u32) {
  var entries: array<u32, PER_THREAD>;
  EACH(k, $KEYS_PER_THREAD) { entries[k] = shared_words[padded(thread * PER_THREAD + k)]; }
  workgroupBarrier();
  EACH(k, 8u) { shared_words[counter_of(k, thread)] = 0u; }
  EACH(k, $KEYS_PER_THREAD) { entries[k] |= count_entry(thread, (entries[k] >> shift) & 15u) << 24u; }
  workgroupBarrier();

  var counters: array<u32, 8>;
  var sum = 0u;
  EACH(k, 8u) { counters[k] = sum; sum += shared_words[padded(thread * 8u + k)]; }
  let sums = block_scan(thread, sum);
  EACH(k, 8u) { shared_words[padded(thread * 8u + k)] = counters[k] + sums.x + (sums.y << 16u); }
  workgroupBarrier();

  var places: array<u32, PER_THREAD>;
  EACH(k, $KEYS_PER_THREAD) { places[k] = first_place(thread, (entries[k] >> shift) & 15u) + (entries[k] >> 24u); }
  workgroupBarrier();
  EACH(k, $KEYS_PER_THREAD) { shared_words[padded(places[k])] = entries[k] & 0xffffffu; }
  workgroupBarrier();
}

// count_entry returns how many entries with this nibble the thread has had before.
fn count_entry(thread: u32, nibble: u32) -> u32 {
  let counter = shared_words[counter_of(nibble, thread)];
  shared_words[counter_of(nibble, thread)] = counter + (1u << half_of(nibble));
  return (counter >> half_of(nibble)) & 0xffu;
}

fn first_place(thread: u32, nibble: u32) -> u32 {
  return (shared_words[counter_of(nibble, thread)] >> half_of(nibble)) & 0xffffu;
}

// Places past the end of the row take the last digit, and so stay last.
fn load_entry(at: u32, first: u32, size: u32) {
  let digit = (keys[first + min(at, size - 1u)] >> u.digit_shift) & 255u;
  shared_words[padded(at)] = (select(255u, digit, at < size) << 16u) | at;
}

fn note_start(at: u32) {
  let digit = shared_words[padded(at)] >> 16u;
  if at > 0u && shared_words[padded(at - 1u)] >> 16u != digit { shifts[digit] -= at; }
}

fn move_entry(at: u32, first: u32, first_col: u32, size: u32) {
  let entry = shared_words[padded(at)];
  let source = min(entry & 0xffffu, size - 1u);
  let destination = u.start + shifts[entry >> 16u] + at;
  var key = 0u;
  var col = first_col + source;
  if WRITES_KEYS { key = keys[first + source]; }
  if READS_ORDER { col = order[first + source]; }
  if WRITES_KEYS && at < size { new_keys[destination] = key; }
  if WRITES_ORDER && at < size { new_order[destination] = col; }
}

fn run(group: u32, thread: u32) {
  let row = group / u.blocks_per_row;
  let block = group % u.blocks_per_row;
  let first = row * u.cols + block * BLOCK;
  let size = min(u.cols - block * BLOCK, BLOCK);
  shifts[thread] = starts[(row * 256u + thread) * u.blocks_per_row + block];
  EACH(k, $KEYS_PER_THREAD) { load_entry(k * THREADS + thread, first, size); }
  workgroupBarrier();
  sort_by_nibble(thread, 16u);
  sort_by_nibble(thread, 20u);
  EACH(k, $KEYS_PER_THREAD) { note_start(k * THREADS + thread); }
  workgroupBarrier();
  EACH(k, $KEYS_PER_THREAD) { move_entry(k * THREADS + thread, first, block * BLOCK, size); }
}
