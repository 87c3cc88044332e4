// A workgroup packs LINES lines, eight steps at a time. SIDE threads share a line, and each takes one value of a step.
const LINES = THREADS / SIDE;
const STAGED = 8u * SIDE;
const PITCH = STAGED + 8u; // against bank conflicts

var<workgroup> staged: array<f16, PIECES * LINES * PITCH>;
var<workgroup> shares: array<array<u32, SIDE + 1u>, LINES>;

struct Share {
  // The workgroup's first line, and the range of its part of the depth.
  top: u32, part: u32, start: u32, end: u32,
  // The thread's line among those of the workgroup, and its place in a step.
  line: u32, place: u32,
}

fn share_of(group: u32, thread: u32) -> Share {
  let part = group / u.pieces_down;
  let start = part * u.depth_leaf;
  // Neighbouring threads read neighbouring memory.
  let line = select(thread / SIDE, thread % LINES, LINES_ARE_ADJACENT);
  let place = select(thread % SIDE, thread / LINES, LINES_ARE_ADJACENT);
  return Share(group % u.pieces_down * LINES, part, start, min(start + u.depth_leaf, u.depth), line, place);
}

// depth_of returns the depth of the thread's value in step k from first. Past the end it repeats the last.
fn depth_of(s: Share, first: u32, k: u32) -> u32 { return min(first + k * SIDE + s.place, s.end - 1u); }

fn is_padding(s: Share, first: u32, k: u32) -> bool { return first + k * SIDE + s.place >= s.end; }

fn value_of(s: Share, first: u32, k: u32) -> f32 {
  return side_value(min(s.top + s.line, line_count() - 1u), depth_of(s, first, k));
}

// nearest_half leaves the conversion nothing to round, since drivers may do that either way.
fn nearest_half(x: f32) -> f32 {
  let normal = bitcast<f32>((bitcast<u32>(x) + 0x1000u) & 0xffffe000u);
  return select(normal, round(x * 0x1p24f) * 0x1p-24f, abs(x) < 0x1p-14f);
}

fn stage(s: Share, piece: u32, k: u32, half: f32) {
  staged[(piece * LINES + s.line) * PITCH + k * SIDE + s.place] = f16(half);
}

// write_staged has each subgroup write one fragment of the steps from first.
fn write_staged(s: Share, first: u32, subgroup: u32, lane: u32) {
  workgroupBarrier();
  let step = (first - s.start) / SIDE + subgroup % 8u;
  let fragment = s.top / SIDE + subgroup / 8u;
  if step < steps_in_part() && fragment < fragment_count() {
    let source = subgroup / 8u * SIDE * PITCH + subgroup % 8u * SIDE;
    let to = ((s.part * steps_in_part() + step) * fragment_count() + fragment) * PIECES * LANES + lane;
    EACH(k, $PIECES) { packed[to + k * LANES] = staged_words(source + k * LINES * PITCH); }
  }
  workgroupBarrier();
}

// publish lets the threads of a line read each other's words in shares.
fn publish(s: Share, word: u32) {
  shares[s.line][s.place] = word;
  workgroupBarrier();
}

fn sum_of_shares(s: Share) -> f32 {
  var sum = 0.0;
  EACH(k, $MATRIX_SIZE) { sum += bitcast<f32>(shares[s.line][k]); }
  return sum;
}

fn exponent_of(x: f32) -> i32 { return i32((bitcast<u32>(x) >> 23u) & 0xffu) - 127; }
