// Logarithms of f64, and what is made of them.

// Logarithm is twos * ln2 + log(1 + rest), with twos whole and 1 + rest within a factor sqrt(2) of 1.
// Where the logarithm is not finite, twos is the logarithm and rest is 0.
struct Logarithm { twos: f64, rest: f64 }

// isExtreme finds with one comparison what lies below 2^-1022, or from 2^1022 up. A NaN needs no special care.
fn isExtreme(x: f64) -> bool { return rounded(0x1p1022 - x) * x < 1.0; }

fn nearestExponent(x: f64) -> i32 { return i32(op_exponent(x * sqrt(2.0))); }

fn logarithm(x: f64) -> Logarithm {
    if isExtreme(x) {
        return extremeLogarithm(x);
    }
    let twos = nearestExponent(x);
    return Logarithm(f64(twos), rounded(x * op_power(-twos) - 1.0));
}

fn extremeLogarithm(x: f64) -> Logarithm {
    let shift = select(-64, 64, x > 1.0);
    let scaled = rounded(x * op_power(-shift));
    let twos = nearestExponent(scaled);
    let isFinite = x > 0.0 && x <= largest64;
    let limit = select(select(x, -infinity64(), x == 0.0), notANumber64(), x < 0.0);
    return Logarithm(
        select(limit, f64(twos + shift), isFinite),
        select(0.0, rounded(scaled * op_power(-twos) - 1.0), isFinite),
    );
}

// logarithmOfOnePlus takes its rest from x itself, whose low bits 1 + x has lost.
fn logarithmOfOnePlus(x: f64) -> Logarithm {
    let sum = rounded(1.0 + x);
    if isExtreme(sum) {
        return extremeLogarithm(sum);
    }
    let twos = nearestExponent(sum);
    return Logarithm(f64(twos), rounded(x * op_power(-twos) + rounded(op_power(-twos) - 1.0)));
}

// smallLog1p is good to 5e-17. Its length costs less than the division that would shorten it.
fn smallLog1p(f: f64) -> f64 {
    var p: f64 = -0.028280225085707968;
    p = horner(p, f, 0.0632303707806706, -0.06787290004814388, 0.059743518795485805);
    p = horner(p, f, -0.060412119901154325, 0.06621468962593588, -0.0716023552493467);
    p = horner(p, f, 0.07697723754756287, -0.08332554762070797, 0.09090582544860425);
    p = horner(p, f, -0.10000018031154988, 0.11111122044406091, -0.12499999834742925);
    p = horner(p, f, 0.1428571408663403, -0.16666666666184854, 0.2000000000174724);
    p = horner(p, f, -0.2500000000001295, 0.33333333333328075, -0.4999999999999997);
    return (p * f + 1.0) * f;
}

fn naturalLog(x: Logarithm) -> f64 { return smallLog1p(x.rest) + x.twos * ln2; }

fn log_f64(x: f64) -> f64 { return naturalLog(logarithm(x)); }
fn log1p_f64(x: f64) -> f64 { return keepingZero(naturalLog(logarithmOfOnePlus(rounded(x))), x); }

fn log2_f64(x: f64) -> f64 {
    let parts = logarithm(x);
    return smallLog1p(parts.rest) * log2e + parts.twos;
}

// The long logarithm makes this exact at powers of ten.
fn log10_f64(x: f64) -> f64 {
    const log10eHead = 0x1.bcb7b18p-2;
    const log10eTail = -2.6524694553078553e-9;
    let parts = logarithm(x);
    let exact = longLog(parts);
    let tail = rounded(exact.head * log10eTail + exact.tail * (log10eHead + log10eTail));
    return select(exact.head * log10eHead + tail, parts.twos, isInf(parts.twos));
}

// LogSeries has the terms of log(1 + f) = z + z^3 / 12 + ..., for z = 2f / (2 + f). The first two are exact,
// since they are those of a z with few bits. The third makes up for that, and holds the rest of the series.
struct LogSeries { linear: f64, cubic: f64, rest: f64 }

fn logSeries(f: f64) -> LogSeries {
    let inverse = 1.0 / (2.0 + f);
    let sixth = leading(f * inverse * (1.0 / 3), 16);
    let head = 6.0 * sixth;
    let fHead = leading(f, 26);
    let residual = rounded(rounded(rounded(f - head) * 2.0 - head * fHead) - head * rounded(f - fHead));
    let tail = residual * inverse;
    let z = head + tail;
    let s = z * z; // 1.1e-20
    var p: f64 = 1.0068106984440088e-6;
    p = horner(p, s, 4.045654274434471e-6, 1.8782663858048612e-5, 8.87782438671737e-5);
    p = horner(p, s, 0.00043402778359839225, 0.002232142857038863, 0.012500000000000707);
    let correction = tail * (1.0 + 0.25 * z * head + tail * tail * (1.0 / 12));
    return LogSeries(head, sixth * sixth * sixth * 18.0, rounded(p * s * s * z + correction));
}

// roughLog is a plain f64, and is infinite where the logarithm is.
fn roughLog(x: Logarithm) -> f64 {
    let series = logSeries(x.rest);
    return x.twos * ln2 + series.linear + series.cubic + series.rest;
}

// longLog is good to 62 bits, of which its head has 26.
fn longLog(x: Logarithm) -> DoubleDouble {
    let series = logSeries(x.rest);
    let head = leading(roughLog(x), 26);
    let left = rounded(rounded(rounded(x.twos * ln2Head - head) + series.linear) + series.cubic);
    return DoubleDouble(head, rounded(left + series.rest) + x.twos * ln2Tail);
}

// Past 1e18 the inverse functions are log(2x), and squaring would soon overflow.
fn logOfLarge(near: f64, x: f64) -> f64 {
    let parts = logarithmOfOnePlus(rounded(select(near, x, x > 1e18)));
    return naturalLog(Logarithm(parts.twos + f64(x > 1e18), parts.rest));
}

fn asinh_f64(x: f64) -> f64 {
    let a = abs(x);
    return logOfLarge(a + a * a / (1.0 + sqrt(1.0 + a * a)), a) * sign(x);
}

fn acosh_f64(x: f64) -> f64 {
    let t = rounded(x - 1.0);
    return select(logOfLarge(t + sqrt(t * t + 2.0 * t), x), notANumber64(), x < 1.0);
}

fn atanh_f64(x: f64) -> f64 {
    let a = abs(x);
    return 0.5 * naturalLog(logarithmOfOnePlus(rounded(2.0 * a / (1.0 - a)))) * sign(x);
}
