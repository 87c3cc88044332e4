// Arithmetic on Go integers that never wraps.

// Exact has 65 bits, to hold any int64 and any uint64. Where fits is false, it has outgrown those.
struct Exact { bits: u64, isNegative: bool, fits: bool }

fn exactOfI64(x: i64) -> Exact { return Exact(u64(x), x < 0, true); }
fn exactOfU64(x: u64) -> Exact { return Exact(x, false, true); }

// exactIf leaves out -2^64, which has no magnitude.
fn exactIf(bits: u64, isNegative: bool, fits: bool) -> Exact {
    return Exact(bits, isNegative, fits & !(isNegative & (bits == 0)));
}

fn exactMagnitude(x: Exact) -> u64 { return u64(negatedIf(x.bits, x.isNegative)); }

fn exactWithSign(magnitude: u64, negates: bool, fits: bool) -> Exact {
    return Exact(u64(negatedIf(magnitude, negates)), negates & (magnitude != 0), fits);
}

// exactWithTop takes the bits above the 64th as an i32.
fn exactWithTop(bits: u64, top: i32, fits: bool) -> Exact {
    return exactIf(bits, top < 0, fits & (u32(top + 1) < 2u));
}

fn exactSum(a: Exact, b: Exact) -> Exact {
    let bits = a.bits + b.bits;
    return exactWithTop(bits, i32(bits < b.bits) - i32(a.isNegative) - i32(b.isNegative), a.fits & b.fits);
}

fn exactDifference(a: Exact, b: Exact) -> Exact {
    let top = i32(b.isNegative) - i32(a.isNegative) - i32(a.bits < b.bits);
    return exactWithTop(a.bits - b.bits, top, a.fits & b.fits);
}

fn exactProduct(a: Exact, b: Exact) -> Exact {
    let x = exactMagnitude(a);
    let y = exactMagnitude(b);
    let middle = wideProduct(x.high | y.high, select(x.low, y.low, y.high == 0u)) + u64(op_mulhigh(x.low, y.low));
    let fits = (min(x.high, y.high) == 0u) & (middle.high == 0u);
    return exactWithSign(u64(x.low * y.low, middle.low), a.isNegative != b.isNegative, a.fits & b.fits & fits);
}

fn exactQuotient(a: Exact, b: Exact) -> Exact {
    return exactWithSign(exactMagnitude(a) / exactMagnitude(b), a.isNegative != b.isNegative, a.fits & b.fits);
}

fn exactRemainder(a: Exact, b: Exact) -> Exact {
    return exactWithSign(exactMagnitude(a) % exactMagnitude(b), a.isNegative, a.fits & b.fits);
}

fn exactAnd(a: Exact, b: Exact) -> Exact {
    return exactIf(a.bits & b.bits, a.isNegative & b.isNegative, a.fits & b.fits);
}

fn exactOr(a: Exact, b: Exact) -> Exact { return Exact(a.bits | b.bits, a.isNegative | b.isNegative, a.fits & b.fits); }

fn exactXor(a: Exact, b: Exact) -> Exact {
    return exactIf(a.bits ^ b.bits, a.isNegative != b.isNegative, a.fits & b.fits);
}

fn exactComplement(x: Exact) -> Exact { return exactXor(x, exactOfI64(-1)); }

fn exactShiftLeft(x: Exact, count: u32) -> Exact {
    let magnitude = exactMagnitude(x);
    let fits = (magnitude == 0) | (count <= countLeadingZeros(magnitude).low);
    return exactWithSign(magnitude << count, x.isNegative, x.fits & fits);
}

fn exactShiftRight(x: Exact, count: u32) -> Exact {
    let signs = select(0lu, ~0lu, x.isNegative);
    return Exact(select(0lu, (x.bits ^ signs) >> count, count < 64u) ^ signs, x.isNegative, x.fits);
}

fn exactIsLess(a: Exact, b: Exact) -> bool {
    return select(a.bits < b.bits, a.isNegative, a.isNegative != b.isNegative);
}

// exactOrder is -1, 0 or 1 where a is below, at or above b.
fn exactOrder(a: Exact, b: Exact) -> i32 { return i32(exactIsLess(b, a)) - i32(exactIsLess(a, b)); }

// exactEither has no value unless both have one, since both were compared.
fn exactEither(a: Exact, b: Exact, takesB: bool) -> Exact {
    return Exact(select(a.bits, b.bits, takesB), select(a.isNegative, b.isNegative, takesB), a.fits & b.fits);
}

fn exactMin(a: Exact, b: Exact) -> Exact { return exactEither(a, b, exactIsLess(b, a)); }
fn exactMax(a: Exact, b: Exact) -> Exact { return exactEither(a, b, exactIsLess(a, b)); }
fn exactClamp(x: Exact, lo: Exact, hi: Exact) -> Exact { return exactMin(exactMax(x, lo), hi); }
fn exactSign(x: Exact) -> Exact { return exactClamp(x, exactOfI64(-1), exactOfI64(1)); }
fn exactAbs(x: Exact) -> Exact { return Exact(exactMagnitude(x), false, x.fits); }
fn exactSelect(no: Exact, yes: Exact, cond: bool) -> Exact { return select(no, yes, cond); }

fn exactFits(x: Exact, lowest: i64, highest: u64) -> bool {
    return x.fits & select(x.bits <= highest, x.bits >= u64(lowest), x.isNegative);
}
