// Circular functions of f64, and their inverses.

// Angle64 is quarter right angles and a rest of at most about pi / 4.
struct Angle64 { quarters: u32, rest: f64 }

// These parts of pi / 2 have exact products with a number of 24 bits. The second ends where an angle's bits do.
const halfPiHead = 0x1.921fb54p0;
const halfPiSecond = 0x1.10b462p-30;
const halfPiThird = -0x1.cb3b39ap-55;
const halfPiFourth = 1.6446256936324258e-26;

fn reduced64(angle: f64) -> Angle64 {
    let x = rounded(angle);
    if abs(x) > 0x1p24 {
        return reducedExactly64(x);
    }
    let k = round(x * (2.0 / pi));
    let rest = rounded(rounded(rounded(x - k * halfPiHead) - k * halfPiSecond) - k * halfPiThird);
    return Angle64(op_ftos(k), rest - k * halfPiFourth);
}

// longTwoOverPi holds the bits of 2 / pi, after a word of zeros for small arguments.
const longTwoOverPi = array<vec4u, 10>(
    vec4u(0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1), vec4u(0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab),
    vec4u(0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea), vec4u(0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5),
    vec4u(0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639), vec4u(0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff),
    vec4u(0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf), vec4u(0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7),
    vec4u(0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1), vec4u(0x1f8d5d08, 0x56033046, 0xfc7b6bab, 0xf0cfbc20),
);

// quadOfTwoOverPi returns element n + skip, for n below 8.
fn quadOfTwoOverPi(n: u32, skip: u32) -> vec4u {
    return select(nearQuadOfTwoOverPi(n, skip), nearQuadOfTwoOverPi(n, skip + 4u), (n & 4u) != 0u);
}

fn nearQuadOfTwoOverPi(n: u32, skip: u32) -> vec4u {
    let low = select(longTwoOverPi[skip], longTwoOverPi[skip + 1u], (n & 1u) != 0u);
    let high = select(longTwoOverPi[skip + 2u], longTwoOverPi[skip + 3u], (n & 1u) != 0u);
    return select(low, high, (n & 2u) != 0u);
}

// shiftedQuad returns the 128 bits of a and b that begin at bit start mod 128.
fn shiftedQuad(a: vec4u, b: vec4u, start: u32) -> vec4u {
    let byTwo = (start & 64u) != 0u;
    let byOne = (start & 32u) != 0u;
    let front = select(a, vec4u(a.zw, b.xy), byTwo);
    let back = select(b.xy, b.zw, byTwo);
    let words = select(front, vec4u(front.yzw, back.x), byOne);
    let next = vec4u(words.yzw, select(back.x, back.y, byOne));
    return (words << vec4u(start)) | ((next >> vec4u(1u)) >> vec4u(~start));
}

// reducedExactly64 multiplies by just those bits of 2 / pi that bear on the product mod 4, as Payne and Hanek do.
fn reducedExactly64(x: f64) -> Angle64 {
    let highWithFraction = rounded(abs(x) * op_power(20u - op_exponent(x)));
    let high = op_ftos(highWithFraction);
    let low = u32(fract(highWithFraction) * 0x1p32);
    let start = op_exponent(x) - 22u;
    let middle = quadOfTwoOverPi(start >> 7u, 1u);
    let first = shiftedQuad(quadOfTwoOverPi(start >> 7u, 0u), middle, start);
    let last = shiftedQuad(middle, quadOfTwoOverPi(start >> 7u, 2u), start);
    let second = vec4u(first.yzw, last.x);
    let third = vec4u(first.zw, last.xy);

    // The four columns of the long multiplication. Their sums are exact in f64, so nothing is carried.
    let ofLow = vec4<f64>(low * first) + vec4<f64>(op_mulhigh(vec4u(low), second));
    let ofHigh = vec4<f64>(high * second) + vec4<f64>(op_mulhigh(vec4u(high), third));
    let columns = (ofLow + ofHigh) * vec4<f64>(0x1p-30, 0x1p-62, 0x1p-94, 0x1p-126);

    let coarse = round((columns.x + columns.y) * 0x1p24) * 0x1p-24;
    let head = rounded(coarse - round(coarse));
    let tail = rounded(rounded(rounded(columns.x - coarse) + columns.y) + columns.z) + columns.w;
    let rest = head * halfPiHead + rounded(head * (halfPiSecond + halfPiThird) + tail * (pi / 2));
    return Angle64(op_ftos(round(coarse) * sign(x)), select(rounded(rest) * sign(x), notANumber64(), isInf(x)));
}

fn smallSin(r: f64) -> f64 {
    let s = r * r; // 4e-18
    var p: f64 = (1.5895961747254364e-10 * s - 2.505074258562408e-8) * s + 2.755731358360999e-6;
    p = horner(p, s, -0.00019841269829461232, 0.00833333333332192, -0.1666666666666663);
    return p * s * r + r;
}

