// For float64 elements. Only sorting reaches for their bits, which is slow on some GPUs.

const exponentBits = u64(0x7ff) << 52u;
const raising = 0x1p53;
const tiny = 0x1p-940; // beside more than that, the subnormals of a whole leaf do not count

fn lowestFinite() -> f64 { return -0x1.fffffffffffffp1023; }
fn hasNaNBits(x: f64) -> bool { return (bitcast<u64>(x) & ~signBit) > exponentBits; }

// leadingDigits is for a fraction, which no factor of 2^27 makes overflow.
fn leadingDigits(x: f64) -> f64 {
    let spread = rounded(x * (0x1p27 + 1.0));
    return rounded(spread - rounded(spread - x));
}

alias Edge = f64;

fn isBelow(x: f64, edge: Edge) -> bool { return x < edge; }

struct Range { least: f64, most: f64 }

fn rangeStart() -> Range { return Range(highest(), lowest()); }
fn rangeOf(x: f64) -> Range { return Range(x, x); }
fn rangeMerge(a: Range, b: Range) -> Range { return Range(min(a.least, b.least), max(a.most, b.most)); }
fn leastOf(r: Range) -> f64 { return r.least; }
fn mostOf(r: Range) -> f64 { return r.most; }

// Three scales are enough: 2^-600, 1 and 2^600, which are numbered from -1.
alias Scale = i32;

fn largestScale() -> Scale { return 1; }
fn scaleFor(x: f64) -> Scale { return select(i32(abs(x) < 0x1p-400), -1, abs(x) > 0x1p400); }
fn factorOf(scale: Scale) -> f64 { return select(select(f64(1), f64(0x1p600), scale > 0), f64(0x1p-600), scale < 0); }
fn inverseOf(scale: Scale) -> f64 { return factorOf(-scale); }

fn ratioOf(scale: Scale, before: Scale) -> f64 {
    return select(select(f64(0), f64(0x1p-600), before - scale == 1), f64(1), before == scale);
}

struct GoodSingle { value: f32, ok: bool }

fn asFloat32(x: f64) -> GoodSingle { return GoodSingle(f32(x), !isInf(f32(x)) || isInf(x)); }

// asOddFloat32 sets the last bit of what it has rounded, so that rounding that further is as rounding once.
fn asOddFloat32(x: f64) -> GoodSingle {
    let near = asFloat32(x);
    let size = abs(f64(rounded(near.value)));
    let below = bitcast<u32>(near.value) - u32(abs(x) < size);
    return GoodSingle(bitcast<f32>(below | u32(abs(x) < size || abs(x) > size)), near.ok);
}
