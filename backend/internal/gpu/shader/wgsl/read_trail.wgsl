// Starts a ledger with the entries of a trail. There is a workgroup for each level.
@group(0) @binding(1) var<storage, read_write> ledger: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> trail: array<u32>;

fn run(level: u32, thread: u32) {
  for (var k = 0u; k < u.count && thread < inherited(level); k++) {
    enter_word(entry_at(level, thread), k, trail[u.start + (level * THREADS + thread) * u.count + k]);
  }
}
