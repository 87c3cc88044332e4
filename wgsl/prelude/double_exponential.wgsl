// Exponentials of f64, and what is made of them.

// ln2Head has 40 bits, so that its product with any exponent is exact.
const ln2Head = 0x1.62e42fefa2p-1;
const ln2Tail = 7.371002565167799e-13;

// Exponential is 2^twos * exp(rest), with twos whole and rest at most about ln2 / 2.
struct Exponential { twos: f64, rest: f64 }

fn exponential(x: f64) -> Exponential {
    let twos = round(x * log2e);
    return Exponential(twos, rounded(x - twos * ln2Head) - twos * ln2Tail);
}

// restOfSum is what is left of a sum without so many times ln2.
fn restOfSum(x: DoubleDouble, twos: f64) -> f64 {
    return rounded(x.head - twos * ln2Head) + rounded(x.tail - twos * ln2Tail);
}

// expCurve is (exp(r) - 1 - r) / r^2, to 2e-17.
fn expCurve(r: f64) -> f64 {
    var p: f64 = 2.5061056022954222e-8;
    p = horner(p, r, 2.7626365536537945e-7, 2.7557385324566225e-6, 2.4801504374694383e-5);
    p = horner(p, r, 0.0001984126974289419, 0.001388888893241427, 0.00833333333337905);
    p = horner(p, r, 0.041666666666573586, 0.16666666666666605, 0.5000000000000006);
    return p;
}

fn smallExp(r: f64) -> f64 { return (expCurve(r) * r + 1.0) * r + 1.0; }
fn smallExpm1(r: f64) -> f64 { return expCurve(r) * r * r + r; }

// timesTwoTo scales x, which is near 1. Where twos is far out of range, x can be anything.
fn timesTwoTo(x: f64, twos: f64) -> f64 {
    if abs(twos) > 1022.0 {
        let limited = clamp(twos, -1100.0, 1100.0);
        let n = i32(op_ftos(limited));
        return rounded(select(1.0, x, limited == twos) * op_power(n >> 1u)) * op_power(n - (n >> 1u));
    }
    return x * op_power(op_ftos(twos));
}

fn exp_f64(x: f64) -> f64 {
    let e = exponential(x);
    return timesTwoTo(smallExp(e.rest), e.twos);
}

fn exp2_f64(x: f64) -> f64 { return timesTwoTo(smallExp(rounded(x - round(x)) * ln2), round(x)); }

// moderateExpm1 takes an x up to 700 in size.
fn moderateExpm1(x: f64) -> f64 {
    let e = exponential(x);
    let scale = op_power(op_ftos(e.twos));
    return rounded(smallExpm1(e.rest)) * scale + rounded(scale - 1.0);
}

fn expm1_f64(x: f64) -> f64 {
    if abs(x) > 700.0 {
        return exp(x) - 1.0;
    }
    return keepingZero(moderateExpm1(x), x);
}

fn pow_f64(x: f64, y: f64) -> f64 {
    let isWhole = floor(y) == y;
    if op_known(y) && isWhole && y >= -8.0 && y <= 16.0 {
        return wholePower(select(x, 1.0 / x, y < 0.0), op_ftos(abs(y)));
    }
    let size = positivePower(abs(x), rounded(y));
    if x <= 0.0 || isNan(size) {
        let isOne = y == 0.0 || x == 1.0 || (x == -1.0 && isWhole);
        let isOdd = isWhole && floor(y * 0.5) * 2.0 != y;
        let isComplex = x < 0.0 && x >= -largest64 && !isWhole;
        let unsigned = select(size, 1.0, isOne);
        return select(select(unsigned, -unsigned, isOdd && hasMinus(x)), notANumber64(), isComplex);
    }
    return size;
}

// hasMinus holds for a negative zero too.
fn hasMinus(x: f64) -> bool { return x < 0.0 || 1.0 / x < 0.0; }

// positivePower is NaN for 0 * infinity in the exponent.
fn positivePower(x: f64, y: f64) -> f64 {
    let parts = logarithm(x);
    let exact = longLog(parts);
    let yHead = leading(y, 26);
    let product = DoubleDouble(yHead * exact.head, rounded(y - yHead) * exact.head + y * exact.tail);
    let twos = round(y * roughLog(parts) * log2e);
    return timesTwoTo(smallExp(restOfSum(product, twos)), twos);
}

// halfExp64 is finite wherever sinh and cosh are.
fn halfExp64(x: f64) -> f64 {
    let e = exponential(abs(x));
    return timesTwoTo(smallExp(e.rest), e.twos - 1.0);
}

fn cosh_f64(x: f64) -> f64 { return halfExp64(x) + 0.25 / halfExp64(x); }

