// For every element type T. Statistics have the float type F, and K is the unsigned integer as wide as T.

const lastKey = ~K(0);

struct Good { value: T, ok: bool }
struct GoodFloat { value: F, ok: bool }

// roughly rounds twice, which costs less than once.
fn roughly(n: u64) -> F { return F(highWord(n)) * 0x1p32 + F(u32(n)); }

fn plusStart() -> T { return T(0); }
fn plusMerge(a: T, b: T) -> T { return a + b; }

fn minStart() -> T { return highest(); }
fn minStep(a: T, b: T) -> T { return min(a, b); }
fn minMerge(a: T, b: T) -> T { return min(a, b); }
fn maxStart() -> T { return lowest(); }
fn maxStep(a: T, b: T) -> T { return max(a, b); }
fn maxMerge(a: T, b: T) -> T { return max(a, b); }

// Ranked is the best value so far, with its index. While nothing has beaten the
// start the index is none, which stands for the first.
struct Ranked { value: T, at: u32 }
struct Placed { value: T, at: u64 }

fn advance(best: Ranked, x: T, at: u32, wins: bool) -> Ranked {
    return Ranked(select(best.value, x, wins), select(best.at, at, wins));
}

fn better(a: Ranked, b: Ranked, aWins: bool, bWins: bool) -> Ranked {
    return advance(a, b.value, b.at, bWins || (!aWins && b.at < a.at));
}

// In argMin and argMax NaN beats every number.
fn lessOrNaN(x: T, best: T) -> bool { return !(best <= x) && !isMissing(best); }
fn moreOrNaN(x: T, best: T) -> bool { return !(x <= best) && !isMissing(best); }

fn argMinStart() -> Ranked { return Ranked(highest(), none); }
fn argMinStep(best: Ranked, x: T, at: u32) -> Ranked { return advance(best, x, at, lessOrNaN(x, best.value)); }
fn argMinMerge(a: Ranked, b: Ranked) -> Ranked {
    return better(a, b, lessOrNaN(a.value, b.value), lessOrNaN(b.value, a.value));
}

fn argMaxStart() -> Ranked { return Ranked(lowest(), none); }
fn argMaxStep(best: Ranked, x: T, at: u32) -> Ranked { return advance(best, x, at, moreOrNaN(x, best.value)); }
fn argMaxMerge(a: Ranked, b: Ranked) -> Ranked {
    return better(a, b, moreOrNaN(a.value, b.value), moreOrNaN(b.value, a.value));
}

// As readings, they find the value and then where it first lies. NaN takes one more.
struct Found { best: Ranked, isNaN: u32 }

fn leastStep(least: T, x: T, at: u32) -> T { return min(least, x); }
fn leastEnd(least: T, count: u32) -> T { return least; }
fn mostStep(most: T, x: T, at: u32) -> T { return max(most, x); }
fn mostEnd(most: T, count: u32) -> T { return most; }
fn placeStep(first: u32, best: T, x: T, at: u32) -> u32 { return findStep(first, x == best, at); }
fn placeEnd(first: u32, best: T, count: u32) -> Found { return Found(Ranked(best, first), u32(isMissing(best))); }
fn missingStep(first: u32, found: Found, x: T, at: u32) -> u32 { return findStep(first, isMissing(x), at); }

fn missingEnd(first: u32, found: Found, count: u32) -> Ranked {
    return Ranked(found.best.value, min(found.best.at, first));
}

fn indexOf(best: Ranked) -> u32 { return select(best.at, 0u, best.at == none); }
fn countedFrom(best: Ranked, start: u32) -> Ranked { return Ranked(best.value, max(indexOf(best), start) - start); }
fn placed(best: Ranked, base: u64) -> Placed { return Placed(best.value, base + u64(indexOf(best))); }
fn placedAfter(best: Placed, rows: u64) -> Placed { return Placed(best.value, rows + best.at); }
fn placeOf(best: Placed, count: u64) -> GoodLong { return GoodLong(i64(best.at), isSome(count)); }

fn argMinOfParts(a: Placed, b: Placed) -> Placed {
    if lessOrNaN(b.value, a.value) { return b; }
    return a;
}

fn argMaxOfParts(a: Placed, b: Placed) -> Placed {
    if moreOrNaN(b.value, a.value) { return b; }
    return a;
}

// In smallest, which is best k for a k of 1, NaN loses to every number.
fn lessOrOnly(x: T, best: T) -> bool { return !(best <= x) && !isMissing(x); }

fn smallestStart() -> Ranked { return Ranked(lastOfAll(), none); }
fn smallestStep(best: Ranked, x: T, at: u32) -> Ranked { return advance(best, x, at, lessOrOnly(x, best.value)); }
fn smallestMerge(a: Ranked, b: Ranked) -> Ranked {
    return better(a, b, lessOrOnly(a.value, b.value), lessOrOnly(b.value, a.value));
}

// Keyed is an index with the unsigned key that ranks it.
struct Keyed { key: K, at: u32 }

fn keyedOfRanked(best: Ranked, first: u32) -> Keyed { return Keyed(ascending(best.value), indexOf(best) + first); }
fn descending(x: T) -> K { return select(~ascending(x), lastKey, isMissing(x)); }
fn leastLast(x: T) -> K { return select(~keyOf(x), lastKey, isMissing(x)); }
fn ofDescending(key: K) -> T { return ofKey(~key); }

// Spread holds the sums of the gaps to a pivot, and of their squares. The pivot
// stays near the mean, so that no offset of the data cancels digits.
struct Spread { count: F, pivot: T, gaps: F, squares: F }

fn spreadStart() -> Spread { return Spread(); }

