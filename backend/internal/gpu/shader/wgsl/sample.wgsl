// One workgroup chooses the frame from a sample. Any choice is right, and a good one leaves less open.
const SAMPLE = 32u;

var<workgroup> spreads: array<atomic<u32>, 2>;

fn finite_or_zero(x: f32) -> f32 { return select(0.0, x, is_finite(x)); }

// sampled spreads the sample over all lines, in steps that no period in the data is likely to match.
fn sampled(k: u32, lines: u32) -> u32 { return ((k * (0x9e3779b1u + zero())) >> 1u) % lines; }

// survey sets the centre at one depth, and widens the spreads.
fn survey(depth: u32) {
  var rows: array<f32, SAMPLE>;
  var cols: array<f32, SAMPLE>;
  var centre = 0.0;
  EACH(k, 32u) { cols[k] = finite_or_zero(col_value(sampled(k, u.cols), depth)); }
  if IS_DISTANCE {
    EACH(k, 32u) { centre += cols[k] / f32(SAMPLE); }
  } else {
    EACH(k, 32u) { rows[k] = finite_or_zero(row_value(sampled(k, u.rows), depth)); }
  }
  var spread = vec2f();
  EACH(k, 32u) { spread = max(spread, abs(vec2f(rows[k], cols[k] - centre))); }
  EACH(k, 2u) { atomicMax(&spreads[k], bitcast<u32>(spread[k])); }
  frame[CENTRE + depth] = centre;
}

// scale_for brings a spread near 16, which leaves room for values 2000 times as large.
fn scale_for(side: u32) -> f32 {
  let bits = atomicLoad(&spreads[side]);
  return select(power_of_two(clamp(131 - i32(bits >> 23u), -100, 100)), 1.0, bits == 0u);
}

fn run(thread: u32) {
  if thread < 2u { atomicStore(&spreads[thread], 0u); }
  workgroupBarrier();
  for (var depth = thread; depth < u.depth; depth += THREADS) { survey(depth); }
  workgroupBarrier();
  if thread == 0u {
    let sign = select(direction(), -max(direction(), 0.0), IS_DISTANCE);
    frame[ROW_SCALE] = sign * scale_for(select(ROW_SCALE, COL_SCALE, IS_DISTANCE));
    frame[COL_SCALE] = scale_for(COL_SCALE);
    largest_norm[0] = 0u;
  }
}
