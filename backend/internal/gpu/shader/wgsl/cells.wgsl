// The columns are cut into spans of u.span fragments. A cell is those of a span that have one place in their
// fragments. For each row it keeps its two lowest scores, whose last bits are a mark: the number of the fragment.
const MARK = 0xffu;

fn cells_in_row() -> u32 { return u.pieces_across * SIDE; }
