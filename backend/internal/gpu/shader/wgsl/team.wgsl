// A team of threads shares a leaf, in a band of rows. If u.is_across is set, neighbouring threads
// are in different teams, and neighbouring teams in different rows.
struct Place {
  team: u32, // within the workgroup
  member: u32,
  spacing: u32, // between the threads of neighbouring members
  row: u32, // the first of the band
  leaf: u32,
  start: u32, // the leaf's columns; none for a team past the last leaf
  end: u32,
}

// It is no part of a Place, so that compilers can tell that all threads meet the barriers of a loop over it.
fn team_size() -> u32 { return 1u << u.team_shift; }

fn place_of(group: u32, thread: u32) -> Place {
  let across = u.is_across != 0u;
  let teams = THREADS >> u.team_shift;
  let team = select(thread >> u.team_shift, thread & (teams - 1u), across);
  let member = select(thread & (team_size() - 1u), thread >> firstTrailingBit(teams), across);

  let number = group * teams + team;
  let bands = (u.rows + $BAND - 1u) / $BAND;
  let inner = select(u.leaves, bands, across);
  let outer = number / inner;
  let row = select(outer, number - outer * inner, across) * $BAND;
  let leaf = select(number - outer * inner, outer, across);
  let start = leaf * u.leaf;
  let end = select(start, min(start + u.leaf, u.cols), number < bands * u.leaves);
  return Place(team, member, select(1u, teams, across), row, leaf, start, end);
}
