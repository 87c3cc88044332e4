// A trail is the family of each level that is not yet complete. There is a workgroup for each level.
@group(0) @binding(1) var<storage, read_write> ledger: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read_write> trail: array<u32>;

fn run(level: u32, thread: u32) {
  var end = inherited(0u) + u.leaves;
  for (var above = 1u; above <= level; above++) { end = inherited(above) + end / THREADS; }
  let at = entry_at(level, end - end % THREADS + thread);
  for (var k = 0u; k < u.count; k++) {
    trail[u.start + (level * THREADS + thread) * u.count + k] = word_from(halves_of(at, k));
  }
}
