// The last subgroup multiplies what another pipeline has packed, and adds the last line of values to each row.
@group(0) @binding(1) var<storage, read> values: array<f32>;
@group(0) @binding(2) var<storage, read> packed: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> products: array<f32>;

fn run(thread: u32) {
  if thread < THREADS - LANES { return; }
  let lane = thread % LANES;
  var sums: Sums;
  matrixLoad(&sums, &values, 2u * SIDE * SIDE, 0u, false);
  sums = matrixMultiplyAdd(row_fragment(packed[lane]), col_fragment(packed[LANES + lane]), sums);
  matrixStore(sums, &products, 0u, SIDE, false);
}
