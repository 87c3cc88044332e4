// For every element type T. A reduction called name has the functions
// nameStart(), nameStep(state, element) and nameMerge(earlier, later).

const none = 0xffffffffu;

// Good is a value with whether it can be used.
struct Good { value: T, ok: bool }
struct GoodWord { value: u32, ok: bool }
struct GoodFloat { value: f32, ok: bool }

fn add(a: u32, b: u32) -> u32 { return a + b; }
fn checkedAdd(a: u32, b: u32) -> GoodWord { return GoodWord(a + b, a + b >= a); }
fn inverted(holds: bool) -> bool { return !holds; }
fn isZero(x: u32) -> bool { return x == 0u; }
fn isSet(x: u32) -> bool { return x != 0u; }

// Wide is a 64-bit integer and Total a signed one of 96 bits, which no sum can overflow.
struct Wide { low: u32, high: u32 }
struct Total { low: u32, high: u32, top: u32 }
struct GoodWide { value: Wide, ok: bool }

fn signOf(x: u32) -> u32 { return u32(i32(x) >> 31u); }

fn wideMerge(a: Wide, b: Wide) -> Wide {
    let low = a.low + b.low;
    return Wide(low, a.high + b.high + u32(low < a.low));
}

fn totalOfWide(x: Wide) -> Total { return Total(x.low, x.high, signOf(x.high)); }

fn totalMerge(a: Total, b: Total) -> Total {
    let low = wideMerge(Wide(a.low, 0u), Wide(b.low, 0u));
    let high = wideMerge(wideMerge(Wide(a.high, a.top), Wide(b.high, b.top)), Wide(low.high, 0u));
    return Total(low.low, high.low, high.high);
}

fn totalAsWide(x: Total) -> GoodWide { return GoodWide(Wide(x.low, x.high), x.top == signOf(x.high)); }

fn totalAsFloat(x: Total) -> f32 {
    let flip = signOf(x.top);
    let size = f32(x.top ^ flip) * 0x1p64 + f32(x.high ^ flip) * 0x1p32 + (f32(x.low ^ flip) + f32(flip & 1u));
    return select(size, -size, flip != 0u);
}

fn wideAsFloat(x: Wide) -> f32 { return totalAsFloat(totalOfWide(x)); }
fn isSome(count: Wide) -> bool { return (count.low | count.high) != 0u; }
fn unlessEmpty(x: T, count: Wide) -> Good { return Good(x, isSome(count)); }

fn countStart() -> u32 { return 0u; }
fn countStep(n: u32, kept: bool) -> u32 { return n + u32(kept); }
fn countMerge(a: u32, b: u32) -> u32 { return a + b; }
fn wideOfCount(n: u32) -> Wide { return Wide(n, 0u); }

fn anyStart() -> u32 { return 0u; }
fn anyStep(found: u32, holds: bool) -> u32 { return found | u32(holds); }
fn anyMerge(a: u32, b: u32) -> u32 { return a | b; }

fn findStart() -> u32 { return none; }
fn findStep(first: u32, holds: bool, at: u32) -> u32 { return min(first, select(none, at, holds)); }
fn findMerge(a: u32, b: u32) -> u32 { return min(a, b); }

fn foundAt(at: u32, base: Wide) -> Wide {
    if at == none { return Wide(none, none); }
    return wideMerge(base, Wide(at, 0u));
}

fn isFound(at: Wide) -> u32 { return u32(at.high != none); }

fn firstFound(a: Wide, b: Wide) -> Wide {
    if a.high == none { return b; }
    return a;
}

fn minStart() -> T { return highest(); }
fn minStep(a: T, b: T) -> T { return min(a, b); }
fn minMerge(a: T, b: T) -> T { return min(a, b); }
fn maxStart() -> T { return lowest(); }
fn maxStep(a: T, b: T) -> T { return max(a, b); }
fn maxMerge(a: T, b: T) -> T { return max(a, b); }

// Ranked is the best value so far, with its index. While nothing has beaten the
// start the index is none, which stands for the first.
struct Ranked { value: T, at: u32 }
struct WideRanked { value: T, at: Wide }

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

fn indexOf(best: Ranked) -> u32 { return select(best.at, 0u, best.at == none); }

fn placed(best: Ranked, base: Wide) -> WideRanked {
    return WideRanked(best.value, wideMerge(base, Wide(indexOf(best), 0u)));
}

fn argMinOfParts(a: WideRanked, b: WideRanked) -> WideRanked {
    if lessOrNaN(b.value, a.value) { return b; }
    return a;
}

fn argMaxOfParts(a: WideRanked, b: WideRanked) -> WideRanked {
    if moreOrNaN(b.value, a.value) { return b; }
    return a;
}

fn wideIndex(best: WideRanked, count: Wide) -> GoodWide { return GoodWide(best.at, isSome(count)); }
fn narrowIndex(at: Wide) -> GoodWord { return GoodWord(at.low, at.high == 0u); }

// In smallest, which is best k for a k of 1, NaN loses to every number.
fn lessOrOnly(x: T, best: T) -> bool { return !(best <= x) && !isMissing(x); }

fn smallestStart() -> Ranked { return Ranked(lastOfAll(), none); }
fn smallestStep(best: Ranked, x: T, at: u32) -> Ranked { return advance(best, x, at, lessOrOnly(x, best.value)); }
fn smallestMerge(a: Ranked, b: Ranked) -> Ranked {
    return better(a, b, lessOrOnly(a.value, b.value), lessOrOnly(b.value, a.value));
}

