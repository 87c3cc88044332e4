// For floats. F is then T.

const signBit = K(1) << topBit;

fn ofBits(bits: K) -> T { return bitcast<T>(bits); }
fn highest() -> T { return ofBits(exponentBits); }
fn lowest() -> T { return ofBits(exponentBits | signBit); }
fn lastOfAll() -> T { return ofBits(~signBit); }
fn isMissing(x: T) -> bool { return isNan(x); }
fn offset(x: T, origin: T) -> T { return rounded(x - origin); }
fn gap(x: T, origin: T) -> T { return offset(x, origin); }
fn apart(a: T, b: T) -> T { return abs(a - b); }
fn floatSum(x: T, more: T) -> T { return x + more; }
fn moved(x: T, by: T) -> T { return rounded(x + by); }
fn ofSigned(x: i64) -> Good { return Good(T(x), true); }

// keyOf orders floats with NaN last, and ofKey undoes it. In ascending, equal floats have equal keys.
fn signOf(bits: K) -> K { return K(Signed(bits) >> topBit); }
fn keyOfBits(bits: K) -> K { return bits ^ (signOf(bits) | signBit); }
fn keyOf(x: T) -> K { return keyOfBits(bitcast<K>(x) & select(lastKey, ~signBit, hasNaNBits(x))); }
fn ofKey(key: K) -> T { return bitcast<T>(key ^ (signOf(~key) | signBit)); }

fn ascending(x: T) -> K {
    let bits = bitcast<K>(x);
    return select(keyOfBits(select(bits, K(0), bits == signBit)), lastKey, hasNaNBits(x));
}

fn sumStart() -> T { return 0.0; }
fn sumStep(a: T, b: T) -> T { return a + b; }
fn sumMerge(a: T, b: T) -> T { return a + b; }

// A Run is the sum of the latest elements that have one key. That is none for no element.
struct Run { sum: T, key: u32 }

fn runSumStart() -> Run { return Run(0.0, none); }
fn runSumStep(a: Run, x: T, key: u32) -> Run { return Run(select(x, a.sum + x, a.key == key), key); }

fn runSumMerge(a: Run, b: Run) -> Run {
    if b.key == none { return a; }
    return runSumStep(a, b.sum, b.key);
}

// The mean of a group comes from its sum or, where that has overflowed, from one that is scaled down.
fn lowered(x: T) -> T { return rounded(x * lowering); }

fn meanOfSum(sum: T, count: u64) -> T { return sum / roughly(count); }

fn meanOfSums(sum: T, lowered: T, count: u64) -> T {
    let raised = clamp(rounded(lowered / roughly(count)) * (1.0 / lowering), lowestFinite(), -lowestFinite());
    return select(select(raised, lowered, isInf(lowered)), meanOfSum(sum, count), abs(sum) < highest());
}

// Compensated is a sum with what rounding has taken from it, so that any number can be added in a row.
struct Compensated { sum: T, lost: T }

fn compensated(x: T) -> Compensated { return Compensated(x, 0.0); }
fn compensatedSum(c: Compensated) -> T { return select(c.sum + c.lost, c.sum, isInf(c.sum)); }

fn compensatedMerge(a: Compensated, b: Compensated) -> Compensated {
    let sum = rounded(a.sum + b.sum);
    let fromB = rounded(sum - a.sum);
    let lost = rounded(a.sum - rounded(sum - fromB)) + rounded(b.sum - fromB);
    return Compensated(sum, a.lost + b.lost + lost);
}

// Product is a fraction times a power of two, whose exponent no number of factors can overflow. Lost is what
// rounding has taken from the fraction: equal factors would all round the same way. Zero, infinity and NaN
// stay in the fraction.
struct Product { fraction: T, lost: T, exponent: i64 }

fn factor(x: T) -> Product {
    let isSmall = abs(x) < 1.0; // and perhaps subnormal, where the backend has those
    let parts = frexp(x * select(T(1), T(0x1p64), isSmall));
    return Product(parts.fract, 0.0, i64(parts.exp - select(0, 64, isSmall)));
}

// productError multiplies halves of the digits, which is exact.
fn productError(a: T, b: T, product: T) -> T {
    let x = vec2(leadingDigits(a), rounded(a - leadingDigits(a)));
    let y = vec2(leadingDigits(b), rounded(b - leadingDigits(b)));
    return rounded(rounded(rounded(rounded(x[0] * y[0] - product) + x[0] * y[1]) + x[1] * y[0]) + x[1] * y[1]);
}

fn productStart() -> Product { return Product(1.0, 0.0, i64(0)); }
fn productStep(p: Product, x: T) -> Product { return productMerge(p, factor(x)); }

fn productMerge(a: Product, b: Product) -> Product {
    let rough = rounded(a.fraction * b.fraction);
    let rest = rounded(productError(a.fraction, b.fraction, rough) + (a.fraction * b.lost + a.lost * b.fraction));
    let fraction = select(rounded(rough + rest), rough, rough == 0.0 || isInf(rough));
    let lost = rest - rounded(fraction - rough);
    let isLow = abs(fraction) < 0.5;
    let doubling = select(T(1), T(2), isLow);
    return Product(fraction * doubling, lost * doubling, a.exponent + b.exponent + i64(-i32(isLow)));
}

fn product(p: Product) -> T { return ldexp(p.fraction, i32(clamp(p.exponent, i64(-3000), i64(3000)))); }

