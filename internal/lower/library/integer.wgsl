// For integers.

const isSigned = ~T(0) < T(0);
const signFlip = K(isSigned) << topBit;

fn keyOf(x: T) -> K { return K(x) ^ signFlip; }
fn ofKey(key: K) -> T { return T(key ^ signFlip); }
fn ascending(x: T) -> K { return keyOf(x); }
fn highest() -> T { return ofKey(lastKey); }
fn lowest() -> T { return ofKey(K(0)); }
fn lowestFinite() -> T { return lowest(); }
fn lastOfAll() -> T { return highest(); }
fn isMissing(x: T) -> bool { return false; }
fn isNegative(x: T) -> bool { return isSigned && x < T(0); }

// Unsigned keys of a small range are the digits of a cell, in the base of their span.
fn spanOf(least: T, most: T) -> u32 { return u32(min(most - least, T(0x7fffffff))) + 1u; }
fn withDigit(key: T, least: T, span: u32, cell: u32) -> u32 { return cell * span + (u32(key) - u32(least)); }
fn ofLastDigit(cell: u32, least: T, span: u32) -> T { return least + T(cell % span); }

alias Edge = T;

fn isBelow(x: T, edge: Edge) -> bool { return x < edge; }

fn apart(a: T, b: T) -> F { return F(K(max(a, b) - min(a, b))); }
fn offset(x: T, origin: T) -> F { return select(apart(x, origin), -apart(x, origin), x < origin); }

// Gaps are measured in a unit in which no sum of their squares overflows.
fn gap(x: T, origin: T) -> F { return offset(x, origin) * (1.0 / unit); }
fn moved(x: T, gaps: F) -> T { return shifted(x, gaps * unit); }

// floatSum does not round x first, if it can take it as two parts that each fit F. If not, more is too small to count.
fn floatSum(x: T, more: F) -> F {
    let tail = select(T(K(x) & 255), T(0) - T(K(T(0) - x) & 255), isNegative(x));
    let head = F(x - tail);
    return select(F(x), head + rounded(F(tail) + more), T(head) == x - tail);
}

fn shifted(x: T, by: F) -> T {
    let key = keyOf(x);
    let steps = K(round(abs(by)));
    return ofKey(select(key + min(steps, ~key), key - min(steps, key), by < 0.0));
}

// Any is an integer of any type, on its way to another.
struct Any { bits: u64, isNegative: bool }

fn asAny(x: T) -> Any { return Any(u64(i64(x)), isNegative(x)); }

fn ofAny(x: Any) -> Good {
    let back = asAny(T(x.bits));
    return Good(T(x.bits), back.bits == x.bits && back.isNegative == x.isNegative);
}

fn ofSigned(x: i64) -> Good { return ofAny(Any(u64(x), x < 0)); }
fn within(x: T, least: T, span: K) -> Good { return Good(x, K(x - least) <= span); }

// A conversion stops at the largest integer, which can round to the float that lies just past it.
fn isInRange(x: F) -> bool { return x < 2.0 * F(highest() / 2 + 1); }
fn asFloat(x: T) -> GoodFloat { return GoodFloat(F(x), isInRange(F(x)) && T(rounded(F(x))) == x); }
fn ofFloat(x: F) -> Good { return Good(T(x), isInRange(x) && rounded(F(T(x))) == x); }

// A Partial holds the sum of up to 2^31 elements, and a Total that of any number.
struct Total { low: u64, high: Signed }

fn totalOfLong(x: i64) -> Total { return Total(u64(x), Signed(x >> 63u)); }
fn totalAsLong(x: Total) -> GoodLong { return GoodLong(i64(x.low), x.high == totalOfLong(i64(x.low)).high); }

fn totalMerge(a: Total, b: Total) -> Total {
    let low = a.low + b.low;
    return Total(low, a.high + b.high + Signed(low < a.low));
}

fn totalAs(x: Total) -> Good {
    let fitted = ofAny(Any(x.low, x.high < 0));
    return Good(fitted.value, fitted.ok && x.high == x.high >> topBit);
}

