// Integer division and bit counting, bit for bit as WGSL defines them.

fn abs_i32(x: i32) -> i32 { return max(x, -x); }
fn abs_u32(x: u32) -> u32 { return x; }
fn min_i32(a: i32, b: i32) -> i32 { return i32(op_smin(a, b)); }
fn min_u32(a: u32, b: u32) -> u32 { return op_umin(a, b); }
fn max_i32(a: i32, b: i32) -> i32 { return i32(op_smax(a, b)); }
fn max_u32(a: u32, b: u32) -> u32 { return op_umax(a, b); }
fn sign_i32(x: i32) -> i32 { return clamp(x, -1, 1); }

fn quotientU32(a: u32, b: u32) -> u32 { return op_udiv(a, max(b, 1u)); }
fn remainderU32(a: u32, b: u32) -> u32 { return a - (a / b) * max(b, 1u); }

fn negateIfNegative(x: u32, by: i32) -> i32 { return (i32(x) ^ (by >> 31u)) - (by >> 31u); }
fn quotientI32(a: i32, b: i32) -> i32 { return negateIfNegative(u32(abs(a)) / u32(abs(b)), a ^ b); }
fn remainderI32(a: i32, b: i32) -> i32 { return negateIfNegative(u32(abs(a)) % u32(abs(b)), a); }

fn countOneBits_u32(x: u32) -> u32 {
    let pairs = x - ((x >> 1u) & 0x55555555u);
    let nibbles = (pairs & 0x33333333u) + ((pairs >> 2u) & 0x33333333u);
    return (((nibbles + (nibbles >> 4u)) & 0x0f0f0f0fu) * 0x01010101u) >> 24u;
}

fn swapBits(x: u32, mask: u32, by: u32) -> u32 { return ((x >> by) & mask) | ((x & mask) << by); }

fn reverseBits_u32(x: u32) -> u32 {
    let bytes = swapBits(swapBits(swapBits(x, 0x55555555u, 1u), 0x33333333u, 2u), 0x0f0f0f0fu, 4u);
    return swapBits(swapBits(bytes, 0x00ff00ffu, 8u), 0x0000ffffu, 16u);
}

// Clearing the bit below the leading one keeps the conversion from rounding up past it.
fn firstLeadingBit_u32(x: u32) -> u32 {
    return select(exponentField(f32(x & ~(x >> 1u))) - 127u, 0xffffffffu, x == 0u);
}

fn firstTrailingBit_u32(x: u32) -> u32 { return firstLeadingBit(x & (0u - x)); }
fn countLeadingZeros_u32(x: u32) -> u32 { return 31u - firstLeadingBit(x); }
fn countTrailingZeros_u32(x: u32) -> u32 { return min(firstTrailingBit(x), 32u); }

fn countOneBits_i32(x: i32) -> i32 { return i32(countOneBits(u32(x))); }
fn reverseBits_i32(x: i32) -> i32 { return i32(reverseBits(u32(x))); }
fn firstLeadingBit_i32(x: i32) -> i32 { return i32(firstLeadingBit(u32(x ^ (x >> 31u)))); }
fn firstTrailingBit_i32(x: i32) -> i32 { return i32(firstTrailingBit(u32(x))); }
fn countLeadingZeros_i32(x: i32) -> i32 { return i32(countLeadingZeros(u32(x))); }
fn countTrailingZeros_i32(x: i32) -> i32 { return i32(countTrailingZeros(u32(x))); }

fn fieldWidth(offset: u32, count: u32) -> u32 { return min(count, 32u - min(offset, 32u)); }
fn lowBits(count: u32) -> u32 { return select((1u << count) - 1u, 0xffffffffu, count == 32u); }

fn extractBits_u32(x: u32, offset: u32, count: u32) -> u32 {
    return (x >> offset) & lowBits(fieldWidth(offset, count));
}

fn extractBits_i32(x: i32, offset: u32, count: u32) -> i32 {
    let spare = 32u - fieldWidth(offset, count);
    return i32(extractBits(u32(x), offset, count) << spare) >> spare;
}

fn insertBits_u32(x: u32, bits: u32, offset: u32, count: u32) -> u32 {
    let mask = lowBits(fieldWidth(offset, count)) << offset;
    return (x & ~mask) | ((bits << offset) & mask);
}

fn insertBits_i32(x: i32, bits: i32, offset: u32, count: u32) -> i32 {
    return i32(insertBits(u32(x), u32(bits), offset, count));
}
