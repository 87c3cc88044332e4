// For float32 elements.

fn ofBits(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn highest() -> f32 { return ofBits(0x7f800000u); }
fn lowest() -> f32 { return ofBits(0xff800000u); }
fn lastOfAll() -> f32 { return ofBits(0x7fffffffu); }
fn isMissing(x: f32) -> bool { return isNan(x); }
fn gap(x: f32, origin: f32) -> f32 { return rounded(x - origin); }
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

fn productStart() -> f32 { return 1.0; }
fn productStep(a: f32, b: f32) -> f32 { return a * b; }
fn productMerge(a: f32, b: f32) -> f32 { return a * b; }

// The second sum is scaled down, for means whose plain sum overflows.
fn meanStart() -> vec2f { return vec2f(); }
fn meanStep(sums: vec2f, x: f32) -> vec2f { return sums + vec2f(x, x * 0x1p-48); }
fn meanMerge(a: vec2f, b: vec2f) -> vec2f { return a + b; }

fn mean(sums: vec2f, count: Wide) -> GoodFloat {
    let n = wideAsFloat(count);
    return GoodFloat(select(sums.x / n, sums.y / (n * 0x1p-48), isInf(sums.x) || isNan(sums.x)), isSome(count));
}

fn wideAs(x: Wide) -> Good { return Good(wideAsFloat(x), true); }
