// Sorts a block by a digit in workgroup memory, and writes each run to its place.
// A squad of threads takes adjacent keys, one each in each round, and has a counter for each digit.
const BLOCK = PER_THREAD * THREADS;
const SQUAD = 16u; // threads, and there are as many squads
const SQUAD_COUNTERS = DIGITS + 1u; // one more, against bank conflicts
const ROOM = $SORT_ROOM;

@group(0) @binding(2) var<storage, read> riders: array<u32>;
@group(0) @binding(3) var<storage, read> counts: array<u32>;
@group(0) @binding(4) var<storage, read_write> sorted: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_riders: array<u32>;

// shared_words holds the counters, then where each squad's keys of each digit go, and at last the block.
var<workgroup> shared_words: array<atomic<u32>, ROOM>;
// shifts holds how far the run of each digit moves, from the block to the output.
var<workgroup> shifts: array<u32, DIGITS>;

fn counter_of(thread: u32, key: u32) -> u32 { return thread / SQUAD * SQUAD_COUNTERS + digit_of(key); }
fn shared_word(at: u32) -> u32 { return atomicLoad(&shared_words[at]); }

// rank returns how many keys before this one have its digit, in its squad. The low half of a counter counts.
// In the high half each thread adds a bit of its own, so what a round adds there says who took part in it.
fn rank(thread: u32, key: u32) -> u32 {
  let counter = counter_of(thread, key);
  let own_bit = 0x10000u << (thread % SQUAD);
  let before = shared_word(counter);
  workgroupBarrier();
  atomicAdd(&shared_words[counter], own_bit + 1u);
  workgroupBarrier();
  return (before & 0xffffu) + countOneBits((shared_word(counter) - before) & (own_bit - 0x10000u));
}

// place_squads turns the counts into places. Each thread takes a digit, whose run starts at start in the output.
fn place_squads(thread: u32, start: u32) {
  let digit = min(thread, DIGITS - 1u);
  var earlier: array<u32, 16u>;
  var sum = 0u;
  EACH(k, 16u) { earlier[k] = sum; sum += shared_word(k * SQUAD_COUNTERS + digit) & 0xffffu; }
  let first = block_scan(thread, sum).x;
  if thread < DIGITS {
    EACH(k, 16u) { atomicStore(&shared_words[k * SQUAD_COUNTERS + digit], first + earlier[k]); }
    shifts[digit] = start - first;
  }
  workgroupBarrier();
}

// in_order puts each word in its place, and returns every 256th from the thread's own on.
fn in_order(thread: u32, words: array<u32, PER_THREAD>, places: array<u32, PER_THREAD>) -> array<u32, PER_THREAD> {
  var moved: array<u32, PER_THREAD>;
  workgroupBarrier();
  EACH(k, $KEYS_PER_THREAD) { atomicStore(&shared_words[places[k]], words[k]); }
  workgroupBarrier();
  EACH(k, $KEYS_PER_THREAD) { moved[k] = shared_word(k * THREADS + thread); }
  return moved;
}

// Columns past the last get the largest key, and so stay last.
fn key_or_last(row: u32, col: u32) -> u32 {
  return select(NONE, key_at(row * u.cols + min(col, u.cols - 1u)), col < u.cols);
}

fn rider_in(row: u32, col: u32) -> u32 {
  let at = row * u.cols + col;
  if FROM == KEYS_ALONE || FROM == LOWS_ALONE { return col; }
  if FROM == IN_PAIRS { return keys[2u * at + 1u]; }
  if FROM == LOWS_IN_PAIRS { return keys[2u * at]; }
  return riders[at];
}

// write_sorted writes what goes to the array of the keys, from word u.start on.
fn write_sorted(at: u32, key: u32, rider: u32) {
  let first = u.start + (at << u32(TO == IN_PAIRS));
  sorted[first] = select(key, rider, TO == RIDERS_ALONE);
  if TO == IN_PAIRS { sorted[first + 1u] = rider; }
}

fn write_key(at: u32, key: u32, rider: u32) {
  let destination = shifts[digit_of(key)] + at;
  write_sorted(destination, key, rider);
  if TO == APART { sorted_riders[destination] = rider; }
}

fn write_key_below(size: u32, at: u32, key: u32, rider: u32) {
  if at < size { write_key(at, key, rider); }
}

fn run(group: u32, thread: u32) {
  let row = group / u.blocks_per_row;
  let block = group % u.blocks_per_row;
  let col = block * BLOCK + thread / SQUAD * SQUAD * PER_THREAD + thread % SQUAD;
  var start: u32;
  if $HAS_STARTS {
    start = counts[count_at(level_of_blocks(row, block), block, min(thread, DIGITS - 1u))];
  } else {
    start = start_of_run(thread, row, block);
  }
  var own_keys: array<u32, PER_THREAD>;
  var own_riders: array<u32, PER_THREAD>;
  var places: array<u32, PER_THREAD>;
  // A whole block needs no test between its accesses, and is much faster for it.
  let size = u.cols - block * BLOCK;
  let is_whole = $IS_LARGE && size >= BLOCK;
  if is_whole {
    EACH(k, $KEYS_PER_THREAD) { own_keys[k] = key_at(row * u.cols + col + k * SQUAD); }
  } else {
    EACH(k, $KEYS_PER_THREAD) { own_keys[k] = key_or_last(row, col + k * SQUAD); }
  }
  if thread < DIGITS {
    EACH(k, 16u) { atomicStore(&shared_words[k * SQUAD_COUNTERS + thread], 0u); }
  }
  workgroupBarrier();
  EACH(k, $KEYS_PER_THREAD) { places[k] = rank(thread, own_keys[k]); }
  place_squads(thread, start);
  if is_whole {
    EACH(k, $KEYS_PER_THREAD) { own_riders[k] = rider_in(row, col + k * SQUAD); }
  } else {
    EACH(k, $KEYS_PER_THREAD) { own_riders[k] = rider_in(row, min(col + k * SQUAD, u.cols - 1u)); }
  }
  EACH(k, $KEYS_PER_THREAD) { places[k] += shared_word(counter_of(thread, own_keys[k])); }

  own_keys = in_order(thread, own_keys, places);
  if TO != KEYS_ALONE { own_riders = in_order(thread, own_riders, places); }
  if is_whole {
    EACH(k, $KEYS_PER_THREAD) { write_key(k * THREADS + thread, own_keys[k], own_riders[k]); }
  } else {
    EACH(k, $KEYS_PER_THREAD) { write_key_below(size, k * THREADS + thread, own_keys[k], own_riders[k]); }
  }
}
