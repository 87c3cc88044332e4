// Counts, indices and groups, which do not depend on the element type.
//
// A reduction called name has the functions nameStart(), nameStep(state, element) and nameMerge(earlier, later).
// A struct whose name starts with Good is a value with whether it can be used.

const none = 0xffffffffu;
const nowhere = ~u64(0);

struct GoodWord { value: u32, ok: bool }
struct GoodLong { value: i64, ok: bool }

fn add(a: u32, b: u32) -> u32 { return a + b; }
fn previous(a: u32) -> u32 { return a - 1u; }
fn oneIfEqual(a: u32, b: u32) -> u32 { return u32(a == b); }
fn checkedAdd(a: u32, b: u32) -> GoodWord { return GoodWord(a + b, a + b >= a); }
fn inverted(holds: bool) -> bool { return !holds; }
fn isZero(x: u32) -> bool { return x == 0u; }
fn isSet(x: u32) -> bool { return x != 0u; }
fn highWord(x: u64) -> u32 { return u32(x >> 32u); }
fn isSome(count: u64) -> bool { return (u32(count) | highWord(count)) != 0u; }

fn countStart() -> u32 { return 0u; }
fn countStep(n: u32, kept: bool) -> u32 { return n + u32(kept); }
fn countMerge(a: u32, b: u32) -> u32 { return a + b; }
fn longCount(n: u32) -> u64 { return u64(n); }
fn longCountMerge(a: u64, b: u64) -> u64 { return a + b; }

fn anyStart() -> u32 { return 0u; }
fn anyStep(found: u32, holds: bool) -> u32 { return found | u32(holds); }
fn anyMerge(a: u32, b: u32) -> u32 { return a | b; }

fn findStart() -> u32 { return none; }
fn findStep(first: u32, holds: bool, at: u32) -> u32 { return min(first, select(none, at, holds)); }
fn findMerge(a: u32, b: u32) -> u32 { return min(a, b); }
fn foundAt(at: u32, base: u64) -> u64 { return select(base + u64(at), nowhere, at == none); }
fn foundAfter(at: u64, rows: u64) -> u64 { return select(rows + at, nowhere, at == nowhere); }
fn isFound(at: u64) -> u32 { return u32(highWord(at) != none); }
fn firstFound(a: u64, b: u64) -> u64 { return select(a, b, highWord(a) == none); }
fn narrowIndex(at: u64) -> GoodWord { return GoodWord(u32(at), highWord(at) == 0u); }
fn indexAfter(at: u32, rows: u64) -> GoodWord { return narrowIndex(rows + u64(at)); }

fn checkedKey(key: u32, groups: u32) -> GoodWord { return GoodWord(key, key < groups); }

fn checkedKeyIf(key: u32, groups: u32, kept: bool) -> GoodWord {
    return GoodWord(select(none, key, kept), key < groups || !kept);
}

fn keyIf(key: u32, kept: bool) -> u32 { return select(none, key, kept); }
fn keyIfEqual(key: u32, a: u32, b: u32) -> u32 { return keyIf(key, a == b); }
fn pickedAt(row: u32, col: u32, rows: u32, stride: u32) -> u32 { return select(none, row * stride + col, row < rows); }
fn quotient(a: u32, b: u32) -> u32 { return a / b; }

// A Candidate is a place in a block that may hold winners. The last block of a row can reach past its end.
struct Candidate { col: u32, at: u32, exists: bool }

fn candidate(number: u32, block: u32, blockLength: u32, perRow: u32, cols: u32) -> Candidate {
    let start = block * blockLength;
    let within = number & (blockLength - 1u);
    let exists = within < cols - start;
    return Candidate(start + within, number / perRow * cols + start + select(0u, within, exists), exists);
}
