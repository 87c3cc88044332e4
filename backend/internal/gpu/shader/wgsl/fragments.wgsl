// A fragment is a square of halves that a subgroup holds, eight in each lane. In memory it is a vector for
// each lane, with the elements in the driver's own order, so that one load brings them. Open has tried that.
const SIDE = $MATRIX_SIZE;
const LANES = SIDE * SIDE / 8u;

alias RowFragment = matrix_left<f16, SIDE, SIDE>;
alias ColFragment = matrix_right<f16, SIDE, SIDE>;
alias Sums = matrix_result<f32, SIDE, SIDE>;

fn half_in(words: vec4u, k: u32) -> f16 { return bitcast<vec2<f16>>(words[k / 2u])[k % 2u]; }

// Any order of words would do. With the middle two swapped, NVIDIA's registers need no moves after a load.
fn row_fragment(words: vec4u) -> RowFragment {
  var fragment: RowFragment;
  EACH(k, 8u) { fragment[k] = half_in(words.xzyw, k); }
  return fragment;
}

fn col_fragment(words: vec4u) -> ColFragment {
  var fragment: ColFragment;
  EACH(k, 8u) { fragment[k] = half_in(words, k); }
  return fragment;
}

fn row_words(fragment: RowFragment) -> vec4u {
  var words: vec4u;
  EACH(k, 4u) { words[k] = bitcast<u32>(vec2<f16>(fragment[2u * k], fragment[2u * k + 1u])); }
  return words.xzyw;
}

fn col_words(fragment: ColFragment) -> vec4u {
  var words: vec4u;
  EACH(k, 4u) { words[k] = bitcast<u32>(vec2<f16>(fragment[2u * k], fragment[2u * k + 1u])); }
  return words;
}
