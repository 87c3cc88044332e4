// f16, f64 and the wide integers, in memory and in bitcasts.
enable f16;

struct Mixed { half: f16, halves: vec3h, double: f64, doubles: vec2<f64>, wide: i64, turn: mat2x2h }
@group(0) @binding(0) var<storage, read_write> data: array<Mixed>;
@group(0) @binding(1) var<uniform> scale: vec2h;
@group(0) @binding(2) var<storage, read_write> total: atomic<u64>;

const third = 1h / 3h;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var m = data[id.x];
  m.half = fma(m.half, third, sqrt(2.0)) + select(0x1p-20, 65504, m.wide < 0) + frexp(m.half).fract;
  m.halves = normalize(vec3(m.turn * scale, bitcast<vec2h>(id.y).x));
  let words = bitcast<vec2u>(m.double);
  m.doubles = vec2(bitcast<f64>(words.yx), bitcast<f64>(bitcast<u64>(m.double) >> id.z)) * sin(1e22lf);
  switch m.wide {
    case 1li << 40, -3: { m.wide = i64(bitcast<u32>(m.halves.xy)); }
    default: { m.wide = i64(atomicAdd(&total, 1)) ^ bitcast<i64>(0xfffffffffffffffflu); }
  }
  data[m.wide] = m;
}
