// For int32 and uint32 elements.

fn lowestFinite() -> T { return lowest(); }
fn lastOfAll() -> T { return highest(); }
fn isMissing(x: T) -> bool { return false; }
fn ascending(x: T) -> u32 { return keyOf(x); }

fn gap(x: T, origin: T) -> f32 { return select(f32(u32(x - origin)), -f32(u32(origin - x)), x < origin); }
fn apart(a: T, b: T) -> f32 { return f32(u32(max(a, b) - min(a, b))); }

// floatSum does not round x first: it takes it as two parts that are each a float32.
fn floatSum(x: T, more: f32) -> f32 {
    let tail = x % 256;
    return f32(x - tail) + rounded(f32(tail) + more);
}

fn moved(x: T, by: f32) -> T {
    let key = keyOf(x);
    let steps = u32(round(abs(by)));
    return ofKey(select(key + min(steps, ~key), key - min(steps, key), by < 0.0));
}

fn sumStart() -> Wide { return Wide(); }
fn sumStep(sum: Wide, x: T) -> Wide { return wideMerge(sum, widened(x)); }
fn sumMerge(a: Wide, b: Wide) -> Wide { return wideMerge(a, b); }

fn wideAs(x: Wide) -> Good { return Good(T(x.low), x.high == widened(T(x.low)).high); }
fn totalAs(x: Total) -> Good { return Good(T(x.low), totalAsWide(x).ok && wideAs(Wide(x.low, x.high)).ok); }

fn fullProduct(a: u32, b: u32) -> Wide {
    let x = vec2u(a & 0xffffu, a >> 16u);
    let y = vec2u(b & 0xffffu, b >> 16u);
    let middle = wideMerge(Wide(x.x * y.y, 0u), Wide(x.y * y.x, 0u));
    let shifted = Wide(middle.low << 16u, (middle.high << 16u) | (middle.low >> 16u));
    return wideMerge(Wide(x.x * y.x, x.y * y.y), shifted);
}

// excess is how far the mean lies above a guess. The guess is near, so 64 bits that wrap are enough.
fn excess(sum: Total, count: Wide, guess: T) -> f32 {
    let each = widened(guess);
    let all = wideMerge(fullProduct(each.low, count.low), Wide(0u, each.low * count.high + each.high * count.low));
    let rest = wideMerge(Wide(sum.low, sum.high), wideMerge(Wide(~all.low, ~all.high), Wide(1u, 0u)));
    return wideAsFloat(rest) / wideAsFloat(count);
}

fn mean(sum: Total, count: Wide) -> GoodFloat {
    let guess = T(totalAsFloat(sum) / wideAsFloat(count));
    let whole = moved(guess, excess(sum, count, guess));
    return GoodFloat(floatSum(whole, excess(sum, count, whole)), isSome(count));
}

// No square of an integer overflows, so the moments need no scale.
fn momentsStart() -> Spread { return spreadStart(); }
fn momentsStep(s: Spread, x: T) -> Spread { return spreadStep(s, x); }
fn momentsMerge(a: Spread, b: Spread) -> Spread { return spreadMerge(a, b); }
fn variance(s: Spread) -> GoodFloat { return GoodFloat(varianceOf(s), s.count != 0.0); }
fn deviation(s: Spread) -> GoodFloat { return GoodFloat(sqrt(varianceOf(s)), s.count != 0.0); }

// The way is measured with 32 binary places, and taken from the nearest whole number.
fn between(low: T, high: T, share: Share) -> f32 {
    let span = u32(high - low);
    let fine = fullProduct(span, share.places.low);
    let way = wideMerge(fullProduct(span, share.places.high), Wide(fine.high, 0u));
    let whole = low + T(way.high + (way.low >> 31u));
    return floatSum(whole, wideAsFloat(Wide(fine.low, way.low)) * 0x1p-64);
}

// The terms of pairs are added up in halves, which cannot wrap.
fn halves(x: T) -> vec2u { return vec2u(u32(x) & 0xffffu, u32(x >> 16u)); }
fn wideOfHalves(h: vec2u) -> Wide { return wideMerge(Wide(h.x, 0u), Wide(h.y << 16u, u32(T(h.y) >> 16u))); }
fn widesStart() -> Wide { return Wide(); }
fn widesStep(a: Wide, b: Wide) -> Wide { return wideMerge(a, b); }
fn widesMerge(a: Wide, b: Wide) -> Wide { return wideMerge(a, b); }

// Product is exact until its size is huge, and a factor of 0 makes it exact again.
struct Product { size: u32, negative: u32, huge: u32 }

fn productStart() -> Product { return Product(1u, 0u, 0u); }
fn productStep(p: Product, x: T) -> Product { return productMerge(p, Product(u32(abs(x)), u32(x < T(0)), 0u)); }

fn productMerge(a: Product, b: Product) -> Product {
    if a.size == 0u || b.size == 0u { return Product(); }
    let huge = a.huge | b.huge | u32(a.size > none / b.size);
    return Product(select(a.size * b.size, 1u, huge != 0u), a.negative ^ b.negative, huge);
}

fn product(p: Product) -> Good {
    let negative = p.negative != 0u;
    let exact = wideAs(Wide(select(p.size, 0u - p.size, negative), select(0u, none, negative)));
    return Good(exact.value, exact.ok && p.huge == 0u);
}
