// Integers of 64 bits, as a low and a high word. They keep the rules of those of 32.

fn wideProduct(a: u32, b: u32) -> u64 { return u64(a * b, op_mulhigh(a, b)); }

fn sumWide(a: T, b: T) -> T {
    let low = a.low + b.low;
    return T(low, a.high + b.high + u32(low < b.low));
}

fn differenceWide(a: T, b: T) -> T { return T(a.low - b.low, a.high - b.high - u32(a.low < b.low)); }

fn productWide(a: T, b: T) -> T {
    return T(a.low * b.low, op_mulhigh(a.low, b.low) + a.low * b.high + a.high * b.low);
}

fn andWide(a: T, b: T) -> T { return T(a.low & b.low, a.high & b.high); }
fn orWide(a: T, b: T) -> T { return T(a.low | b.low, a.high | b.high); }
fn xorWide(a: T, b: T) -> T { return T(a.low ^ b.low, a.high ^ b.high); }

fn equalWide(a: T, b: T) -> bool { return (a.low == b.low) & (a.high == b.high); }
fn lessU64(a: u64, b: u64) -> bool { return (a.high < b.high) | lessByLowWord(a, b); }
fn lessI64(a: i64, b: i64) -> bool { return (i32(a.high) < i32(b.high)) | lessByLowWord(a, b); }

fn lessByLowWord(a: T, b: T) -> bool {
    if op_known(b.low) && b.low == 0u { return false; }
    return (a.high == b.high) & (a.low < b.low);
}

// spillLeft and spillRight give the bits that a shift by n, below 32, pushes out of a word.

fn spillLeft(x: u32, n: u32) -> u32 {
    if op_known(n) { return select(x >> (32u - n), 0u, n == 0u); }
    return (x >> 1u) >> (31u - n);
}

fn spillRight(x: u32, n: u32) -> u32 {
    if op_known(n) { return select(x << (32u - n), 0u, n == 0u); }
    return (x << 1u) << (31u - n);
}

fn shiftLeftWide(x: T, count: u32) -> T {
    let n = count & 31u;
    let near = T(x.low << n, (x.high << n) | spillLeft(x.low, n));
    return select(T(0u, near.low), near, (count & 32u) == 0u);
}

fn shiftRightU64(x: u64, count: u32) -> u64 {
    let n = count & 31u;
    let near = u64((x.low >> n) | spillRight(x.high, n), x.high >> n);
    return select(u64(near.high), near, (count & 32u) == 0u);
}

fn shiftRightI64(x: i64, count: u32) -> i64 {
    let n = count & 31u;
    let near = i64((x.low >> n) | spillRight(x.high, n), u32(i32(x.high) >> n));
    return select(i64(i32(near.high)), near, (count & 32u) == 0u);
}

fn negatedIf(x: u64, negates: bool) -> i64 { return i64(select(x, 0 - x, negates)); }

fn abs_i64(x: i64) -> i64 { return negatedIf(u64(x), x < 0); }
fn abs_u64(x: u64) -> u64 { return x; }
fn sign_i64(x: i64) -> i64 { return (x >> 63u) | i64(x != 0); }
fn min_wide(a: T, b: T) -> T { return select(a, b, b < a); }
fn max_wide(a: T, b: T) -> T { return select(a, b, a < b); }

// Division multiplies by a reciprocal, as Möller and Granlund do. For a constant divisor that folds away.

// wordReciprocal is (2^64 - 1) / d - 2^32, for a d whose top bit is set: a guess of 15 bits and Newton's steps.
fn wordReciprocal(d: u32) -> u32 {
    let guess = op_udiv(0xffc200u, d >> 22u);
    let better = (guess << 4u) - op_mulhigh(guess * guess, (d >> 11u) + 1u) - 1u;
    let miss = (better >> 1u) * (d & 1u) - better * (d - (d >> 1u));
    let near = (better << 15u) + (op_mulhigh(better, miss) >> 1u);
    return near - (wideProduct(near, d) + u64(d)).high - d;
}

