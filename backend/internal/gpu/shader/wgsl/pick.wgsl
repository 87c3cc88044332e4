// A team of threads finds the candidates of a row. All teams of a workgroup share one list, and the work on it.
// An entry is a team's number in its top byte, and a column.
const ROOM = $ROOM;
const COLUMN = 0xffffffu;

var<workgroup> lows: array<f32, THREADS>;
var<workgroup> kth_lows: array<f32, THREADS>;
var<workgroup> counts: array<atomic<u32>, THREADS>;
var<workgroup> starts: array<u32, THREADS>;
var<workgroup> listed: atomic<u32>;
var<workgroup> entries: array<u32, ROOM>;
var<workgroup> sums: array<u32, ROOM>;

fn team_size() -> u32 { return 1u << u.team_shift; }
fn batch_row(group: u32, team: u32) -> u32 { return group * (THREADS >> u.team_shift) + team; }
fn column_of(entry: u32) -> u32 { return entries[entry] & COLUMN; }

// lowest_tame returns the lowest score in a member's share of the cells.
fn lowest_tame(row: u32, member: u32) -> f32 {
  var low = ABSENT;
  for (var quad = member; quad < cells_in_row() / 4u; quad += team_size()) {
    let scores = lowest[row * (cells_in_row() / 4u) + quad];
    EACH(k, 4u) { low = min(low, select(scores[k], ABSENT, is_wild(scores[k]))); }
  }
  return low;
}

// kth_low returns a score that at least k points of the row do not pass.
fn kth_low(thread: u32, team: u32, low: f32) -> f32 {
  lows[thread] = low;
  workgroupBarrier();
  var rank = 0u;
  for (var other = team * team_size(); other < (team + 1u) * team_size(); other++) {
    rank += u32(lows[other] < low || (lows[other] == low && other < thread));
  }
  if rank == max(u.items, 1u) - 1u { kth_lows[team] = low; }
  workgroupBarrier();
  return kth_lows[team];
}

fn limit_of(kth: f32, norm: f32) -> f32 {
  if IS_DISTANCE { return distance_limit(kth, norm, f32(u.depth), frame[COL_SCALE]); }
  let scale = sqrt(abs(frame[ROW_SCALE])) * sqrt(frame[COL_SCALE]);
  return product_limit(kth, norm, bitcast<f32>(largest_norm[0]), f32(u.depth), scale);
}

// A Run is some columns that lie a stride apart.
struct Run { first: u32, stride: u32, count: u32 }

// is_marked is false for a column past the last, and for a subnormal score, which may have lost its mark.
fn is_marked(score: f32) -> bool { return abs(score) >= 0x1p-126f && score < 0.5 * ABSENT; }
fn marked_offset(score: f32) -> u32 { return (bitcast<u32>(score) & MARK) * SIDE; }

// run_of returns the candidates in a cell whose lowest score is within the limit. Its last may hide others.
fn run_of(row: u32, cell: u32, score: f32, limit: f32) -> Run {
  let first = cell / SIDE * u.span * SIDE + cell % SIDE;
  if first >= u.cols { return Run(); }
  let second = runners_up[runners_up_of(row, 1u) + cell];
  if is_marked(score) && second > limit { return Run(first + marked_offset(score), 0u, 1u); }
  if is_marked(score) && is_marked(second) && runners_up[runners_up_of(row, KEPT - 1u) + cell] > limit {
    return Run(first + marked_offset(score), marked_offset(second) - marked_offset(score), 2u);
  }
  return Run(first, SIDE, min(u.span, (u.cols - first + SIDE - 1u) / SIDE));
}

// gather counts a member's candidates. Unless start is NONE, it lists them from there.
fn gather(row: u32, team: u32, member: u32, limit: f32, start: u32) -> u32 {
  var count = 0u;
  for (var quad = member; quad < cells_in_row() / 4u; quad += team_size()) {
    let scores = lowest[row * (cells_in_row() / 4u) + quad];
    var found = 0u;
    EACH(k, 4u) { found |= u32(scores[k] <= limit) << k; }
    for (; found != 0u; found &= found - 1u) {
      let place = firstTrailingBit(found);
      let run = run_of(row, 4u * quad + place, scores[place], limit);
      for (var n = 0u; start != NONE && n < run.count; n++) {
        entries[start + count + n] = (team << 24u) | (run.first + n * run.stride);
      }
      count += run.count;
    }
  }
  return count;
}

// reserve returns where a row's candidates start in the list, or NONE if the workgroup cannot afford them.
fn reserve(count: u32) -> u32 {
  if count > u.count { return NONE; }
  let start = atomicAdd(&listed, count);
  return select(NONE, start, start + count <= u.count);
}

// list_candidates sets the team's start and count, and says in open_points whether the row is left open.
fn list_candidates(group: u32, thread: u32) {
  let team = thread >> u.team_shift;
  let member = thread & (team_size() - 1u);
  let exists = batch_row(group, team) < row_count();
  let row = min(batch_row(group, team), row_count() - 1u);
  let norm = row_notes[row];
  let is_screened = exists && !is_wild(norm);

  atomicStore(&counts[thread], 0u);
  if thread == 0u { atomicStore(&listed, 0u); }
  for (var entry = thread; entry < u.count; entry += THREADS) { entries[entry] = NONE; }
  let limit = limit_of(kth_low(thread, team, lowest_tame(row, member)), max(norm, 0.0));

  var count = 0u;
  if is_screened { count = gather(row, team, member, limit, NONE); }
  let offset = atomicAdd(&counts[team], count);
  workgroupBarrier();
  if member == 0u {
    starts[team] = select(NONE, reserve(atomicLoad(&counts[team])), is_screened);
    if exists { open_points[first_row() + row] = vec4u(select(0u, NONE, starts[team] == NONE)); }
  }
  workgroupBarrier();
  if count > 0u && starts[team] != NONE { _ = gather(row, team, member, limit, starts[team] + offset); }
  workgroupBarrier();
}

fn list_length() -> u32 { return min(atomicLoad(&listed), u.count); }
fn window_row(group: u32, team: u32) -> u32 { return first_row() + batch_row(group, team); }

// sum_candidates gives each to four lanes. A subgroup stays together, so a place without one gets any point.
fn sum_candidates(group: u32, thread: u32) {
  for (var first = thread / LANES * (LANES / 4u); first < list_length(); first += THREADS / 4u) {
    let entry = first + thread % LANES / 4u;
    let point = select(0u, entries[entry], entry < list_length() && entries[entry] != NONE);
    let sum = sum_together(window_row(group, point >> 24u), point & COLUMN, thread % LANES);
    if thread % 4u == 0u { sums[entry] = sum; }
  }
  workgroupBarrier();
}
