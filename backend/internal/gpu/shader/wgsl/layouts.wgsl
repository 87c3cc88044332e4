// What a pass of a sort reads and writes: see layout in sort.go.
const KEYS_ALONE = 0u;
const RIDERS_ALONE = 1u;
const APART = 2u;
const IN_PAIRS = 3u;
const LOWS_IN_PAIRS = 4u;
const LOWS_ALONE = 5u;
const FROM = $FROM;
const TO = $TO;

@group(0) @binding(1) var<storage, read> keys: array<u32>;

fn key_at(at: u32) -> u32 { return keys[(at << u32(FROM >= IN_PAIRS)) + u32(FROM >= LOWS_IN_PAIRS)]; }
