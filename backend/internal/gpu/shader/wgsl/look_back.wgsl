// What comes before a leaf is its elders in its family, those of that family in the next level, and so on.
// They are merged in one way, whenever they arrive.
const LAST = THREADS - 1u;

var<workgroup> carry: State0;
var<workgroup> first_chore: atomic<u32>;
var<workgroup> verdict: u32;

// A chore is what makes a late entry: twice the number of a leaf, plus 1 if that has a family to enter.
// A family is entered by the last of its leaves, as that looks back.
fn chore_for(level: u32, place: u32) -> u32 {
  var last = place - inherited(level);
  for (var below = level; below > 0u; below--) { last = last * THREADS + LAST - inherited(below - 1u); }
  return 2u * last + u32(level > 0u);
}

// take_leaf hands out the leaves in the order in which they are asked for, so that all earlier ones are under way.
// It returns NONE when none is left, or when the workgroup has had its SHARE, unless that is 0.
fn take_leaf(thread: u32, taken: u32) -> u32 {
  if thread == LAST {
    atomicStore(&first_chore, NONE);
    verdict = NONE;
    if SHARE == 0u || taken < SHARE { verdict = atomicAdd(&ledger[TICKETS], 1u); }
  }
  let leaf = workgroupUniformLoad(&verdict);
  return select(NONE, leaf, leaf < u.leaves);
}

fn enter_in(level: u32, place: u32, total: State0) { enter(entry_at(level, inherited(level) + place), total); }

fn wait_for(level: u32, place: u32) -> State0 {
  var entry: Entry;
  for (var tries = zero(); tries < PATIENCE && !entry.is_whole; tries++) { entry = entry_from(entry_at(level, place)); }
  if !entry.is_whole {
    atomicMin(&first_chore, chore_for(level, place));
    entry.state = start0();
  }
  return entry.state;
}

// look_back enters the families that a leaf completes. It sets carry and returns NONE, or else returns a chore.
fn look_back(thread: u32, leaf: u32) -> u32 {
  var before = start0();
  var is_maker = thread == LAST;
  var place = leaf;
  for (var level = 0u; level < u.levels; level++) {
    place += inherited(level);
    let elders = place % THREADS;
    is_maker = is_maker && elders == LAST;
    if elders > 0u {
      var entry = start0();
      if thread < elders || is_maker { entry = wait_for(level, place - elders + thread); }
      var elder = start0();
      if thread < elders { elder = entry; }
      let family = fold_threads(thread, elder);
      if thread == LAST { before = merge0(family, before); }
      is_maker = is_maker && atomicLoad(&first_chore) == NONE;
      if is_maker { enter_in(level + 1u, place / THREADS, merge0(family, entry)); }
    }
    place /= THREADS;
  }
  if thread == LAST {
    carry = before;
    verdict = atomicExchange(&first_chore, NONE);
  }
  return workgroupUniformLoad(&verdict);
}

// find_carry enters late families itself. It sets carry and returns NONE, or else returns a leaf whose total is late.
fn find_carry(thread: u32, leaf: u32) -> u32 {
  var looking = leaf;
  var chore = NONE;
  loop {
    chore = look_back(thread, looking);
    if chore % 2u == 0u || (chore == NONE && looking == leaf) { break; }
    looking = select(chore / 2u, leaf, chore == NONE);
  }
  return select(chore / 2u, NONE, chore == NONE);
}
