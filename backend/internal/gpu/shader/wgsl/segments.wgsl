// Segments are those of one bucket in four blocks, as the word of a thread's next point in each, and where it ends.
struct Segments { next: vec4u, end: vec4u }

fn teams() -> u32 { return THREADS >> u.team_shift; }
fn step_of_team() -> vec4u { return vec4u(DEALT_WORDS << u.team_shift); }

fn segment_of(line: u32, number: u32, bucket: u32) -> vec2u {
  let block = line * u.blocks_per_row + min(number, u.blocks_per_row - 1u);
  let start = select(0u, dealt[ends_of(block) + max(bucket, 1u) - 1u], bucket > 0u);
  let end = select(start, dealt[ends_of(block) + bucket], number < u.blocks_per_row);
  return points_of(block) + vec2u(start, end) * DEALT_WORDS;
}

fn segments_of(line: u32, first: u32, bucket: u32, thread: u32) -> Segments {
  var s: Segments;
  EACH(k, 4u) { let own = segment_of(line, first + k, bucket); s.next[k] = own.x; s.end[k] = own.y; }
  s.next += (thread & ((1u << u.team_shift) - 1u)) * DEALT_WORDS;
  return s;
}

fn dealt_at(first: u32) -> array<u32, DEALT_WORDS> {
  var words: array<u32, DEALT_WORDS>;
  EACH(k, $ITEM_WORDS) { words[k] = dealt[first + k]; }
  return words;
}

// points_at gives anything for a segment that has ended.
fn points_at(s: Segments) -> array<array<u32, DEALT_WORDS>, 4> {
  let first = select(vec4u(0u), s.next, s.next < s.end);
  return array(dealt_at(first.x), dealt_at(first.y), dealt_at(first.z), dealt_at(first.w));
}
