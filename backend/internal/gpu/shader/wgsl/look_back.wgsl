// What comes before a leaf is its elders in its family, those of that family in the next level, and so on.
// They are merged in one way, whenever they arrive.
const LAST = THREADS - 1u;

var<workgroup> carry: State0;
var<workgroup> least_late: atomic<u32>;
var<workgroup> verdict: u32;

// take_leaf hands out the leaves in the order in which workgroups start, so that all earlier ones are under way.
fn take_leaf(thread: u32) -> u32 {
  if thread == LAST { atomicStore(&least_late, NONE); }
  if u.levels == 0u { return 0u; }
  if thread == LAST { verdict = atomicAdd(&ledger[TICKETS], 1u); }
  return workgroupUniformLoad(&verdict);
}

// maker_of returns the leaf that makes an entry: the last of those in it.
fn maker_of(level: u32, place: u32) -> u32 {
  var last = place - inherited(level);
  for (var below = level; below > 0u; below--) { last = last * THREADS + LAST - inherited(below - 1u); }
  return last;
}

fn wait_for(level: u32, place: u32) -> State0 {
  var entry = entry_from(entry_at(level, place));
  for (var tries = 0u; tries < PATIENCE && !entry.is_whole; tries++) { entry = entry_from(entry_at(level, place)); }
  if entry.is_whole { return entry.state; }
  atomicMin(&least_late, maker_of(level, place));
  return start0();
}

// look_back enters the total of a leaf, which the last thread has, and those of the families that it completes.
// It sets carry and returns NONE, or else returns an earlier leaf whose entry has not come in time.
fn look_back(thread: u32, leaf: u32, leaf_total: State0) -> u32 {
  var total = leaf_total;
  var before = start0();
  var is_maker = thread == LAST;
  var place = leaf;
  for (var level = 0u; level < u.levels; level++) {
    place += inherited(level);
    if is_maker { enter(entry_at(level, place), total); }
    let elders = place % THREADS;
    if elders > 0u {
      var elder = start0();
      if thread < elders { elder = wait_for(level, place - elders + thread); }
      let family = scan_threads(thread, elder);
      if thread == LAST {
        before = merge0(family, before);
        if elders == LAST { total = merge0(family, total); }
        is_maker = is_maker && atomicLoad(&least_late) == NONE;
      }
    }
    is_maker = is_maker && elders == LAST;
    place /= THREADS;
  }
  if thread == LAST {
    carry = before;
    verdict = atomicExchange(&least_late, NONE);
  }
  return workgroupUniformLoad(&verdict);
}
