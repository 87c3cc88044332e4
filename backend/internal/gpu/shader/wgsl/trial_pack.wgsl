// The first subgroup packs two squares of values as the schedules would. Unless a lane has eight, it spoils them.
@group(0) @binding(1) var<storage, read> values: array<f32>;
@group(0) @binding(2) var<storage, read_write> packed: array<vec4u>;

var<workgroup> staged: array<f16, 2u * SIDE * SIDE>;

fn run(thread: u32) {
  for (var k = thread; k < 2u * SIDE * SIDE; k += THREADS) { staged[k] = f16(values[k]); }
  workgroupBarrier();
  if thread >= LANES { return; }
  var rows: RowFragment;
  var cols: ColFragment;
  matrixLoad(&rows, &staged, 0u, SIDE, false);
  matrixLoad(&cols, &staged, SIDE * SIDE, SIDE, true);
  let has_eight = matrixLength(rows) == 8u && matrixLength(cols) == 8u && matrixLength(Sums()) == 8u;
  packed[thread] = select(vec4u(), row_words(rows), has_eight);
  packed[LANES + thread] = col_words(cols);
}
