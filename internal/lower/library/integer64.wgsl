// For integers of 64 bits.

const unit = 0x1p32;

// The low and the high words of the elements are added up apart.
struct Partial { lows: i64, highs: i64 }

fn sumStart() -> Partial { return Partial(); }
fn sumStep(sum: Partial, x: T) -> Partial { return sumMerge(sum, Partial(i64(u32(x)), i64(x >> 32u))); }
fn sumMerge(a: Partial, b: Partial) -> Partial { return Partial(a.lows + b.lows, a.highs + b.highs); }
fn partialAs(sum: Partial) -> Good { return totalAs(totalOf(sum)); }

fn totalOf(sum: Partial) -> Total {
    return totalMerge(totalOfLong(sum.lows), Total(u64(sum.highs) << 32u, sum.highs >> 32u));
}

struct ShiftedSums { lows: vec3u, highs: vec3u }

fn shiftedSumsStep(s: ShiftedSums, x: T) -> ShiftedSums {
    return ShiftedSums(s.lows + shiftsOf(u32(x), false), s.highs + shiftsOf(highWord(u64(x)), isSigned));
}

fn shiftedSumsEnd(s: ShiftedSums, count: u32) -> Partial { return Partial(sumOfShifts(s.lows), sumOfShifts(s.highs)); }

// As readings, an extreme is that of the high words, and then that of the low words beside it.
fn highKey(x: T) -> u32 { return highWord(keyOf(x)); }
fn ofKeyWords(low: u32, high: u32) -> T { return ofKey(u64(low) | (u64(high) << 32u)); }
fn minHighStep(high: u32, x: T) -> u32 { return min(high, highKey(x)); }
fn minHighEnd(high: u32, count: u32) -> u32 { return high; }
fn minLowStep(low: u32, high: u32, x: T) -> u32 { return min(low, select(none, u32(x), highKey(x) == high)); }
fn minLowEnd(low: u32, high: u32, count: u32) -> T { return ofKeyWords(low, high); }
fn maxHighStep(high: u32, x: T) -> u32 { return max(high, highKey(x)); }
fn maxHighEnd(high: u32, count: u32) -> u32 { return high; }
fn maxLowStep(low: u32, high: u32, x: T) -> u32 { return max(low, select(0u, u32(x), highKey(x) == high)); }
fn maxLowEnd(low: u32, high: u32, count: u32) -> T { return ofKeyWords(low, high); }

fn pieces(x: T) -> vec4u { return vec4u(piecesOfWord(u32(x), false), piecesOfWord(highWord(u64(x)), isSigned)); }
fn partialOfPieces(sums: vec4u) -> Partial { return Partial(sumOfWord(sums.xy), sumOfWord(sums.zw)); }

// excess is how far the mean lies above a guess.
fn excess(sum: Total, count: u64, guess: T) -> F {
    let all = fullProduct(u64(guess), count);
    let high = i64(all.high - select(u64(0), count, isNegative(guess)));
    return totalAsFloat(Total(sum.low - all.low, sum.high - high - i64(sum.low < all.low))) / roughly(count);
}

// Each turn gains the digits of a float32 at least.
fn wholeMean(sum: Total, count: u64, guess: T) -> T {
    return nearer(sum, count, nearer(sum, count, nearer(sum, count, guess)));
}
