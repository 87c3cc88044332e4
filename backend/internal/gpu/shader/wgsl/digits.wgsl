const PER_THREAD = $KEYS_PER_THREAD;
const DIGITS = $DIGITS;

fn digit_of(key: u32) -> u32 { return (key >> u.digit_shift) & (DIGITS - 1u); }

// The counts of a row's digits form a tree of u.levels, with a leaf for each block. A node has a count for each
// digit, and up to FAMILY children. A row has u.span nodes, level after level, and a pass starts at u.row_stride.
const FAMILY = 16u;

struct Level { first: u32, nodes: u32, own: u32 }

fn level_of_blocks(row: u32, block: u32) -> Level {
  return Level(u.row_stride + row * u.span, u.blocks_per_row, block);
}

fn level_above(l: Level) -> Level { return Level(l.first + l.nodes, (l.nodes + FAMILY - 1u) / FAMILY, l.own / FAMILY); }
fn count_at(l: Level, node: u32, digit: u32) -> u32 { return (l.first + node) * DIGITS + digit; }