fn sinh_f64(x: f64) -> f64 {
    if abs(x) >= 1.0 {
        return rounded(halfExp64(x) - 0.25 / halfExp64(x)) * sign(x);
    }
    let s = x * x; // 3e-19
    var p: f64 = 7.766116404597909e-13;
    p = horner(p, s, 1.6056993221373412e-10, 2.5052126949656066e-8, 2.7557319129808462e-6);
    p = horner(p, s, 0.0001984126984153284, 0.008333333333332969, 0.16666666666666669);
    return p * s * x + x;
}

fn tanh_f64(x: f64) -> f64 {
    let t = rounded(moderateExpm1(2.0 * min(abs(x), 20.0)));
    return t / (t + 2.0) * sign(x);
}

// smallErf takes an x up to 1 in size.
fn smallErf(x: f64) -> f64 {
    let s = x * x; // 1.3e-17
    var p: f64 = (-7.768456132267765e-10 * s + 1.370461101446522e-8) * s - 1.6204710992412152e-7;
    p = horner(p, s, 1.6446901504245274e-6, -1.4924691546914575e-5, 0.0001205529235477953);
    p = horner(p, s, -0.0008548325882078088, 0.005223977604943841, -0.026866170642932567);
    p = horner(p, s, 0.11283791670942665, -0.3761263890318346, 0.12837916709551256);
    return rounded(p) * x + x;
}

// largeErfc takes an x from 0.5. It is exp(-x * x) / sqrt(pi) / (x + p), where p falls slowly to 0.
fn largeErfc(x: f64) -> f64 {
    const logRootPiHead = 0x1.250d04p-1;
    const logRootPiTail = 1.6586504286290465e-8;
    let a = rounded(min(x, 28.0));
    let head = leading(a, 24);
    let exponent = DoubleDouble(
        rounded(head * -head - logRootPiHead),
        rounded(head - a) * (head + a) - logRootPiTail,
    );
    let twos = round(exponent.head * log2e);
    let v = (a - 2.0) / (a + 2.0); // 3.0e-18
    var p: f64 = 1.351419613944894e-7;
    p = horner(p, v, -4.7045906071197277e-7, -3.225312410267415e-7, 1.7285926252068248e-6);
    p = horner(p, v, 1.8470883585683133e-6, -3.0653445371481014e-6, -9.175715169928083e-6);
    p = horner(p, v, -1.5091173215944737e-6, 2.828414640815578e-5, 3.511025260778397e-5);
    p = horner(p, v, -5.382125370596445e-5, -0.00015742714153472946, 2.612400514586923e-5);
    p = horner(p, v, 0.0004893976905389192, 0.0002838841868908282, -0.0012523613551404106);
    p = horner(p, v, -0.0015871909722487607, 0.002932218550865614, 0.006101400993047601);
    p = horner(p, v, -0.007414028680594188, -0.021942956604764214, 0.028272225646079983);
    p = horner(p, v, 0.09016620258146645, -0.30499663270489014, 0.2090804029972071);
    return timesTwoTo(smallExp(restOfSum(exponent, twos)) / (a + rounded(p)), twos);
}

// roughErfc takes an x from 1 to 6. Its error is absolute, which is enough for erf: p is the logarithm.
fn roughErfc(x: f64) -> f64 {
    let t = rounded(x - 1.0); // 7e-18
    var p: f64 = (-4.863675615357022e-12 * t + 1.1929386783547405e-10) * t - 1.318767248690274e-9;
    p = horner(p, t, 8.516712904431174e-9, -3.338299305726039e-8, 5.7988620885881354e-8);
    p = horner(p, t, 2.0485754091034683e-7, -2.1320055613048334e-6, 9.671446165910996e-6);
    p = horner(p, t, -2.7199025756653793e-5, 2.629635627358218e-5, 0.00023731642333555428);
    p = horner(p, t, -0.001977901212779241, 0.010033825178609854, -0.04156109802502927);
    p = horner(p, t, -0.8431072563594152, -2.6389675142347757, -1.8496055099332482);
    let e = exponential(rounded(p));
    return smallExp(e.rest) * op_power(op_ftos(e.twos));
}

fn erf_f64(x: f64) -> f64 {
    if abs(x) < 1.0 {
        return smallErf(x);
    }
    return rounded(1.0 - roughErfc(min(abs(x), 6.0))) * sign(x);
}

fn erfc_f64(x: f64) -> f64 {
    if abs(x) < 0.5 {
        return 1.0 - smallErf(x);
    }
    let rest = largeErfc(abs(x));
    return select(rest, 2.0 - rest, x < 0.0);
}
