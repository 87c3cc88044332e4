// Taking an f64 apart, without its bits: some GPUs cannot reach them.

const smallestNormal64 = 0x1p-1022;
const largest64 = 0x1.fffffffffffffp1023;

fn infinity64() -> f64 { return f64(op_frombits(0x7f800000u)); }
fn notANumber64() -> f64 { return f64(notANumber()); }
fn isNormal64(x: f64) -> bool { return abs(x) >= smallestNormal64 && abs(x) <= largest64; }

// horner takes three more steps through a polynomial in x, from its highest coefficient down.
// The polynomials for f64 are minimax fits, with the relative error in the result that each comment gives.
fn horner(p: f64, x: f64, a: f64, b: f64, c: f64) -> f64 { return ((p * x + a) * x + b) * x + c; }

// keepingZero is y, but x where that is a zero: a sum loses its sign.
fn keepingZero(y: f64, x: f64) -> f64 { return select(y, x, x == 0.0); }

// leading rounds x to so many significant bits. A product is exact if its factors have 53 between them.
fn leading(x: f64, bits: i32) -> f64 {
    let large = rounded(x * op_power(53 - bits));
    return rounded(rounded(x + large) - large);
}

// DoubleDouble is the sum of a short head and a far smaller tail.
struct DoubleDouble { head: f64, tail: f64 }

fn modfWholeF64(x: f64) -> f64 { return trunc(x); }
fn modfFractF64(x: f64) -> f64 { return rounded(abs(x) - floor(abs(x))) * sign(x); }

fn frexpExpF64(x: f64) -> i32 { return select(0, i32(op_exponent(x)) + 1, isNormal64(x)); }
fn frexpFractF64(x: f64) -> f64 {
    return select(x, rounded(x * op_power(1 - i32(op_exponent(x)))) * 0.25, isNormal64(x));
}

fn ldexp_f64(x: f64, n: i32) -> f64 {
    let first = clamp(n, -1022, 1023);
    let second = clamp(n - first, -1022, 1023);
    let third = clamp(n - first - second, -1022, 1023);
    return rounded(rounded(x * op_power(first)) * op_power(second)) * op_power(third);
}

// remainderF64 is exact, and has the sign of x.
fn remainderF64(x: f64, y: f64) -> f64 {
    let a = rounded(abs(x));
    let b = rounded(abs(y));
    var r: f64;
    if a < b * 0x1p24 && b > 1e-280 && b < 1e280 {
        r = positiveRemainder(nearestRemainder(a, b), b);
    } else {
        r = select(notANumber64(), longRemainder64(a, b), a <= largest64 && b >= smallestNormal64);
    }
    return select(r * sign(x), x, a < b);
}

// nearestRemainder takes from a the nearest multiple of b, exactly if the quotient is below 2^25.
fn nearestRemainder(a: f64, b: f64) -> f64 {
    let q = round(a / b);
    let head = leading(b, 27);
    return rounded(rounded(a - q * head) - q * rounded(b - head));
}

fn positiveRemainder(r: f64, b: f64) -> f64 { return select(r, r + b, r < 0.0); }

// longRemainder64 does long division, 24 bits at a time.
fn longRemainder64(a: f64, b: f64) -> f64 {
    let divisor = frexp(b);
    var left = frexp(a).exp - divisor.exp;
    var r = nearestRemainder(frexp(a).fract, divisor.fract);
    for (var turn = 0; turn < 86; turn++) {
        if left <= 0 { break; }
        r = nearestRemainder(r * op_power(min(left, 24)), divisor.fract);
        left -= 24;
    }
    return ldexp(positiveRemainder(r, divisor.fract), divisor.exp);
}
