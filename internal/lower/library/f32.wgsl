// For float32 elements.

fn ofBits(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn highest() -> f32 { return ofBits(0x7f800000u); }
fn lowest() -> f32 { return ofBits(0xff800000u); }
fn lowestFinite() -> f32 { return -0x1.fffffep127; }
fn lastOfAll() -> f32 { return ofBits(0x7fffffffu); }
fn isMissing(x: f32) -> bool { return isNan(x); }
fn gap(x: f32, origin: f32) -> f32 { return rounded(x - origin); }
fn apart(a: f32, b: f32) -> f32 { return abs(a - b); }
fn floatSum(x: f32, more: f32) -> f32 { return x + more; }
fn moved(x: f32, by: f32) -> f32 { return rounded(x + by); }

// keyOf orders floats with NaN last, and ofKey undoes it. In ascending, equal floats have equal keys.
fn keyOfBits(bits: u32) -> u32 { return bits ^ (signOf(bits) | 0x80000000u); }
fn keyOf(x: f32) -> u32 { return keyOfBits(bitcast<u32>(x) & select(none, 0x7fffffffu, isNan(x))); }
fn ofKey(key: u32) -> f32 { return bitcast<f32>(key ^ (signOf(~key) | 0x80000000u)); }

fn ascending(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    return select(keyOfBits(select(bits, 0u, bits == 0x80000000u)), none, isNan(x));
}

fn sumStart() -> f32 { return 0.0; }
fn sumStep(a: f32, b: f32) -> f32 { return a + b; }
fn sumMerge(a: f32, b: f32) -> f32 { return a + b; }

// Compensated is a sum with what rounding has taken from it, so that any number can be added in a row.
struct Compensated { sum: f32, lost: f32 }

fn compensated(x: f32) -> Compensated { return Compensated(x, 0.0); }
fn compensatedSum(c: Compensated) -> f32 { return select(c.sum + c.lost, c.sum, isInf(c.sum)); }

fn compensatedMerge(a: Compensated, b: Compensated) -> Compensated {
    let sum = rounded(a.sum + b.sum);
    let fromB = rounded(sum - a.sum);
    let lost = rounded(a.sum - rounded(sum - fromB)) + rounded(b.sum - fromB);
    return Compensated(sum, a.lost + b.lost + lost);
}

// Product is a fraction times a power of two, whose exponent no number of factors can overflow. Lost is what
// rounding has taken from the fraction: equal factors would all round the same way. Zero, infinity and NaN
// stay in the fraction.
struct Product { fraction: f32, lost: f32, exponent: Wide }

fn wideOfSigned(n: i32) -> Wide { return Wide(u32(n), signOf(u32(n))); }

fn factor(x: f32) -> Product {
    let lift = select(0, 24, abs(x) < 1.0); // for a subnormal, where the backend has them
    let parts = frexp(x * ofBits(u32(127 + lift) << 23u));
    return Product(parts.fract, 0.0, wideOfSigned(parts.exp - lift));
}

// inHalves gives two parts of 12 bits, whose products are exact.
fn inHalves(x: f32) -> vec2f {
    let head = ofBits(bitcast<u32>(x) & 0xfffff000u);
    return vec2f(head, rounded(x - head));
}

fn productError(a: f32, b: f32, product: f32) -> f32 {
    let x = inHalves(a);
    let y = inHalves(b);
    return rounded(rounded(rounded(rounded(x[0] * y[0] - product) + x[0] * y[1]) + x[1] * y[0]) + x[1] * y[1]);
}

fn productStart() -> Product { return Product(1.0, 0.0, Wide()); }
fn productStep(p: Product, x: f32) -> Product { return productMerge(p, factor(x)); }

fn productMerge(a: Product, b: Product) -> Product {
    let rough = rounded(a.fraction * b.fraction);
    let rest = rounded(productError(a.fraction, b.fraction, rough) + (a.fraction * b.lost + a.lost * b.fraction));
    let fraction = select(rounded(rough + rest), rough, rough == 0.0 || isInf(rough));
    let lost = rest - rounded(fraction - rough);
    let isLow = abs(fraction) < 0.5;
    let exponent = wideMerge(wideMerge(a.exponent, b.exponent), wideOfSigned(-i32(isLow)));
    let doubling = select(1.0, 2.0, isLow);
    return Product(fraction * doubling, lost * doubling, exponent);
}

fn product(p: Product) -> f32 { return ldexp(p.fraction, i32(clamp(wideAsFloat(p.exponent), -300.0, 300.0))); }

// Mean holds a sum that is scaled up, so that it cannot become subnormal, and one that is scaled down, so that
// it cannot overflow. The other words give the range of the data, by one integer operation each.
struct Mean { raised: f32, lowered: f32, leastBits: u32, mostBits: u32, mostSigned: i32 }

const raising = 0x1p24;
const lowering = 0x1p-52;

fn meanStart() -> Mean { return Mean(0.0, 0.0, none, 0u, -2147483648); }

fn meanStep(m: Mean, x: f32) -> Mean {
    let bits = bitcast<u32>(x);
    return meanMerge(m, Mean(rounded(x * raising), rounded(x * lowering), bits, bits, i32(bits)));
}

fn meanMerge(a: Mean, b: Mean) -> Mean {
    return Mean(a.raised + b.raised, a.lowered + b.lowered,
        min(a.leastBits, b.leastBits), max(a.mostBits, b.mostBits), max(a.mostSigned, b.mostSigned));
}

fn mean(m: Mean, count: Wide) -> GoodFloat {
    let overflows = isInf(m.raised) || isNan(m.raised);
    let scaled = rounded(select(m.raised, m.lowered, overflows) / wideAsFloat(count));
    let least = ofBits(select(m.leastBits, m.mostBits, i32(m.mostBits) < 0));
    let most = ofBits(select(m.leastBits, u32(m.mostSigned), m.mostSigned >= 0));
    return GoodFloat(clamp(scaled * select(1.0 / raising, 1.0 / lowering, overflows), least, most), isSome(count));
}

// Moments is the Spread of the data times a power of two, which keeps the largest element below 4. No square
// can then overflow, and one that underflows is too small to count. The scale is kept as bits.
struct Moments { scale: u32, spread: Spread }

const bitsOfOne = 0x3f800000u;
const exponentBits = 0x7f800000u;

fn rescaled(m: Moments, scale: u32) -> Spread {
    let ratio = ofBits(u32(max(i32(scale - m.scale + bitsOfOne), 0)));
    let s = m.spread;
    return Spread(s.count, s.pivot * ratio, s.gaps * ratio, s.squares * ratio * ratio);
}

fn momentsStart() -> Moments { return Moments(bitcast<u32>(0x1p126f), spreadStart()); }

// For NaN and infinity the scale is 0, and the scaled element NaN.
fn momentsStep(m: Moments, x: f32) -> Moments {
    let scale = min(m.scale, ~bitcast<u32>(x) & exponentBits);
    return Moments(scale, spreadStep(rescaled(m, scale), x * ofBits(scale)));
}

fn momentsMerge(a: Moments, b: Moments) -> Moments {
    let scale = min(a.scale, b.scale);
    return Moments(scale, spreadMerge(rescaled(a, scale), rescaled(b, scale)));
}

fn unscaled(x: f32, m: Moments) -> f32 { return rounded(rounded(x) * ofBits(2u * bitsOfOne - m.scale)); }

fn variance(m: Moments) -> GoodFloat {
    return GoodFloat(unscaled(unscaled(varianceOf(m.spread), m), m), m.spread.count != 0.0);
}

fn deviation(m: Moments) -> GoodFloat {
    return GoodFloat(unscaled(sqrt(varianceOf(m.spread)), m), m.spread.count != 0.0);
}

// Small values are scaled up, lest a share of one be subnormal.
fn between(low: f32, high: f32, share: Share) -> f32 {
    let isSmall = max(abs(low), abs(high)) < 1.0;
    let scale = select(1.0, 0x1p64, isSmall);
    let mixed = rounded(rounded(low * scale) * share.left + rounded(high * scale) * share.done);
    return clamp(mixed * select(1.0, 0x1p-64, isSmall), low, high);
}

fn wideAs(x: Wide) -> Good { return Good(wideAsFloat(x), true); }
