// A screen packs (value − centre) × scale. The frame holds the scale of the rows and of the columns, and then the
// centre. The scale of the rows has the sign that makes a low score good, and is 0 where no score can be used.
const ROW_SCALE = 0u;
const COL_SCALE = 1u;
const CENTRE = 4u;

// A line is wild if it does not fit halves. These are the notes of such a line, and of a column past the last.
const WILD = -0x1p100f;
const ABSENT = 0x1p100f;

fn is_wild(score: f32) -> bool { return score < 0.5 * WILD; }
