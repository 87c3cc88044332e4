// What a node means, for compiled and interpreted trees alike: it is the sum of a term for each child.
// V is f32, or a vector for several rows.

// The places of a node in its tree.
const root = 0u;
const left = 1u;
const right = 2u;

// term is what a node with some value hands on from its place.
fn term(place: u32, value: V) -> V {
    var handed = value;
    if place == left {
        handed = exp(clamp(value, V(-50.0), V(50.0)));
    } else if place == right {
        handed = -log(clamp(value, V(1e-12), V(3.4e38)));
    }
    return handed;
}

fn eml(a: V, b: V) -> V { return term(left, a) + term(right, b); }

fn squared(miss: V) -> V { return miss * miss; }
