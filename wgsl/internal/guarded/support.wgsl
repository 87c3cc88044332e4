fn zero() -> u32 { return u.zero; }

// raised gathers the faults of an invocation.
var<private> raised: u32;

// A view has room for one element even if it has none.
fn clamped(index: u32, count: u32) -> u32 { return min(index, max(count, 1u) - 1u); }

var<private> fuel: i32 = MAX_TURNS;
var<private> next_look: i32 = MAX_TURNS - 4096;

// is_spent pays for some turns. One loop that does not end is enough, so now and then it looks at the others' faults.
fn is_spent(turns: i32) -> bool {
  fuel -= turns;
  if fuel >= next_look { return false; }
  next_look = max(fuel - 4096, 0);
  if fuel >= 0 && (atomicLoad(&faults[0]) & FAULT_LOOP) == 0u { return false; }
  fuel = -1;
  raised |= FAULT_LOOP;
  return true;
}

// Loops that a whole workgroup takes in step have their own fuel, so that all leave together and none misses a barrier.
fn is_spent_in_step(left: ptr<function, i32>, turns: i32) -> bool {
  *left = max(*left - turns, -1);
  raised |= select(0u, FAULT_LOOP, *left < 0);
  return *left < 0;
}

// Once an invocation has had its turns on lavapipe, every later loop ends after one.
fn notice_ended_loops() {
  var turns = 1u;
  while turns < 9u + zero() { turns = turns * 3u; }
  if turns < 9u { raised |= FAULT_LOOP; }
}

var<workgroup> probe: atomic<u32>;

// Lavapipe fills up its vectors with lanes that are no invocations. They read zeros, on which a loop may never end.
fn is_padding() -> bool {
  _ = atomicOr(&probe, 1u);
  return atomicOr(&probe, 1u) == 0u;
}
