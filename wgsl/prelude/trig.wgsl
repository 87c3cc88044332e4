// Circular functions and their inverses.

// Angle is quarter right angles and a rest of at most about pi / 4.
struct Angle { quarters: u32, rest: f32 }

fn reduced(x: f32) -> Angle {
    let a = op_pin(abs(x));
    if a > 6000.0 {
        return reducedExactly(a);
    }
    // pi / 2 in parts of 12 bits, whose products with k are exact.
    let k = round(a * (2.0 / pi));
    let rest = op_pin(op_pin(op_pin(a - k * 0x1.922p0) + k * 0x1.2aep-18) + k * 0x1.deap-31);
    return Angle(op_ftos(k), rest - k * 6.223372171896613e-14);
}

// twoOverPi holds the bits of 2 / pi, after a word of zeros for small arguments.
const twoOverPi = array<u32, 8>(0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab);

// wordOfTwoOverPi returns word n + skip, for n from 0 to 4.
fn wordOfTwoOverPi(n: u32, skip: u32) -> u32 {
    let low = select(twoOverPi[skip], twoOverPi[skip + 1u], n == 1u);
    let high = select(twoOverPi[skip + 2u], twoOverPi[skip + 3u], n == 3u);
    return select(select(low, high, n >= 2u), twoOverPi[skip + 4u], n == 4u);
}

fn bitsOfTwoOverPi(start: u32, skip: u32) -> u32 {
    let n = start >> 5u;
    return (wordOfTwoOverPi(n, skip) << start) | ((wordOfTwoOverPi(n, skip + 1u) >> 1u) >> ~start);
}

// highProduct is the high word of a * b, for a below 2^24.
fn highProduct(a: u32, b: u32) -> u32 {
    let low = (a & 0xffffu) * (b >> 16u) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let middle = (a >> 16u) * (b & 0xffffu) + (low & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (low >> 16u) + (middle >> 16u);
}

// reducedExactly multiplies by just those bits of 2 / pi that bear on the product mod 4, as Payne and Hanek do.
fn reducedExactly(a: f32) -> Angle {
    let m = significand(a);
    let start = exponentField(a) - 120u;
    let second = bitsOfTwoOverPi(start, 1u);
    let low = m * second + highProduct(m, bitsOfTwoOverPi(start, 2u));
    let high = m * bitsOfTwoOverPi(start, 0u) + highProduct(m, second) + u32(low < m * second);
    let quarters = (high + (1u << 29u)) >> 30u;
    let head = op_pin(f32(i32(high - (quarters << 30u))) + f32(low >> 16u) * 0x1p-16);
    let rest = (head + f32(low & 0xffffu) * 0x1p-32) * (pi * 0x1p-31);
    return Angle(quarters, select(rest, notANumber(), isInf(a)));
}

fn sineSeries(r: f32) -> f32 {
    let s = r * r;
    return r + r * s * (-1.0 / 6 + s * (1.0 / 120 + s * (-1.0 / 5040)));
}

fn cosineSeries(r: f32) -> f32 {
    let s = r * r;
    return 1.0 + s * (-0.5 + s * (1.0 / 24 + s * (-1.0 / 720 + s * (1.0 / 40320))));
}

fn sine(quarters: u32, rest: f32) -> f32 {
    let size = select(cosineSeries(rest), sineSeries(rest), (quarters & 1u) == 0u);
    return flipBy(size, op_frombits(quarters << 30u));
}

fn sin_f32(x: f32) -> f32 {
    let angle = reduced(x);
    return flipBy(sine(angle.quarters, angle.rest), x);
}

fn cos_f32(x: f32) -> f32 {
    let angle = reduced(x);
    return sine(angle.quarters + 1u, angle.rest);
}

fn tan_f32(x: f32) -> f32 {
    let angle = reduced(x);
    return flipBy(sine(angle.quarters, angle.rest) / sine(angle.quarters + 1u, angle.rest), x);
}

fn atan2_f32(y: f32, x: f32) -> f32 {
    let low = min(abs(x), abs(y));
    let high = max(abs(x), abs(y));
    let t = select(select(low / high, 1.0, low == high), 0.0, high == 0.0);
    let s = t * t; // a minimax fit, within 7e-7
    let tail = 0.0853025588 + s * (-0.0382181131 + s * 0.00824946606);
    let octant = t + t * s * (-0.333288419 + s * (0.199028464 + s * (-0.13567514 + s * tail)));
    let quadrant = select(octant, pi / 2 - octant, abs(y) > abs(x));
    return flipBy(select(quadrant, pi - quadrant, op_bits(x) >= signBit), y);
}

fn cosineOfArcsine(x: f32) -> f32 { return sqrt(op_pin(1.0 - x) * op_pin(1.0 + x)); }

fn atan_f32(x: f32) -> f32 { return atan2(x, 1.0); }
fn asin_f32(x: f32) -> f32 { return atan2(x, cosineOfArcsine(x)); }
fn acos_f32(x: f32) -> f32 { return atan2(cosineOfArcsine(x), x); }
