// The arithmetic of finding groups. labels.go says what cells, owners, strays and tickets are.

// The top bits of such a hash spread neighbouring keys evenly. That of zeros is 0, and a last word of 1 sets its top bit.
fn hashed(word: u32, hash: u32) -> u32 { return (hash + word) * 0x9e3779b1u; }
fn cellOfHash(hash: u32, shift: u32) -> u32 { return hash >> shift; }

// boundedProduct is none for one that does not fit.
fn boundedProduct(a: u32, b: u32) -> u32 { return u32(min(u64(a) * u64(b), u64(none))); }

// A sample is sorted by its hashes, and each is compared with the next three. So it must end with three that are none.
fn sampledHash(hash: u32, at: u32) -> u32 { return keyIf(hash, at >= 3u); }

// The state counts the hashes, and those that equal the next, the one after that, and the third.
fn repeatsStart() -> vec4u { return vec4u(); }
fn repeatsMerge(a: vec4u, b: vec4u) -> vec4u { return a + b; }

fn repeatsStep(sums: vec4u, hash: u32, later: vec3u) -> vec4u {
    return sums + select(vec4u(1u, vec3u(later == vec3u(hash))), vec4u(), hash == none);
}

// Findings are in the order of the slots that get them.
struct Findings { cells: u32, sampled: u32, distinct: u32, once: u32, twice: u32 }

fn findings(repeats: vec4u, cells: u32) -> Findings {
    let atLeast = repeats.xyz - repeats.yzw; // how many hashes come at least once, twice and three times
    return Findings(cells, repeats.x, atLeast.x, atLeast.x - atLeast.y, atLeast.y - atLeast.z);
}

// The earliest row makes the greatest claim. Later rows then seldom change a cell, and 0 is no claim.
fn claim(row: u32) -> u32 { return ~row; }

// A cell without an owner gets a key whose hash lies in another cell, so that no row can match it.
fn ownedWord(word: u32, claim: u32, filler: u32) -> u32 { return select(word, filler, claim == 0u); }

fn areEqual(a: u32, b: u32) -> bool { return a == b; }
fn wordOfCell(cell: u32, width: u32, word: u32) -> u32 { return cell * width + word; }
fn differences(a: u32, b: u32, before: u32) -> u32 { return before | (a ^ b); }
fn ticketOf(cell: u32, differences: u32, cells: u32) -> u32 { return select(cells, cell, differences == 0u); }

fn ownTicket(ticket: u32, cells: u32, straysSoFar: u32) -> u32 {
    return select(ticket, cells + straysSoFar - 1u, ticket == cells);
}

fn unlessNone(label: u32, ticket: u32) -> u32 { return keyIf(label, ticket != none); }
fn oneIfSet(x: u32) -> u32 { return u32(x != 0u); }
fn oneIfZero(x: u32) -> u32 { return u32(x == 0u); }

// labelOf takes the label that a group has had, plus 1, or else 0. New groups follow those that are known.
fn labelOf(had: u32, newSoFar: u32, known: u32) -> u32 { return select(had, known + newSoFar, had == 0u) - 1u; }
