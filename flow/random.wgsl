// Random numbers, each a function of a seed and an index.

// philox is Philox2x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
fn philox(counter: vec2u, key: u32) -> vec2u {
    return fiveRounds(fiveRounds(counter, key, 0u), key, 5u);
}

// The rounds are written out, since a loop would be run as one.
fn fiveRounds(counter: vec2u, key: u32, first: u32) -> vec2u {
    var words = oneRound(counter, key, first);
    words = oneRound(words, key, first + 1u);
    words = oneRound(words, key, first + 2u);
    words = oneRound(words, key, first + 3u);
    return oneRound(words, key, first + 4u);
}

fn oneRound(words: vec2u, key: u32, number: u32) -> vec2u {
    let product = bitcast<vec2u>(u64(words.x) * 0xd256d193lu);
    return vec2u(product.y ^ (words.y ^ (key + number * 0x9e3779b9u)), product.x);
}

// randomWord gives two neighbours a word each of one block, which a GPU then computes once. That leaves the counter a
// bit for the distribution. The key is too short for a seed, so the counter takes the rest.
fn randomWord(index: u32, distribution: u32, seed: u64) -> u32 {
    let words = philox(vec2u((index >> 1u) | (distribution << 31u), u32(seed >> 32u)), u32(seed));
    return select(words.x, words.y, (index & 1u) != 0u);
}

// uniformOf keeps the 24 bits that a float32 holds, so nothing is rounded.
fn uniformOf(word: u32) -> f32 { return f32(i32(word >> 8u)) * 0x1p-24; }

// normalOf is the quantile of the normal distribution at (word | 1) / 2^32, which is sqrt(2) * erfinv(x) for an x
// between -1 and 1. Over x, that is a smooth function of w = -log2((1 + x) * (1 - x)). Both factors come straight
// from the word, so that the tails keep their digits.
fn normalOf(word: u32) -> f32 {
    let odd = word | 1u;
    let x = f32(i32(odd ^ 0x80000000u)) * 0x1p-31;
    let w = -log2(f32(odd) * f32(0u - odd) * 0x1p-62);
    return x * quantileRatio(w - 15.0);
}

// quantileRatio is a minimax fit, within 1.1e-6, for w from 0 to 30. Two shorter ones would need a branch.
fn quantileRatio(t: f32) -> f32 {
    let top = 6.33635665e-13 + t * (8.16773008e-15 + t * (-2.08528556e-15 + t * (1.76513077e-18 + t * 2.19889164e-18)));
    let upper = 3.27418218e-11 + t * (-4.35708081e-11 + t * (-4.63138767e-12 + t * top));
    let lower = -2.70288766e-6 + t * (5.57258147e-8 + t * (5.07781258e-9 + t * upper));
    return 4.32497897 + t * (0.152757991 + t * (-0.00245132405 + t * (7.50097855e-5 + t * lower)));
}
