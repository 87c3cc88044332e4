// The columns are cut into spans of u.span fragments. A cell is those of a span that have one place in their
// fragments. For each row it keeps its KEPT lowest scores, whose last bits are a mark: the number of the fragment.
const KEPT = $KEPT_SCORES;
const MARK = 0xffu;

fn cells_in_row() -> u32 { return u.pieces_across * SIDE; }

// runners_up_of returns where a row's scores of a rank start. The lowest, of rank 0, lie apart.
fn runners_up_of(row: u32, rank: u32) -> u32 { return (row * (KEPT - 1u) + rank - 1u) * cells_in_row(); }