fn spreadStep(s: Spread, x: T) -> Spread {
    let pivot = select(s.pivot, x, s.count == 0.0);
    let d = gap(x, pivot);
    return Spread(s.count + 1.0, pivot, s.gaps + d, s.squares + d * d);
}

fn spreadMerge(a: Spread, b: Spread) -> Spread {
    let count = a.count + b.count;
    let first = select(a.pivot, b.pivot, a.count == 0.0);
    let second = select(b.pivot, first, b.count == 0.0);
    let pivot = moved(first, (a.gaps + b.gaps + b.count * gap(second, first)) / max(count, 1.0));
    let da = gap(first, pivot);
    let db = gap(second, pivot);
    let gaps = (a.gaps + a.count * da) + (b.gaps + b.count * db);
    let squares = (a.squares + da * (2.0 * a.gaps + a.count * da)) + (b.squares + db * (2.0 * b.gaps + b.count * db));
    return Spread(count, pivot, gaps, squares);
}

fn varianceOf(s: Spread) -> F { return max(s.squares - s.gaps * (s.gaps / s.count), 0.0) / (s.count - 1.0); }

// Soft is a sum of exponentials, as 1 + rest times the largest. Without the 1, a small rest keeps its digits.
struct Soft { peak: T, rest: F }

fn softStart() -> Soft { return Soft(lowestFinite(), -1.0); }
fn softRatio(a: T, b: T) -> F { return select(exp(-apart(a, b)), 1.0, a == b); }

fn softStep(s: Soft, x: T) -> Soft {
    let ratio = softRatio(s.peak, x);
    let rises = x > s.peak;
    return Soft(select(s.peak, x, rises), ratio + s.rest * select(F(1), ratio, rises));
}

fn softMerge(a: Soft, b: Soft) -> Soft {
    let rises = b.peak > a.peak;
    let lower = softRatio(a.peak, b.peak) * (1.0 + select(b.rest, a.rest, rises));
    return Soft(select(a.peak, b.peak, rises), select(a.rest, b.rest, rises) + lower);
}

// As readings, it finds the peak, and then counts what equals that apart from the rest.
struct Shares { peaks: F, others: F }

fn softPeakStep(peak: T, x: T) -> T { return max(peak, x); }
fn softPeakEnd(peak: T, count: u32) -> T { return max(peak, lowestFinite()); }
fn softRestEnd(s: Shares, peak: T, count: u32) -> Soft { return Soft(peak, rounded(s.peaks - 1.0) + s.others); }

fn softRestStep(s: Shares, peak: T, x: T) -> Shares {
    return Shares(s.peaks + F(x == peak), s.others + select(exp(offset(x, peak)), 0.0, x == peak));
}

fn logSumExp(s: Soft) -> F { return floatSum(s.peak, log1p(s.rest)); }

// A quantile finds the key of a rank digit by digit.
// Search holds the digits so far, and the rank among the keys that have them.
struct Search { digits: K, rank: u32 }

fn digitOf(key: K, s: Search, shift: u32, width: u32) -> u32 {
    return select(none, u32(key >> shift) & ((1u << width) - 1u), ((key >> shift) >> width) == s.digits);
}

// Passed counts the digits that lie below the next, and the keys that have those.
struct Passed { digits: u32, keys: u32 }

fn passed(upTo: u32, count: u32, s: Search) -> Passed {
    return Passed(u32(upTo <= s.rank), select(0u, count, upTo <= s.rank));
}

fn passedStart() -> Passed { return Passed(); }
fn passedStep(a: Passed, b: Passed) -> Passed { return passedMerge(a, b); }
fn passedMerge(a: Passed, b: Passed) -> Passed { return Passed(a.digits + b.digits, a.keys + b.keys); }

fn narrowed(s: Search, below: Passed, width: u32) -> Search {
    return Search((s.digits << width) | K(below.digits), s.rank - below.keys);
}

// Around describes the keys about a given one.
struct Around { upTo: u32, next: K, last: K }

fn around(key: K, s: Search) -> Around {
    return Around(u32(key <= s.digits), select(key, lastKey, key <= s.digits), key);
}

fn aroundStart() -> Around { return Around(0u, lastKey, K(0)); }
fn aroundStep(a: Around, b: Around) -> Around { return aroundMerge(a, b); }

fn aroundMerge(a: Around, b: Around) -> Around {
    return Around(a.upTo + b.upTo, min(a.next, b.next), max(a.last, b.last));
}

// Share is a part of the way between two values: what is left and what is done, and that again in 64 binary places.
struct Share { left: F, done: F, places: u64 }

fn quantile(s: Search, a: Around, rank: u32, share: Share) -> F {
    let low = ofKey(s.digits);
    let result = select(between(low, ofKey(a.next), share), F(low), share.done == 0.0 || a.upTo > rank + 1u);
    return select(result, F(ofKey(a.last)), isMissing(ofKey(a.last)));
}

// Guess is a bin, the nearest edge, and whether that is far enough to trust the bin.
// For NaN and for values far outside, both are past the last as unsigned numbers.
struct Guess { bin: u32, edge: u32, isSure: bool }

fn guessBin(x: T, scale: f32, doubt: f32, low: Low) -> Guess {
    const shift = 0x1.8p23f; // adding it leaves the nearest whole number in the low bits
    let t = rounded(past(x, low)) * scale;
    let shifted = rounded(t + shift);
    let gap = t - rounded(shifted - shift);
    let edge = bitcast<u32>(shifted) - bitcast<u32>(shift);
    return Guess(edge + u32(bitcast<i32>(gap) >> 31u), edge, abs(gap) > doubt);
}

fn binAtEdge(x: T, edge: u32, least: Edge) -> u32 { return edge - u32(isBelow(x, least)); }
