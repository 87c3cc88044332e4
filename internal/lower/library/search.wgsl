// The buckets of a search: equal stretches of the first two words of the keys. See search.go.

struct Buckets { least: u64, most: u64, shift: u32 }

fn joined(high: u32, low: u32) -> u64 { return bitcast<u64>(vec2u(low, high)); }

// bucketsBetween makes at most 2^bits of them.
fn bucketsBetween(leastHigh: u32, leastLow: u32, mostHigh: u32, mostLow: u32, bits: u32) -> Buckets {
    let least = joined(leastHigh, leastLow);
    let most = max(joined(mostHigh, mostLow), least);
    return Buckets(least, most, max(64u - u32(countLeadingZeros(most - least)), bits) - bits);
}

fn bucketOf(high: u32, low: u32, buckets: Buckets) -> u32 {
    return u32((clamp(joined(high, low), buckets.least, buckets.most) - buckets.least) >> buckets.shift);
}
