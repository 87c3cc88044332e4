// Sorts a block by a digit in workgroup memory, four bits at a time, and
// writes each run to its place. An entry is a digit above a place in the block.
const PER_THREAD = $KEYS_PER_THREAD;
const BLOCK = PER_THREAD * THREADS;
// Each thread has eight counters, and a ninth that stays 0: an odd number is scanned without bank conflicts.
const COUNTERS = 9u;
const PADDED_THREADS = THREADS + THREADS / 32u;
const ROOM = (PER_THREAD + 1u) * PADDED_THREADS;

@group(0) @binding(2) var<storage, read> riders: array<u32>;
@group(0) @binding(3) var<storage, read> starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_riders: array<u32>;

// shared_words holds the entries, and while those are in registers it holds
// counters, with nibble n in the low half of one and n + 8 in its high half.
// At the end the keys and the riders pass through it, which is faster than gathering them from the cache.
var<workgroup> shared_words: array<u32, ROOM>;
var<workgroup> shifts: array<u32, 256>;

fn padded(at: u32) -> u32 { return at + at / 32u; }
fn counter_of(nibble: u32, thread: u32) -> u32 { return (nibble & 7u) * THREADS + thread; }
// striped is padded(k * THREADS + thread), in a form that costs nothing for a constant k.
fn striped(k: u32, thread: u32) -> u32 { return k * PADDED_THREADS + padded(thread); }
fn half_of(nibble: u32) -> u32 { return (nibble & 8u) * 2u; }

fn sort_by_nibble(thread: u32, shift: u32) {
  var entries: array<u32, PER_THREAD>;
  EACH(k, $KEYS_PER_THREAD) { entries[k] = shared_words[padded(thread * PER_THREAD) + k]; }
  workgroupBarrier();
  EACH(k, 9u) { shared_words[k * THREADS + thread] = 0u; }
  EACH(k, $KEYS_PER_THREAD) { entries[k] |= count_entry(thread, (entries[k] >> shift) & 15u) << 24u; }
  workgroupBarrier();

  var counters: array<u32, COUNTERS>;
  var sum = 0u;
  EACH(k, 9u) { counters[k] = sum; sum += shared_words[thread * COUNTERS + k]; }
  let sums = block_scan(thread, sum);
  EACH(k, 9u) { shared_words[thread * COUNTERS + k] = counters[k] + sums.x + (sums.y << 16u); }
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
fn entry_of(at: u32, first: u32, size: u32) -> u32 {
  let digit = (key_at(first + min(at, size - 1u)) >> u.digit_shift) & 255u;
  return (select(255u, digit, at < size) << 16u) | at;
}

fn note_start(k: u32, thread: u32, entry: u32) {
  let at = k * THREADS + thread;
  if at == 0u { return; }
  let before = shared_words[striped(k, thread) - select(1u, 2u, thread % 32u == 0u)];
  if before >> 16u != entry >> 16u { shifts[entry >> 16u] -= at; }
}

fn rider_at(at: u32) -> u32 {
  if FROM == IN_PAIRS { return keys[2u * at + 1u]; }
  return riders[at];
}

// in_order takes a word for each of the thread's places, and returns that for each of its entries.
fn in_order(thread: u32, words: array<u32, PER_THREAD>, entries: array<u32, PER_THREAD>) -> array<u32, PER_THREAD> {
  var moved: array<u32, PER_THREAD>;
  workgroupBarrier();
  EACH(k, $KEYS_PER_THREAD) { shared_words[k * THREADS + thread] = words[k]; }
  workgroupBarrier();
  EACH(k, $KEYS_PER_THREAD) { moved[k] = shared_words[entries[k] & 0xffffu]; }
  return moved;
}

fn write_entry(at: u32, size: u32, entry: u32, key: u32, rider: u32) {
  if at >= size { return; }
  let destination = shifts[entry >> 16u] + at;
  write_sorted(destination, key, rider);
  if TO == APART { sorted_riders[destination] = rider; }
}

fn run(group: u32, thread: u32) {
  let row = group / u.blocks_per_row;
  let block = group % u.blocks_per_row;
  let first = row * u.cols + block * BLOCK;
  let size = min(u.cols - block * BLOCK, BLOCK);
  shifts[thread] = starts[(row * 256u + thread) * u.blocks_per_row + block];
  EACH(k, $KEYS_PER_THREAD) { shared_words[striped(k, thread)] = entry_of(k * THREADS + thread, first, size); }
  workgroupBarrier();
  sort_by_nibble(thread, 16u);
  sort_by_nibble(thread, 20u);

  var entries: array<u32, PER_THREAD>;
  var own_keys: array<u32, PER_THREAD>;
  var own_riders: array<u32, PER_THREAD>;
  EACH(k, $KEYS_PER_THREAD) { entries[k] = shared_words[striped(k, thread)]; }
  EACH(k, $KEYS_PER_THREAD) { own_keys[k] = key_at(first + min(k * THREADS + thread, size - 1u)); }
  EACH(k, $KEYS_PER_THREAD) { own_riders[k] = block * BLOCK + (entries[k] & 0xffffu); }
  if FROM != KEYS_ALONE {
    EACH(k, $KEYS_PER_THREAD) { own_riders[k] = rider_at(first + min(k * THREADS + thread, size - 1u)); }
  }
  EACH(k, $KEYS_PER_THREAD) { note_start(k, thread, entries[k]); }
  if TO != RIDERS_ALONE { own_keys = in_order(thread, own_keys, entries); }
  if FROM != KEYS_ALONE { own_riders = in_order(thread, own_riders, entries); }
  EACH(k, $KEYS_PER_THREAD) { write_entry(k * THREADS + thread, size, entries[k], own_keys[k], own_riders[k]); }
}