fn totalAsFloat(x: Total) -> F {
    let flip = x.high >> topBit;
    let size = F(x.high ^ flip) * 0x1p64 + (roughly(x.low ^ u64(i64(flip))) + F(x.high < 0));
    return select(size, -size, x.high < 0);
}

fn partialsStart() -> Partial { return sumStart(); }
fn partialsStep(a: Partial, b: Partial) -> Partial { return sumMerge(a, b); }
fn partialsMerge(a: Partial, b: Partial) -> Partial { return sumMerge(a, b); }

// A reading adds up words without carries. The sum wraps, and that of the words shifted by 11 bits says how often.
// That one wraps too, and a third is short enough.
fn shiftsOf(x: u32, hasSign: bool) -> vec3u {
    let shifts = vec3u(0u, 11u, 22u);
    return select(vec3u(x) >> shifts, vec3u(vec3i(i32(x)) >> shifts), hasSign);
}

fn unwrapped(sum: u32, shifted: i64) -> i64 { return (shifted << 11u) + i64(sum - u32(shifted << 11u)); }
fn sumOfShifts(sums: vec3u) -> i64 { return unwrapped(sums.x, unwrapped(sums.y, i64(i32(sums.z)))); }

// The terms of pairs are added up in pieces of 16 bits, which cannot wrap.
fn piecesOfWord(x: u32, hasSign: bool) -> vec2u {
    return vec2u(x & 0xffffu, select(x >> 16u, u32(i32(x) >> 16u), hasSign));
}

fn sumOfWord(pieces: vec2u) -> i64 { return i64(pieces.x) + (i64(i32(pieces.y)) << 16u); }

struct Full { low: u64, high: u64 }

fn fullProduct(a: u64, b: u64) -> Full {
    let x = vec2(u64(u32(a)), a >> 32u);
    let y = vec2(u64(u32(b)), b >> 32u);
    let first = x[1] * y[0] + ((x[0] * y[0]) >> 32u);
    let second = x[0] * y[1] + u64(u32(first));
    return Full(a * b, x[1] * y[1] + (first >> 32u) + (second >> 32u));
}

fn nearer(sum: Total, count: u64, guess: T) -> T { return shifted(guess, excess(sum, count, guess)); }

fn mean(sum: Total, count: u64) -> GoodFloat {
    let whole = wholeMean(sum, count, T(totalAsFloat(sum) / roughly(count)));
    return GoodFloat(floatSum(whole, excess(sum, count, whole)), isSome(count));
}

fn momentsStart() -> Spread { return spreadStart(); }
fn momentsStep(s: Spread, x: T) -> Spread { return spreadStep(s, x); }
fn momentsMerge(a: Spread, b: Spread) -> Spread { return spreadMerge(a, b); }
fn variance(s: Spread) -> GoodFloat { return GoodFloat(varianceOf(s) * unit * unit, s.count != 0.0); }
fn deviation(s: Spread) -> GoodFloat { return GoodFloat(sqrt(varianceOf(s)) * unit, s.count != 0.0); }

// The way is measured with 64 binary places, and taken from the nearest whole number.
fn between(low: T, high: T, share: Share) -> F {
    let way = fullProduct(u64(K(high - low)), share.places);
    return floatSum(low + T(way.high + (way.low >> 63u)), F(i64(way.low)) * 0x1p-64);
}

// Product is exact until its size is huge, and a factor of 0 makes it exact again.
struct Product { size: K, negative: u32, huge: u32 }

fn productStart() -> Product { return Product(K(1), 0u, 0u); }
fn productStep(p: Product, x: T) -> Product { return productMerge(p, Product(K(abs(x)), u32(isNegative(x)), 0u)); }

fn productMerge(a: Product, b: Product) -> Product {
    if a.size == 0 || b.size == 0 { return Product(); }
    let full = fullProduct(u64(a.size), u64(b.size));
    let huge = a.huge | b.huge | u32(full.high != 0 || full.low > u64(lastKey));
    return Product(select(K(full.low), K(1), huge != 0u), a.negative ^ b.negative, huge);
}

fn product(p: Product) -> Good {
    let negative = p.negative != 0u;
    let value = T(select(p.size, K(0) - p.size, negative));
    return Good(value, p.huge == 0u && isNegative(value) == negative);
}
