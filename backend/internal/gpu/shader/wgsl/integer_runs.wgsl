// Near this number a float's bits count whole numbers, and no run of bytes leaves that range. The whole is an integer.
const RUN_START = 0x1.8p23f;

fn add_run(whole: Sums, run: Sums) -> Sums {
  var next: Sums;
  EACH(k, 8u) { next[k] = bitcast<f32>(bitcast<u32>(whole[k]) + bitcast<u32>(run[k]) - bitcast<u32>(RUN_START)); }
  return next;
}
