// A thread has four columns in each round of a leaf, and a mark for each that says whether it is kept.
const ROUNDS = $ROUNDS;
const SUBGROUPS = $SUBGROUPS;
const LANES = THREADS / SUBGROUPS;

// Runs has how many items come before each of a thread's runs in the leaf, and how many the leaf has.
struct Runs { before: array<u32, ROUNDS>, total: State0 }

// Counts for the rounds are added up together, each in half a word.
var<workgroup> by_subgroup: array<vec2u, SUBGROUPS>;

fn count_in(counts: vec2u, round: u32) -> u32 { return (counts[round / 2u] >> (round % 2u * 16u)) & 0xffffu; }

// within_row has the marks of the thread's columns that come before the end.
fn within_row(thread: u32, leaf: u32) -> u32 {
  if leaf < u.leaves - 1u { return NONE; }
  let cols = u.cols - leaf * ROUNDS * THREADS * 4u;
  let in_last_round = cols % (THREADS * 4u);
  return (1u << (cols / (THREADS * 4u) * 4u + min(in_last_round - min(thread * 4u, in_last_round), 4u))) - 1u;
}

// There must be a barrier between two calls.
fn count_runs(thread: u32, marks: u32) -> Runs {
  let lane = thread % LANES;
  var own = vec2u();
  EACH(k, $ROUNDS) { own[k / 2u] |= countOneBits(marks & (15u << (4u * k))) << (k % 2u * 16u); }
  var before = subgroupExclusiveAdd(own);
  if lane == LANES - 1u { by_subgroup[thread / LANES] = before + own; }
  workgroupBarrier();
  var all = vec2u();
  for (var first = 0u; first < SUBGROUPS; first += LANES) {
    var counts = vec2u();
    if first + lane < SUBGROUPS { counts = by_subgroup[first + lane]; }
    all += subgroupAdd(counts);
    before += subgroupAdd(select(vec2u(), counts, first + lane < thread / LANES));
  }
  var runs: Runs;
  EACH(k, $ROUNDS) { runs.before[k] = runs.total.m0 + count_in(before, k); runs.total.m0 += count_in(all, k); }
  return runs;
}
