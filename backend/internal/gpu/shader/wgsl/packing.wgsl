// A line is a row or a column, along one part of the depth, and a step is SIDE of its values. An operand is
// packed step after step, and within a step fragment after fragment, each with its pieces.
fn steps_in_part() -> u32 { return u.packing.x; }
fn row_fragments() -> u32 { return u.packing.y; }
fn col_fragments() -> u32 { return u.packing.z; }

// The packed rows are a batch, which starts at this row of the window.
fn first_row() -> u32 { return u.packing.w; }
