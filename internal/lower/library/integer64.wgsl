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
