// For integers of 32 bits.

const unit = 1.0;

alias Partial = i64;

fn sumStart() -> Partial { return Partial(); }
fn sumStep(sum: Partial, x: T) -> Partial { return sum + i64(x); }
fn sumMerge(a: Partial, b: Partial) -> Partial { return a + b; }
fn totalOf(sum: Partial) -> Total { return totalOfLong(sum); }
fn partialAs(sum: Partial) -> Good { return ofSigned(sum); }

fn shiftedSumsStep(sums: vec3u, x: T) -> vec3u { return sums + shiftsOf(u32(x), isSigned); }
fn shiftedSumsEnd(sums: vec3u, count: u32) -> Partial { return sumOfShifts(sums); }

fn pieces(x: T) -> vec2u { return piecesOfWord(u32(x), isSigned); }
fn partialOfPieces(sums: vec2u) -> Partial { return sumOfWord(sums); }

// Short is the sum of elements of 16 bits or fewer. It counts as rounding, so that a chain of steps needs no carry.
struct Short { recent: T, earlier: Partial }

fn shortStart() -> Short { return Short(); }
fn shortStep(s: Short, x: T) -> Short { return Short(s.recent + x, s.earlier); }
fn shortMerge(a: Short, b: Short) -> Short { return Short(T(0), sumStep(a.earlier + b.earlier, a.recent + b.recent)); }
fn shortSumsStep(sums: vec2u, x: T) -> vec2u { return sums + shiftsOf(u32(x), isSigned).xy; }
fn shortSumsEnd(sums: vec2u, count: u32) -> Short { return Short(T(0), unwrapped(sums.x, i64(i32(sums.y)))); }
fn totalOfShort(s: Short) -> Total { return totalOf(sumStep(s.earlier, s.recent)); }

// excess is how far the mean lies above a guess. The guess is near, so 64 bits that wrap are enough.
fn excess(sum: Total, count: u64, guess: T) -> F {
    return totalAsFloat(totalOfLong(i64(sum.low) - i64(guess) * i64(count))) / roughly(count);
}

fn wholeMean(sum: Total, count: u64, guess: T) -> T { return nearer(sum, count, guess); }
