// For int32 and uint32 elements.

fn lastOfAll() -> T { return highest(); }
fn isMissing(x: T) -> bool { return false; }
fn ascending(x: T) -> u32 { return keyOf(x); }

fn gap(x: T, origin: T) -> f32 { return select(f32(u32(x - origin)), -f32(u32(origin - x)), x < origin); }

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
fn mean(sum: Total, count: Wide) -> GoodFloat { return GoodFloat(totalAsFloat(sum) / wideAsFloat(count), isSome(count)); }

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
