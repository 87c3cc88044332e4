const PER_THREAD = $KEYS_PER_THREAD;
const DIGITS = $DIGITS;

fn digit_of(key: u32) -> u32 { return (key >> u.digit_shift) & (DIGITS - 1u); }