// Keyed is an index with the unsigned key that ranks it.
struct Keyed { key: u32, at: u32 }

fn keyed(key: u32, at: u32) -> Keyed { return Keyed(key, at); }
fn keyedOfRanked(best: Ranked, first: u32) -> Keyed { return Keyed(ascending(best.value), indexOf(best) + first); }
fn descending(x: T) -> u32 { return select(~ascending(x), none, isMissing(x)); }
fn ofDescending(key: u32) -> T { return ofKey(~key); }

// Spread holds the sums of the gaps to a pivot, and of their squares. The pivot
// stays near the mean, so that no offset of the data cancels digits.
struct Spread { count: f32, pivot: T, gaps: f32, squares: f32 }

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

fn varianceOf(s: Spread) -> f32 { return max(s.squares - s.gaps * (s.gaps / s.count), 0.0) / (s.count - 1.0); }

// Soft is a sum of exponentials, as 1 + rest times the largest. Without the 1, a small rest keeps its digits.
struct Soft { peak: T, rest: f32 }

fn softStart() -> Soft { return Soft(lowestFinite(), -1.0); }
fn softRatio(a: T, b: T) -> f32 { return select(exp(-apart(a, b)), 1.0, a == b); }

fn softStep(s: Soft, x: T) -> Soft {
    let ratio = softRatio(s.peak, x);
    let rises = x > s.peak;
    return Soft(select(s.peak, x, rises), ratio + s.rest * select(1.0, ratio, rises));
}

fn softMerge(a: Soft, b: Soft) -> Soft {
    let rises = b.peak > a.peak;
    let lower = softRatio(a.peak, b.peak) * (1.0 + select(b.rest, a.rest, rises));
    return Soft(select(a.peak, b.peak, rises), select(a.rest, b.rest, rises) + lower);
}

fn logSumExp(s: Soft) -> f32 { return floatSum(s.peak, log1p(s.rest)); }

fn checkedKey(key: u32, groups: u32) -> GoodWord { return GoodWord(key, key < groups); }

fn checkedKeyIf(key: u32, groups: u32, kept: bool) -> GoodWord {
    return GoodWord(select(none, key, kept), key < groups || !kept);
}

fn keyIf(key: u32, kept: bool) -> u32 { return select(none, key, kept); }
fn pickedAt(row: u32, col: u32, rows: u32, cols: u32) -> u32 { return select(none, row * cols + col, row < rows); }
fn lastBefore(end: u32) -> u32 { return max(end, 1u) - 1u; }
fn orElse(x: T, has: u32, otherwise: T) -> T { return select(otherwise, x, has != 0u); }

// A quantile finds the key of a rank digit by digit.
// Search holds the digits so far, and the rank among the keys that have them.
struct Search { digits: u32, rank: u32 }

fn digitOf(key: u32, s: Search, shift: u32, width: u32) -> u32 {
    return select(none, (key >> shift) & ((1u << width) - 1u), ((key >> shift) >> width) == s.digits);
}

fn passed(upTo: u32, count: u32, s: Search) -> Search {
    return Search(u32(upTo <= s.rank), select(0u, count, upTo <= s.rank));
}

fn passedStart() -> Search { return Search(); }
fn passedStep(a: Search, b: Search) -> Search { return passedMerge(a, b); }
fn passedMerge(a: Search, b: Search) -> Search { return Search(a.digits + b.digits, a.rank + b.rank); }

fn narrowed(s: Search, below: Search, width: u32) -> Search {
    return Search((s.digits << width) | below.digits, s.rank - below.rank);
}

// Around describes the keys about a given one.
struct Around { upTo: u32, next: u32, last: u32 }

fn around(key: u32, s: Search) -> Around {
    return Around(u32(key <= s.digits), select(key, none, key <= s.digits), key);
}

fn aroundStart() -> Around { return Around(0u, none, 0u); }
fn aroundStep(a: Around, b: Around) -> Around { return aroundMerge(a, b); }

fn aroundMerge(a: Around, b: Around) -> Around {
    return Around(a.upTo + b.upTo, min(a.next, b.next), max(a.last, b.last));
}

// Share is a part of the way between two values: what is left and what is done, and that again in 64 binary places.
struct Share { left: f32, done: f32, places: Wide }

fn quantile(s: Search, a: Around, rank: u32, share: Share) -> f32 {
    let low = ofKey(s.digits);
    let result = select(between(low, ofKey(a.next), share), f32(low), share.done == 0.0 || a.upTo > rank + 1u);
    return select(result, f32(ofKey(a.last)), isMissing(ofKey(a.last)));
}

// Guess is a bin, the nearest edge, and whether that is far enough to trust the bin.
// For NaN and for values far outside, both are past the last as unsigned numbers.
struct Guess { bin: u32, edge: u32, isSure: bool }

fn guessBin(x: T, low: f32, scale: f32, doubt: f32) -> Guess {
    const shift = 0x1.8p23f; // adding it leaves the nearest whole number in the low bits
    let t = rounded(f32(x) - low) * scale;
    let shifted = rounded(t + shift);
    let gap = t - rounded(shifted - shift);
    let edge = bitcast<u32>(shifted) - bitcast<u32>(shift);
    return Guess(edge + signOf(bitcast<u32>(gap)), edge, abs(gap) > doubt);
}

fn binAtEdge(x: T, edge: u32, least: u32) -> u32 { return edge - u32(ascending(x) < least); }
