// Both functions take the k-th lowest score of a row, or any number above that, and the squared length of the packed
// row. Packing has multiplied all sums by the square of scale.

// NO_LIMIT rules out nothing.
const NO_LIMIT = 0x1p127f;

// summing_error bounds the error of a score and of the norms in it, as a share of the magnitudes that were added.
// It allows each addition a whole unit in the last place, since matrix units cut off where others round.
fn summing_error(depth: f32) -> f32 { return (depth + 4.0) * 0x1p-22f; }

// exact_error is the same for the exact route. It includes the gap below which the sinks may see a tie.
fn exact_error(depth: f32) -> f32 { return (depth + 16.0) * 0x1p-23f; }

// distance_limit is for the score |c|²/2 − q·c, where q and c are packed, and moved by any one centre.
fn distance_limit(kth: f32, norm: f32, depth: f32, scale: f32) -> f32 {
    let share = 5.0 * summing_error(depth) + MARK_ERROR;
    let packed = sqrt(max(2.0 * kth + norm, 0.0) + share * norm);
    let moved = 4.0 * PACKED_RELATIVE * sqrt(norm) + sqrt(depth) * (4.0 * PACKED_ABSOLUTE + 0x1p-44f * scale);
    let growth = 1.0 + 2.0 * (share + 2.0 * PACKED_RELATIVE + exact_error(depth));
    let reach = growth * (packed + moved);
    return select(NO_LIMIT, 0.5 * (reach * reach + share * norm - norm), reach < min(0x1p44f * scale, 0x1p60f));
}

// product_limit is for the score −q·c, where no packed column has a squared length above largest_norm.
fn product_limit(kth: f32, norm: f32, largest_norm: f32, depth: f32, scale: f32) -> f32 {
    let share = 2.0 * PACKED_RELATIVE + summing_error(depth) + MARK_ERROR + exact_error(depth);
    let row = sqrt(norm);
    let column = sqrt(largest_norm);
    let moved = sqrt(depth) * PACKED_ABSOLUTE;
    let least = 0x1p-44f * scale;
    let error = share * row * column + moved * (row + column + moved) + depth * least * least;
    let is_in_range = sqrt((row + moved) * (column + moved)) < min(0x1p44f * scale, 0x1p60f) && least < 0x1p50f;
    return select(NO_LIMIT, kth + 2.02 * error, is_in_range);
}
