// There are u.pieces_across buckets, a power of two. They take turns to get eight groups, which spreads
// the most frequent ones and still lets each write adjacent items.
fn bucket_of(key: u32) -> u32 { return (key / 8u) & (u.pieces_across - 1u); }
fn entry_of(key: u32) -> u32 { return ((key / 8u) >> firstTrailingBit(u.pieces_across)) * 8u + key % 8u; }
fn key_in(bucket: u32, entry: u32) -> u32 { return (entry / 8u * u.pieces_across + bucket) * 8u + entry % 8u; }

// A leaf has u.blocks_per_row blocks of u.count points. In `dealt` a block has the end of each
// bucket's segment, and then the points.
fn ends_of(block: u32) -> u32 { return block * (u.pieces_across + u.count * DEALT_WORDS); }
fn points_of(block: u32) -> u32 { return ends_of(block) + u.pieces_across; }