struct Division { quotient: u32, rest: u32 }

// divisionStep divides by a d whose top bit is set, and which is above x.high.
fn divisionStep(x: u64, d: u32, reciprocal: u32) -> Division {
    let estimate = wideProduct(x.high, reciprocal) + x;
    let over = x.low - (estimate.high + 1u) * d;
    let isOver = over > estimate.low;
    let rest = select(over, over + d, isOver);
    let quotient = select(estimate.high + 1u, estimate.high, isOver);
    return Division(quotient + u32(rest >= d), min(rest, rest - d));
}

fn nonzeroDivisor(b: u64) -> u64 { return u64(b.low | u32(b == 0), b.high); }

fn quotientU64(a: u64, divisor: u64) -> u64 {
    let b = nonzeroDivisor(divisor);
    let isShort = b.high == 0u;
    let zeros = countLeadingZeros(select(b.high, b.low, isShort));
    if op_known(b) && (b & (b - 1)) == 0 {
        return a >> (select(63u, 31u, isShort) - zeros);
    }
    let top = select((b << zeros).high, b.low << zeros, isShort);
    let reciprocal = wordReciprocal(top);

    // A divisor of one word takes two steps of long division.
    let shifted = a << zeros;
    let first = divisionStep(u64(shifted.high, spillLeft(a.high, zeros)), top, reciprocal);
    let last = divisionStep(select(a >> 1u, u64(shifted.low, first.rest), isShort), top, reciprocal);

    // For a longer one, a step with its top word gives the quotient or one more.
    let under = u64(max(last.quotient >> (31u - zeros), 1u) - 1u);
    let short = under.low + u32(a - under * b >= b);
    return select(u64(short), u64(last.quotient, first.quotient), isShort);
}

fn remainderU64(a: u64, b: u64) -> u64 {
    if op_known(b) && (b & (b - 1)) == 0 {
        return a & (nonzeroDivisor(b) - 1);
    }
    return a - (a / b) * nonzeroDivisor(b);
}

fn quotientI64(a: i64, b: i64) -> i64 { return negatedIf(u64(abs(a)) / u64(abs(b)), (a ^ b) < 0); }
fn remainderI64(a: i64, b: i64) -> i64 { return negatedIf(u64(abs(a)) % u64(abs(b)), a < 0); }

fn countOneBits_wide(x: T) -> T { return T(countOneBits(x.low) + countOneBits(x.high)); }
fn reverseBits_wide(x: T) -> T { return T(reverseBits(x.high), reverseBits(x.low)); }

fn countLeadingZeros_wide(x: T) -> T {
    return T(countLeadingZeros(select(x.high, x.low, x.high == 0u)) + select(0u, 32u, x.high == 0u));
}

fn countTrailingZeros_wide(x: T) -> T {
    return T(countTrailingZeros(select(x.low, x.high, x.low == 0u)) + select(0u, 32u, x.low == 0u));
}

fn firstLeadingBit_u64(x: u64) -> u64 { return u64(63 - i32(countLeadingZeros(x))); }
fn firstLeadingBit_i64(x: i64) -> i64 { return i64(firstLeadingBit(u64(x ^ (x >> 63u)))); }
fn firstTrailingBit_wide(x: T) -> T { return select(countTrailingZeros(x), ~T(), x == 0); }

fn wideFieldWidth(offset: u32, count: u32) -> u32 { return min(count, 64u - min(offset, 64u)); }

fn extractBits_wide(x: T, offset: u32, count: u32) -> T {
    let width = wideFieldWidth(offset, count);
    return select((x << (64u - width - offset)) >> (64u - width), 0, width == 0u);
}

fn insertBits_wide(x: T, bits: T, offset: u32, count: u32) -> T {
    let width = wideFieldWidth(offset, count);
    let mask = T(select(~0lu >> (64u - width), 0, width == 0u) << offset);
    return (x & ~mask) | ((bits << offset) & mask);
}