fn smallCos(r: f64) -> f64 {
    let s = r * r; // 6e-20
    var p: f64 = -1.1357969453661687e-11;
    p = horner(p, s, 2.0875688857674445e-9, -2.755731408151964e-7, 2.4801587288469648e-5);
    p = horner(p, s, -0.0013888888888872349, 0.04166666666666659, -0.5);
    return p * s + 1.0;
}

fn smallTan(r: f64) -> f64 {
    let s = r * r; // 1.2e-17
    var p: f64 = 2.0848680070221797e-5 * s - 4.481544203970179e-5;
    p = horner(p, s, 8.93380383763881e-5, -2.6260384602130206e-5, 0.00013643506824591127);
    p = horner(p, s, 0.00022242449279935816, 0.000595049259245659, 0.0014547617423528653);
    p = horner(p, s, 0.003592288439501721, 0.00886321923735772, 0.021869489603624188);
    p = horner(p, s, 0.053968253926902056, 0.13333333333414105, 0.3333333333333278);
    return p * s * r + r;
}

fn sine64(quarters: u32, rest: f64) -> f64 {
    let size = select(smallCos(rest), smallSin(rest), (quarters & 1u) == 0u);
    return select(-size, size, (quarters & 2u) == 0u);
}

fn sin_f64(x: f64) -> f64 {
    let angle = reduced64(x);
    return keepingZero(sine64(angle.quarters, angle.rest), x);
}

fn cos_f64(x: f64) -> f64 {
    let angle = reduced64(x);
    return sine64(angle.quarters + 1u, angle.rest);
}

fn tan_f64(x: f64) -> f64 {
    let angle = reduced64(x);
    let t = smallTan(angle.rest);
    return keepingZero(select(-1.0 / t, t, (angle.quarters & 1u) == 0u), x);
}

// smallAtan takes a t from 0 to 1.
fn smallAtan(t: f64) -> f64 {
    let s = t * t; // 5e-18
    var p: f64 = 1.3209243001032696e-5 * s - 0.00015200123633303972;
    p = horner(p, s, 0.0008305769747574002, -0.0028827841181152405, 0.007192301685274888);
    p = horner(p, s, -0.013894537030346439, 0.021978350067118586, -0.029898463054279636);
    p = horner(p, s, 0.03663843294748466, -0.042190039625832794, 0.04722253551634393);
    p = horner(p, s, -0.052534976669928256, 0.05880522946565857, -0.06666403203738551);
    p = horner(p, s, 0.07692279729564411, -0.09090906993053643, 0.11111111006427443);
    p = horner(p, s, -0.1428571428255317, 0.1999999999995104, -0.33333333333333065);
    return rounded(p * s * t + t);
}

fn atan2_f64(y: f64, x: f64) -> f64 {
    let low = min(abs(x), abs(y));
    var slope = low / max(abs(x), abs(y));
    var isLeft = x < 0.0;
    var isBelow = y < 0.0;
    if low == 0.0 || isInf(low) {
        slope = min(low, 1.0);
        isLeft = hasMinus(x);
        isBelow = hasMinus(y);
    }
    let octant = smallAtan(slope);
    let quadrant = select(octant, pi / 2 - octant, abs(y) > abs(x));
    let size = select(quadrant, pi - quadrant, isLeft);
    return select(size, -size, isBelow);
}

fn atan_f64(x: f64) -> f64 {
    let isSteep = abs(x) > 1.0;
    let octant = smallAtan(select(abs(x), 1.0 / abs(x), isSteep));
    return select(octant, pi / 2 - octant, isSteep) * sign(x);
}

// foldedAsin is asin(abs(x)) up to 0.5, and acos(abs(x)) / 2 beyond.
fn foldedAsin(x: f64) -> f64 {
    let isFolded = abs(x) > 0.5;
    let s = select(x * x, rounded(0.5 - 0.5 * abs(x)), isFolded); // 1.5e-17
    let t = select(abs(x), sqrt(s), isFolded);
    var p: f64 = (0.031910546462387286 * s - 0.016221749573636333) * s + 0.019526685406787272;
    p = horner(p, s, 0.0065285426846932075, 0.012169084071245406, 0.013885254057261053);
    p = horner(p, s, 0.017359703007341663, 0.02237175815437992, 0.03038195913342765);
    p = horner(p, s, 0.044642856828383516, 0.07500000000337011, 0.16666666666665408);
    return rounded(p * s * t + t);
}

fn asin_f64(x: f64) -> f64 {
    let angle = foldedAsin(x);
    return select(angle, pi / 2 - 2.0 * angle, abs(x) > 0.5) * sign(x);
}

fn acos_f64(x: f64) -> f64 {
    let angle = foldedAsin(x);
    let far = select(2.0 * angle, pi - 2.0 * angle, x < 0.0);
    return select(pi / 2 - select(angle, -angle, x < 0.0), far, abs(x) > 0.5);
}
