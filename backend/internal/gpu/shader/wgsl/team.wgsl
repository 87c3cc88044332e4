// A team of threads shares a leaf, in a band of rows. If u.is_across is set, neighbouring threads
// are in different teams, and neighbouring teams in different rows.
struct Place {
  team: u32, // within the workgroup
  member: u32,
  row: u32, // the first of the band
  leaf: u32,
  start: u32, // the leaf's columns; none for a team past the last leaf
  end: u32,
}

// These are no part of a Place, so that compilers can tell that all threads meet the barriers that depend on them.
// The spacing is that of the threads of neighbouring members.
fn team_size() -> u32 { return 1u << u.team_shift; }
fn team_spacing() -> u32 { return select(1u, THREADS >> u.team_shift, u.is_across != 0u); }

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
  return Place(team, member, row, leaf, start, end);
}
