// Where the neighbours of a stencil lie. A row or a column has n places, fewer than 2^31.

struct Point { row: u32, col: u32 }

// pointOf divides an index by the columns. The reciprocal is (2^32 - 1) / cols, which leaves the row at most 1 short.
fn pointOf(index: u32, cols: u32, reciprocal: u32) -> Point {
    let row = highWord(u64(index) * u64(reciprocal));
    let col = index - row * cols;
    return Point(row + u32(col >= cols), min(col, col - cols));
}

// Each border gives the place that lies some steps from another. A neighbour that is 0 has the place n or more.

fn zeroBorder(start: u32, steps: i32, n: u32) -> u32 { return start + u32(steps); }

fn clampBorder(start: u32, steps: i32, n: u32) -> u32 {
    let place = start + u32(steps);
    return select(place, select(n - 1u, 0u, steps < 0), place >= n);
}

// beyond counts the places between the edge and one outside, after which the pattern repeats with some period.
fn beyond(place: u32, steps: i32, n: u32, period: u32) -> u32 {
    var between = select(place - n, ~place, steps < 0);
    if place >= n && between >= period { between %= period; }
    return between;
}

fn wrapBorder(start: u32, steps: i32, n: u32) -> u32 {
    let place = start + u32(steps);
    let inward = beyond(place, steps, n, n);
    return select(place, select(inward, n - 1u - inward, steps < 0), place >= n);
}

fn reflectBorder(start: u32, steps: i32, n: u32) -> u32 {
    let place = start + u32(steps);
    let outward = beyond(place, steps, n, 2u * n);
    let inward = min(outward, 2u * n - 1u - outward);
    return select(place, select(n - 1u - inward, inward, steps < 0), place >= n);
}