// Mean holds a sum that is scaled up, so that it cannot become subnormal, and one that is scaled down, so that
// it cannot overflow.
struct Mean { raised: T, lowered: T, range: Range }

const lowering = 0x1p-52;

fn meanStart() -> Mean { return Mean(0.0, 0.0, rangeStart()); }

fn meanStep(m: Mean, x: T) -> Mean {
    return meanMerge(m, Mean(rounded(x * raising), rounded(x * lowering), rangeOf(x)));
}

fn meanMerge(a: Mean, b: Mean) -> Mean {
    return Mean(a.raised + b.raised, a.lowered + b.lowered, rangeMerge(a.range, b.range));
}

// As readings, it scales a plain sum. Only where that is not finite, or all elements are tiny, it scales each.
struct PlainSum { sum: T, range: Range }
struct Doubted { mean: Mean, isInDoubt: u32 }

fn plainSumStep(s: PlainSum, x: T) -> PlainSum { return PlainSum(s.sum + x, rangeMerge(s.range, rangeOf(x))); }

fn plainSumEnd(s: PlainSum, count: u32) -> Doubted {
    let size = max(abs(leastOf(s.range)), abs(mostOf(s.range)));
    let isInDoubt = !(abs(s.sum) < highest()) || (size > 0.0 && size < tiny);
    return Doubted(Mean(s.sum * raising, s.sum * lowering, s.range), u32(isInDoubt));
}

fn scaledSumsStep(sums: vec2<T>, d: Doubted, x: T) -> vec2<T> {
    return sums + vec2(rounded(x * raising), rounded(x * lowering));
}

fn scaledSumsEnd(sums: vec2<T>, d: Doubted, count: u32) -> Mean {
    let chosen = select(vec2(d.mean.raised, d.mean.lowered), sums, d.isInDoubt != 0u);
    return Mean(chosen.x, chosen.y, d.mean.range);
}

fn mean(m: Mean, count: u64) -> GoodFloat {
    let overflows = isInf(m.raised) || isNan(m.raised);
    let scaled = rounded(select(m.raised, m.lowered, overflows) / roughly(count));
    let unscaled = scaled * select(T(1.0 / raising), T(1.0 / lowering), overflows);
    return GoodFloat(clamp(unscaled, leastOf(m.range), mostOf(m.range)), isSome(count));
}

// Moments is the Spread of the data times a power of two, which falls as larger elements come. No square
// can then overflow, and one that underflows is too small to count.
struct Moments { scale: Scale, spread: Spread }

fn rescaled(m: Moments, scale: Scale) -> Spread {
    let ratio = ratioOf(scale, m.scale);
    let s = m.spread;
    return Spread(s.count, s.pivot * ratio, s.gaps * ratio, s.squares * ratio * ratio);
}

fn momentsStart() -> Moments { return Moments(largestScale(), spreadStart()); }

fn momentsStep(m: Moments, x: T) -> Moments {
    let scale = min(m.scale, scaleFor(x));
    return Moments(scale, spreadStep(rescaled(m, scale), x * factorOf(scale)));
}

fn momentsMerge(a: Moments, b: Moments) -> Moments {
    let scale = min(a.scale, b.scale);
    return Moments(scale, spreadMerge(rescaled(a, scale), rescaled(b, scale)));
}

// As readings, it finds the scale, then the mean by the gaps to one element, and then the gaps to that mean.
// The origin is negated, so that a gap is one multiply-add.
struct Frame { scale: Scale, factor: T, origin: T }
struct Gaps { sum: T, squares: T }

fn gapIn(f: Frame, x: T) -> T { return rounded(x * f.factor + f.origin); }
fn extentStep(r: Range, x: T) -> Range { return rangeMerge(r, rangeOf(x)); }

fn extentEnd(r: Range, count: u32) -> Frame {
    let scale = min(largestScale(), min(scaleFor(leastOf(r)), scaleFor(mostOf(r))));
    return Frame(scale, factorOf(scale), -leastOf(r) * factorOf(scale));
}

fn driftStep(sum: T, f: Frame, x: T) -> T { return sum + gapIn(f, x); }
fn driftEnd(sum: T, f: Frame, count: u32) -> Frame { return Frame(f.scale, f.factor, f.origin - sum / T(i32(count))); }

fn scatterStep(g: Gaps, f: Frame, x: T) -> Gaps {
    let d = gapIn(f, x);
    return Gaps(g.sum + d, g.squares + d * d);
}

fn scatterEnd(g: Gaps, f: Frame, count: u32) -> Moments {
    return Moments(f.scale, Spread(T(i32(count)), -f.origin, g.sum, g.squares));
}

fn unscaled(x: T, m: Moments) -> T { return rounded(rounded(x) * inverseOf(m.scale)); }

fn variance(m: Moments) -> GoodFloat {
    return GoodFloat(unscaled(unscaled(varianceOf(m.spread), m), m), m.spread.count != 0.0);
}

fn deviation(m: Moments) -> GoodFloat {
    return GoodFloat(unscaled(sqrt(varianceOf(m.spread)), m), m.spread.count != 0.0);
}

// Small values are scaled up, lest a share of one be subnormal.
fn between(low: T, high: T, share: Share) -> T {
    let isSmall = max(abs(low), abs(high)) < 1.0;
    let scale = select(T(1), T(0x1p64), isSmall);
    let mixed = rounded(rounded(low * scale) * share.left + rounded(high * scale) * share.done);
    return clamp(mixed * select(T(1), T(0x1p-64), isSmall), low, high);
}
