// Conversions that are no primitive. A float is clamped to the floats that fit the integer, and NaN gives 0.

fn i32OfFloat(x: T) -> i32 {
    const highest = select(0x1p31 - 0x1p7, 0x1p31 - 1.0, isDouble);
    return select(i32(op_ftos(clamp(x, -0x1p31, highest))), 0, isNan(x));
}

fn u32OfF32(x: f32) -> u32 {
    let limited = clamp(x, 0.0, 0x1p32 - 0x1p8);
    let whole = select(op_ftos(limited), op_ftos(limited * 0.5) << 1u, limited >= 0x1p31);
    return select(whole, 0u, isNan(x));
}

fn u32OfF64(x: f64) -> u32 {
    return select(op_ftos(floor(clamp(x, 0.0, 0x1p32 - 1.0)) - 0x1p31) ^ signBit, 0u, isNan(x));
}

fn u64OfFloat(x: T) -> u64 {
    const highest = 0x1p64 - select(0x1p40, 0x1p11, isDouble);
    let limited = clamp(x, 0.0, highest);
    let high = floor(limited * 0x1p-32);
    return u64(u32(limited - high * 0x1p32), u32(high));
}

fn i64OfFloat(x: T) -> i64 {
    const highest = 0x1p63 - select(0x1p39, 0x1p10, isDouble);
    return negatedIf(u64(abs(clamp(x, -0x1p63, highest))), x < 0.0);
}

// The last of the leading 32 bits stands for all that follow, so that they are rounded once.
fn f32OfU64(x: u64) -> f32 {
    let zeros = countLeadingZeros(x.high);
    let leading = x << zeros;
    return f32(leading.high | min(leading.low, 1u)) * powerOfTwo(32 - i32(zeros));
}

fn f32OfI64(x: i64) -> f32 { return flipBy(f32(u64(abs(x))), op_frombits(x.high)); }

// Only the sum rounds.
fn f64OfU64(x: u64) -> f64 { return op_pin(f64(x.high) * 0x1p32 + f64(x.low)); }
fn f64OfI64(x: i64) -> f64 { return op_pin(f64(i32(x.high)) * 0x1p32 + f64(x.low)); }

// indexWide is out of every range unless x fits a word.
fn indexWide(x: T) -> u32 { return select(0xffffffffu, x.low, x.high == 0u); }
