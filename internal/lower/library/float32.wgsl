// For float32 elements, whose bits are cheap to reach.

const exponentBits = 0x7f800000u;
const raising = 0x1p24;
const tiny = 0x1p-80; // beside more than that, the subnormals of a whole leaf do not count

fn lowestFinite() -> f32 { return -0x1.fffffep127; }
fn hasNaNBits(x: f32) -> bool { return isNan(x); }
fn leadingDigits(x: f32) -> f32 { return ofBits(bitcast<u32>(x) & 0xfffff000u); }

// The edges of bins are keys, which tell subnormals apart.
alias Edge = u32;

fn isBelow(x: f32, edge: Edge) -> bool { return ascending(x) < edge; }

// Range gives the least and the greatest element by one integer operation for each word.
struct Range { leastBits: u32, mostBits: u32, mostSigned: i32 }

fn rangeStart() -> Range { return Range(none, 0u, -2147483648); }
fn rangeOf(x: f32) -> Range { return Range(bitcast<u32>(x), bitcast<u32>(x), bitcast<i32>(x)); }
fn leastOf(r: Range) -> f32 { return ofBits(select(r.leastBits, r.mostBits, i32(r.mostBits) < 0)); }
fn mostOf(r: Range) -> f32 { return ofBits(select(r.leastBits, u32(r.mostSigned), r.mostSigned >= 0)); }

fn rangeMerge(a: Range, b: Range) -> Range {
    return Range(min(a.leastBits, b.leastBits), max(a.mostBits, b.mostBits), max(a.mostSigned, b.mostSigned));
}

// A scale is the bits of the power of two that keeps the largest element below 4. For NaN and infinity it is 0.
alias Scale = u32;

const bitsOfOne = 0x3f800000u;

fn largestScale() -> Scale { return bitcast<u32>(0x1p126f); }
fn scaleFor(x: f32) -> Scale { return ~bitcast<u32>(x) & exponentBits; }
fn factorOf(scale: Scale) -> f32 { return ofBits(scale); }
fn inverseOf(scale: Scale) -> f32 { return ofBits(2u * bitsOfOne - scale); }
fn ratioOf(scale: Scale, before: Scale) -> f32 { return ofBits(u32(max(i32(scale - before + bitsOfOne), 0))); }

// Where float64 is cheap, it has the digits for a product of float32s, and is seldom near the ends of its range.
struct WideProduct { fraction: f64, exponent: f64 }

fn wideProductStart() -> WideProduct { return WideProduct(1.0, 0.0); }
fn wideProductStep(p: WideProduct, x: f32) -> WideProduct { return centred(p.fraction * f64(x), p.exponent); }

fn wideProductMerge(a: WideProduct, b: WideProduct) -> WideProduct {
    return centred(a.fraction * b.fraction, a.exponent + b.exponent);
}

// centred brings a fraction 400 binary places nearer to 1, if it is further.
fn centred(fraction: f64, exponent: f64) -> WideProduct {
    let biased = highWord(bitcast<u64>(fraction)) << 1u;
    if biased - ((1023u - 400u) << 21u) >= (800u << 21u) {
        let isLarge = abs(fraction) > 1.0;
        let factor = select(f64(0x1p400), f64(0x1p-400), isLarge);
        return WideProduct(fraction * factor, exponent + select(f64(-400), f64(400), isLarge));
    }
    return WideProduct(fraction, exponent);
}

fn productOfWide(p: WideProduct) -> Product {
    let parts = frexp(p.fraction);
    let fraction = rounded(f32(parts.fract));
    return Product(fraction, f32(parts.fract - f64(fraction)), i64(p.exponent) + i64(parts.exp));
}

// Rounding to 16 bits. Halves go to the even neighbour.
fn asFloat16(x: f32) -> Good { return Good(quantizeToF16(x), !isFiniteFrom(x, 65520.0)); }
fn bitsOfFloat16(x: f32) -> u32 { return pack2x16float(vec2f(x, 0.0)); }
fn bitsOfBFloat16(x: f32) -> u32 { return bitcast<u32>(x) >> 16u; }

fn asBFloat16(x: f32) -> Good {
    let bits = bitcast<u32>(x);
    let nearest = (bits + 0x7fffu + ((bits >> 16u) & 1u)) & 0xffff0000u;
    return Good(ofBits(select(nearest, 0x7fc00000u, isNan(x))), !isFiniteFrom(x, 0x1.ffp127));
}

fn isFiniteFrom(x: f32, least: f32) -> bool {
    return bitcast<u32>(abs(x)) - bitcast<u32>(least) < exponentBits - bitcast<u32>(least);
}
