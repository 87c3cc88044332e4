// A team of 2^args.x threads shares a leaf. If args.y is set, neighbouring threads
// are in different teams, and neighbouring teams in different rows.
struct Place {
  team: u32, // within the workgroup
  member: u32,
  size: u32,
  spacing: u32, // between the threads of neighbouring members
  row: u32,
  leaf: u32,
  start: u32, // the leaf's columns; none for a team past the last leaf
  end: u32,
}

fn place_of(group: u32, thread: u32) -> Place {
  let across = u.args.y != 0u;
  let size = 1u << u.args.x;
  let teams = THREADS >> u.args.x;
  let team = select(thread >> u.args.x, thread & (teams - 1u), across);
  let member = select(thread & (size - 1u), thread >> firstTrailingBit(teams), across);

  let number = group * teams + team;
  let inner = select(u.leaves, u.rows, across);
  let outer = number / inner;
  let row = select(outer, number - outer * inner, across);
  let leaf = select(number - outer * inner, outer, across);
  let start = leaf * u.leaf;
  let end = select(start, min(start + u.leaf, u.cols), number < u.rows * u.leaves);
  return Place(team, member, size, select(1u, teams, across), row, leaf, start, end);
}
